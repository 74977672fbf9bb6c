// SPDX-License-Identifier: GPL-2.0
/*
 * Resets itself between marks and during exports. The arcs are retained, and the samples are not.
 */
#include "board.h"

extern uint32_t profbuf_build_id_start[];

static uint64_t arcs[PROFBUF_TABLE_WORDS(16)] PROFBUF_RETAINED;
static uint64_t samples[PROFBUF_TABLE_WORDS(16)];

static void sample(unsigned int times)
{
	while (times--)
		profbuf_sample((uintptr_t)repeat);
}

void run(unsigned int boot)
{
	if (boot == 3)
		profbuf_forget();
	/* This machine's flash is RAM, so the firmware can become another build. */
	if (boot == 4)
		profbuf_build_id_start[4]++;
	profbuf_init(boot == 4 ? "other" : "resets", boot + 1);
	/* The order of the tables must not matter. */
	if (boot == 1)
		profbuf_samples_start(samples, sizeof(samples), 1000);
	profbuf_calls_start(arcs, sizeof(arcs));
	profbuf_samples_start(samples, sizeof(samples), 1000);

	switch (boot) {
	case 0:
		repeat(10);
		sample(30);
		profbuf_mark(&console, "first", 0);
		repeat(20);
		reboot();
	case 1:
		repeat(5);
		sample(4);
		profbuf_mark(&console, "across", 0);
		repeat(100);
		sample(200);
		profbuf_dump(&console, 0);
		repeat(1000);
		reboot();
	case 2:
		repeat(10000);
		sample(1);
		profbuf_dump(&console, 0);
		reboot();
	default:
		repeat(boot);
		profbuf_dump(&console, 0);
		if (boot == 3)
			reboot();
	}
}
