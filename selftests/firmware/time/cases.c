// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the case whose name the test has loaded into RAM, and then dumps.
 */
#include "cases.h"

#define CHOICE ((const char *)0x20300000)

uint64_t now = 0xffff0000;

static uint64_t read_clock(void)
{
	return now;
}

struct profbuf_clock clock = { .read = read_clock, .rate = 1000000 };

static const struct profbuf_uart uart = { board_put, NULL, NULL };
static struct profbuf_sink sink;

void mark(const char *label)
{
	profbuf_mark(&sink, label, 0);
}

static void stacks(void)
{
	start_tree(32);
	run_tasks();
	mark("first");
	run_tasks();
	run_tasks();
	mark("second");
}

static void full_tree(void)
{
	start_tree(5);
	run_tasks();
}

static void long_start_up(void)
{
	start_tree(128);
	run_start_up();
	run_tasks();
}

/* With no choice, it fills all that a debugger can read. */
static void everything(void)
{
	full_tree();
	crowded_samples();
}

#define CASE(function) .name = #function, .run = function

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	{ CASE(stacks) },
	{ CASE(full_tree) },
	{ CASE(long_start_up) },
	{ CASE(wrong_rate) },
	{ CASE(rate_too_low) },
	{ CASE(pauses) },
	{ CASE(naps) },
	{ CASE(coarse_clock) },
	{ CASE(stopped_clock) },
	{ CASE(no_clock) },
	{ CASE(exact_samples) },
	{ CASE(crowded_samples) },
	{ CASE(scattered_samples) },
	{ "", everything },
};

static bool is_chosen(const char *name)
{
	const char *choice = CHOICE;

	while (*name && *name == *choice)
		name++, choice++;
	return *name == *choice;
}

void on_tick(void)
{
}

int main(void)
{
	sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);
	profbuf_init("time", 1);
	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		if (is_chosen(cases[i].name))
			cases[i].run();
	}
	return profbuf_dump(&sink, 0);
}
