// SPDX-License-Identifier: GPL-2.0
/*
 * In place of the sample's application. The linker discards unused(), and leaves its lines
 * at address 0, from where they reach over the functions that do run.
 */
#include <profbuf/profbuf.h>

#include "os/os.h"

#define FOUR(code) code code code code

static volatile unsigned int sink_word;

void unused(void);

void unused(void)
{
	FOUR(FOUR(FOUR(sink_word += 3;))) /* mark: discarded */
}

void on_tick(void)
{
}

void on_sensor(void)
{
}

int main(void)
{
	static const struct profbuf_uart uart = { .put = board_put };
	static uint64_t samples[PROFBUF_TABLE_WORDS(64)];
	const struct profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);

	profbuf_init("discarded", 1);
	profbuf_samples_start(samples, sizeof(samples), 1000);
	for (uintptr_t offset = 0; offset < 48; offset += 2)
		profbuf_sample((uintptr_t)main + offset);
	return profbuf_dump(&sink, 0);
}
