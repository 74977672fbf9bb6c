// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the counters under load, ROUNDS times in each way: by a dump, by a mark and as
 * RAM. The log has a line before each dump and each mark.
 */
#include "load.h"

#ifndef ROUNDS
#define ROUNDS 1
#endif

static uint64_t arcs[PROFBUF_TABLE_WORDS(32)], samples[PROFBUF_TABLE_WORDS(16)];

static void check(int result)
{
	if (result)
		host_exit(false);
}

void run(void)
{
	static char label[] = "000";

	profbuf_init("reads", 1);
	check(profbuf_calls_start(arcs, sizeof(arcs)));
	check(profbuf_samples_start(samples, sizeof(samples), 1000));
	load_start();
	for (uint32_t round = 1; round <= ROUNDS; round++) {
		load_wait();
		host_log("dump", round);
		check(profbuf_dump(&log_sink, 0));

		for (uint32_t i = 3, rest = round; i--; rest /= 10)
			label[i] = (char)('0' + rest % 10);
		host_log("mark", round);
		check(profbuf_mark(&log_sink, label, 0));
		host_save_ram();
	}
	load_stop();
	host_log("mark", ROUNDS + 1);
	check(profbuf_mark(&log_sink, "rest", 0));
	host_save_ram();
	host_exit(true);
}
