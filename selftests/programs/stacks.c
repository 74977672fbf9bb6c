// SPDX-License-Identifier: GPL-2.0
/*
 * stacks [KIND]: prints a capture of whole stacks with known figures, in the intervals "before" and
 * "after". KIND is "plain", "hostile" for the same with names that are markup and control codes,
 * "timed" for firmware's measured time in place of samples and waits, or "large".
 */
#include <stdio.h>

#include "../unit/streams.h"

#define DRIVER 1
#define KERNEL 2
#define FUNCTION_SIZE 16
#define RATE 1000 /* so a sample, and a unit of any value, is a millisecond */

#define LARGE_FRAMES 100000
#define LARGE_FUNCTIONS 997
#define LARGE_FANOUT 4

#define WRITE "ksys_write vfs_write drv_write"
#define READ "ksys_read vfs_read drv_read"

enum {
	BEFORE = 0x1,
	AFTER = 0x2
};

/*
 *             before  after  both
 * CPU          1,000  1,500  2,500 ms
 * blocked        700    300  1,000
 * runnable       100    150    250
 */
static const struct stack {
	enum profbuf_measure measure;
	const char *task; /* empty for a softirq */
	const char *functions; /* those that start with drv_ are the driver's */
	uint64_t before, after; /* in milliseconds; a wait lasts 10 */
} stacks[] = {
	{ PROFBUF_MEASURE_SAMPLED, "dd", WRITE, 100, 100 },
	{ PROFBUF_MEASURE_SAMPLED, "dd", WRITE " drv_alloc", 200, 50 },
	{ PROFBUF_MEASURE_SAMPLED, "dd", WRITE " drv_alloc kmalloc memset", 100, 100 },
	{ PROFBUF_MEASURE_SAMPLED, "dd", WRITE " memcpy", 100, 650 },
	{ PROFBUF_MEASURE_SAMPLED, "cat", READ " drv_walk", 50, 50 },
	{ PROFBUF_MEASURE_SAMPLED, "cat", READ " drv_walk drv_walk", 50, 50 },
	{ PROFBUF_MEASURE_SAMPLED, "cat", READ " drv_walk drv_walk drv_walk", 100, 100 },
	{ PROFBUF_MEASURE_SAMPLED, "cat", READ " drv_alloc", 100, 100 },
	{ PROFBUF_MEASURE_SAMPLED, "cat", READ " drv_old", 100, 0 },
	{ PROFBUF_MEASURE_SAMPLED, "cat", READ " drv_new", 0, 200 },
	{ PROFBUF_MEASURE_SAMPLED, "", "run_timer_softirq drv_timer", 100, 100 },
	{ PROFBUF_MEASURE_BLOCKED, "dd", WRITE " mutex_lock schedule", 500, 100 },
	{ PROFBUF_MEASURE_BLOCKED, "cat", READ " msleep schedule", 200, 200 },
	{ PROFBUF_MEASURE_RUNNABLE, "dd", WRITE " mutex_lock schedule", 50, 50 },
	{ PROFBUF_MEASURE_RUNNABLE, "cat", READ " drv_walk", 50, 100 },
};

/* The calls in each interval. */
static const struct arc {
	const char *caller, *callee;
	uint64_t count;
} arcs[] = {
	{ "vfs_write", "drv_write", 1000 }, { "drv_write", "drv_alloc", 3000 },
	{ "vfs_read", "drv_read", 500 },    { "drv_read", "drv_alloc", 250 },
	{ "drv_read", "drv_walk", 500 },    { "drv_walk", "drv_walk", 1500 },
};

static const char *const hostile_names[][2] = {
	{ "drv_alloc", "</script><img src=x onerror=\"document.title='taken'\">" },
	{ "drv_walk", "a;b c\n\033[2J\xff\\&amp;" },
	{ "drv_timer", "__proto__" },
	{ "memcpy", "<!--<script>" },
	{ "cat", "<b>c;t\" \n1" },
};

static struct sender state = { .recording = 1, .snapshot = 1 }, *const sender = &state;
static bool hostile, timed;

/* Their places in this list are their addresses. */
static struct words functions;

static const char *spelling(const char *name)
{
	for (size_t i = 0; hostile && i < ARRAY_SIZE(hostile_names); i++)
		if (streq(name, hostile_names[i][0]))
			return hostile_names[i][1];
	return name;
}

static uint64_t image_of(const char *function)
{
	return timed || starts_with(function, "drv_") ? DRIVER : KERNEL;
}

