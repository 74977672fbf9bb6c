// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the tasks of an RTOS from a selection. Those that have one name in one image are
 * combined, over all intervals and recordings.
 */
#include "lib/profile/profile.h"

static char *task_name(struct span name, uint64_t handle)
{
	if (name.size)
		return span_text(name);
	return handle ? xasprintf("0x%" PRIx64, handle) : xstrdup("<other tasks>");
}

static void add_task(struct tasks *tasks, const struct build *build, const struct record *record)
{
	struct cursor cursor = cursor_of(record->payload);
	struct clock clock = { .rate = cursor_uint(&cursor) };
	struct span name = cursor_string(&cursor);
	uint64_t handle = cursor_uint(&cursor), ticks;
	struct task task = { .build = build };

	task.switches = cursor_uint(&cursor);
	ticks = cursor_uint(&cursor);
	task.samples = cursor_uint(&cursor);
	if (!cursor_require(&cursor, clock.rate)) {
		diag_error("%s: a malformed record of a task is left out", build->name);
		return;
	}
	/* Firmware sends every task that has ever run. */
	if (!task.switches && !ticks && !task.samples)
		return;
	task.time = clock_nanoseconds(&clock, ticks);
	task.name = task_name(name, handle);
	*append(*tasks) = task;
}

static int by_name(const void *left, const void *right)
{
	const struct task *a = left, *b = right;

	return strcmp(a->build->name, b->build->name) ?: strcmp(a->name, b->name);
}

static int busiest_first(const void *left, const void *right)
{
	const struct task *a = left, *b = right;

	return cmp_int(b->time, a->time) ?: by_name(a, b);
}

static void add_up(void *kept, void *other)
{
	struct task *sum = kept, *task = other;

	sum->switches = add_saturating(sum->switches, task->switches);
	sum->time = add_saturating(sum->time, task->time);
	sum->samples = add_saturating(sum->samples, task->samples);
	free(task->name);
}

void tasks_init(struct tasks *tasks, const struct selection *selection)
{
	*tasks = (struct tasks){};
	for_each_batch(batch, selection) {
		for_each(build, selection->builds)
			for_each_value(record, build->records)
				if (record->key.type == PROFBUF_RECORD_TASKS && build->profiled)
					add_task(tasks, build, record);
		array_merge(*tasks, by_name, add_up);
	}
	array_sort(*tasks, busiest_first);
}

void tasks_free(struct tasks *tasks)
{
	for_each(task, *tasks)
		free(task->name);
	free(tasks->items);
}
