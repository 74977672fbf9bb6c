// SPDX-License-Identifier: GPL-2.0
/*
 * Makes marks from the middle of functions, as if their task were asleep there, and writes
 * the capture to standard output. Tests find a line by the "mark:" comment on it.
 */
#include <profbuf/hosted.h>

static volatile int never, output;

static __attribute__((no_profile_instrument_function)) int mark(const char *label)
{
	struct profbuf_sink sink = profbuf_fd_sink(1, PROFBUF_BINARY);

	return profbuf_mark(&sink, label, 0);
}

static int on_one_line(void)
{
	return mark("line");
}

static void in_a_condition(void)
{
	output = 1; /* mark: before */
	if (mark("condition")) /* mark: condition */
		output = 2; /* mark: never */
	output = 3; /* mark: after */
}

static void in_a_loop(void)
{
	for (int i = 0; i < 3; i++) {
		if (never)
			output = 4; /* mark: never */
		mark(i ? "loop" : "entry");
	}
}

int main(void)
{
	profbuf_init("resumed", 1);
	on_one_line();
	in_a_condition();
	in_a_loop();
	return mark("end");
}