static uint64_t offset_of(const char *function)
{
	size_t index = 0;

	while (index < functions.count && !streq(functions.items[index], function))
		index++;
	if (index == functions.count)
		*append(functions) = xstrdup(function);
	return index * FUNCTION_SIZE;
}

static void send_symbols(uint32_t image)
{
	for (size_t i = 0; i < functions.count; i++) {
		if (image_of(functions.items[i]) != image)
			continue;
		put_uints(sender, 0, i * FUNCTION_SIZE, FUNCTION_SIZE);
		put_string(sender, spelling(functions.items[i]));
	}
	send_record(sender, PROFBUF_RECORD_SYMBOLS, image, 0);
}

static void put_stack(const struct stack *stack, uint64_t time)
{
	uint64_t count = stack->measure == PROFBUF_MEASURE_SAMPLED && !timed ? time : time / 10;
	AUTO_FREE char *names = xstrdup(stack->functions);

	put_uints(sender, 0, *stack->task ? PROFBUF_CONTEXT_TASK : PROFBUF_CONTEXT_SOFTIRQ);
	put_string(sender, spelling(stack->task));
	for (char *rest = names; rest;) {
		const char *name = strsep(&rest, " ");

		put_uints(sender, 1, image_of(name), 0, offset_of(name) + 4, rest ? 0 : count,
			  rest ? 0 : time);
	}
}

static void send_stacks(enum profbuf_measure measure, unsigned int intervals)
{
	put_uints(sender, timed ? PROFBUF_MEASURE_TIMED : measure, RATE);
	for (const struct stack *stack = stacks; stack < stacks + ARRAY_SIZE(stacks); stack++) {
		uint64_t time = (intervals & BEFORE ? stack->before : 0) +
				(intervals & AFTER ? stack->after : 0);

		if (stack->measure == measure && time)
			put_stack(stack, time);
	}
	send_record(sender, PROFBUF_RECORD_STACKS, DRIVER, measure);
}

static void send_figures(unsigned int intervals)
{
	for (const struct arc *arc = arcs; arc < arcs + ARRAY_SIZE(arcs); arc++)
		put_uints(sender, image_of(arc->caller), 0, offset_of(arc->caller) + 5, 0,
			  offset_of(arc->callee), arc->count * __builtin_popcount(intervals));
	send_record(sender, PROFBUF_RECORD_ARCS, DRIVER, 0);
	send_stacks(PROFBUF_MEASURE_SAMPLED, intervals);
	if (timed)
		return;
	send_stacks(PROFBUF_MEASURE_BLOCKED, intervals);
	send_stacks(PROFBUF_MEASURE_RUNNABLE, intervals);
}

/* One tree in which each frame has a sample, and no two frames have the same path. */
static void send_large_tree(void)
{
	for (int i = 0; i < LARGE_FUNCTIONS; i++)
		*append(functions) = xasprintf("drv_%d", i);
	put_uints(sender, PROFBUF_MEASURE_SAMPLED, RATE, 0, PROFBUF_CONTEXT_TASK);
	put_string(sender, "dd");
	for (uint64_t entry = 1; entry <= LARGE_FRAMES; entry++)
		put_uints(sender, entry - (entry - 1) / LARGE_FANOUT, DRIVER, 0,
			  entry % LARGE_FUNCTIONS * FUNCTION_SIZE, 1, 1);
	send_record(sender, PROFBUF_RECORD_STACKS, DRIVER, 0);
}

static void send_interval(uint32_t number, unsigned int intervals, const char *label)
{
	sender->interval = number;
	sender->flags = PROFBUF_HEAD_DETAIL;
	send_figures(intervals);
	send_seal(sender, 0, label);
	sender->interval = 0;
	sender->flags = 0;
}

int main(int argc, char **argv)
{
	const char *kind = argc > 1 ? argv[1] : "plain";
	bool large = streq(kind, "large");

	hostile = streq(kind, "hostile");
	timed = streq(kind, "timed");
	if (!large && !hostile && !timed && !streq(kind, "plain"))
		die("there is no kind '%s'", kind);

	if (large) {
		send_large_tree();
	} else {
		send_interval(1, BEFORE, "before");
		send_interval(2, AFTER, "after");
		send_figures(BEFORE | AFTER);
	}
	send_target(sender, 0);
	send_image(sender, DRIVER, "driver", "1", 1);
	send_image(sender, KERNEL, "vmlinux", "2", 1);
	send_symbols(DRIVER);
	send_symbols(KERNEL);
	send_seal(sender, large ? 0 : 2, "");
	return fwrite(sender->stream.data, sender->stream.size, 1, stdout) != 1;
}
