// SPDX-License-Identifier: GPL-2.0
#include <profbuf/profbuf.h>

#include "../optimised.h"
#include "bare.h"

static uint64_t arcs[PROFBUF_TABLE_WORDS(32)];
static uint64_t samples[PROFBUF_TABLE_WORDS(512)];
static volatile bool damaged;

template <typename T> __attribute__((noipa)) T twice(T value)
{
	return value + value;
}

void on_tick()
{
	if (!integers(1, 2, 3, 4, 5))
		damaged = true;
}

bool run()
{
	static const profbuf_uart uart = { board_put, nullptr, nullptr };
	const profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);
	const uint32_t one = 1;

	profbuf_init("bare", 1);
	profbuf_calls_start(arcs, sizeof(arcs));
	profbuf_samples_start(samples, sizeof(samples), 1000);
	board_set_ticking(true);
	for (int i = 0; i < 5000; i++) {
		if (!integers(1, 2, 3, 4, 5) || !reals(1, 2, 3, 4) || crowded(&one) != 7 ||
		    twice(i) != 2 * i)
			damaged = true;
		/* Rounds of regular lengths can keep step with the timer, which then misses code. */
		for (volatile int wait = i * 2654435761U >> 27; wait; wait = wait - 1)
			;
	}
	board_set_ticking(false);
	run_optimised();
	const int failure = profbuf_dump(&sink, 0);

	return !failure && !damaged;
}
