// SPDX-License-Identifier: GPL-2.0
/*
 * In place of the sample's application: it plays a scheduler on two cores, with a clock that it
 * moves itself, so every figure is known.
 */
#include <profbuf/profbuf.h>

#include "os/os.h"

static uint64_t tasks[PROFBUF_TASKS_WORDS(5 + 1)], samples[PROFBUF_TABLE_WORDS(16)];
static const struct profbuf_uart uart = { board_put, NULL, NULL };
static uint64_t now = 0xfffffffe;
static unsigned int core;

static uint64_t read_clock(void)
{
	return now;
}

static unsigned int core_id(void)
{
	return core;
}

/* Each millisecond has a sample, and the name is gone as soon as the switch is over. */
static void run(uintptr_t task, const char *name, int ms)
{
	static char copy[40];

	for (int i = 0; name && (!i || name[i - 1]); i++)
		copy[i] = name[i];
	profbuf_task_switch(task, name ? copy : NULL);
	copy[0] = '?';
	for (; ms; ms--, now++)
		profbuf_sample((uintptr_t)run);
}

void on_tick(void)
{
}

void on_sensor(void)
{
}

int main(void)
{
	static struct profbuf_clock clock = { read_clock, 1000, 0 };
	struct profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);

	profbuf_init("script", 1);
	run(9, "too early", 1);
	os_log("too small", -profbuf_tasks_start(tasks, 8 * PROFBUF_TASKS_WORDS(0), &clock));
	profbuf_samples_start(samples, sizeof(samples), 1000);
	profbuf_tasks_start_smp(tasks, sizeof(tasks), &clock, 2, core_id);
	os_log("twice", -profbuf_tasks_start(tasks, sizeof(tasks), &clock));

	run(1, "net", 3);
	run(1, "net", 1); /* the scheduler chose the same task again */
	run(2, "<b>\033[2J and far too long a name", 2);
	run(1, "ne", 5); /* a new task with an old handle */
	profbuf_mark(&sink, "first", 0);

	run(1, "ne", 1);
	for (uintptr_t task = 100; task < 200; task++)
		run(task, "net", 1);
	run(0x2000, NULL, 7);
	core = 1;
	run(3, "second core", 10); /* while the first core's task runs on */
	profbuf_mark(&sink, "second", 0);

	run(4, "one too many", 1);
	run(5, "two too many", 1);
	profbuf_mark(&sink, "full", 0);
	return 0;
}
