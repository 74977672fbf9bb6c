// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Counts the switches, time and samples of an RTOS's tasks. A row belongs to a name and not to a
 * handle, so tasks can come and go, and reuse each other's handles, without filling the table.
 */
#include "export_source.h"
#include "timing.h"

#ifdef PROFBUF_BARE_H

#pragma weak profbuf_timing_switch
#pragma weak profbuf_stacks_exit

struct row {
	uint64_t switches;
	uint64_t ticks;
	uint64_t samples;
	/* 0, unless the task has no name. */
	uintptr_t handle;
	char name[PROFBUF_TASK_NAME + 1];
};

/* What one core is running. @row is NULL before its first switch. */
struct core {
	struct row *row;
	uintptr_t task;
	/* The time up to this moment is in a row already. */
	uint64_t since;
};

/* The application's memory holds this, and then the rows. Row 0 is for tasks that find no room. */
struct tasks {
	struct profbuf_source source;
	struct profbuf_clock *clock;
	unsigned int (*core_id)(void);
	struct row *rows;
	uint32_t nr_rows;
	uint32_t used;
	uint32_t nr_cores;
	struct core cores[];
};

#define ROW_BYTES (sizeof(uint64_t) * (PROFBUF_TASKS_WORDS(1) - PROFBUF_TASKS_WORDS(0)))

_Static_assert(sizeof(struct tasks) + sizeof(struct core) + sizeof(struct row) <=
			       sizeof(uint64_t) * PROFBUF_TASKS_WORDS(0) &&
		       sizeof(struct row) <= ROW_BYTES && sizeof(struct core) <= ROW_BYTES,
	       "PROFBUF_TASKS_WORDS() is too small");

/* Not in profbuf_hooks, which programs without tasks have too. The host looks for this name. */
static struct tasks *tasks __asm__("profbuf_tasks");

/* NULL until tasks have started, and on a core that the application did not count. */
PROFBUF_HOOK static struct core *this_core(void)
{
	unsigned int id;

	if (!profbuf_hooks_valid() || !tasks)
		return NULL;
	id = tasks->core_id ? tasks->core_id() : 0;
	return id < tasks->nr_cores ? &tasks->cores[id] : NULL;
}

/* Adds the time since the last call to the running task's row. With @next, that row then runs. */
PROFBUF_HOOK static void charge(struct core *core, struct row *next)
{
	uint64_t now = profbuf_clock_read(tasks->clock);
	uintptr_t before = profbuf_port_mask();
	uint64_t ticks = core->row ? profbuf_ticks_since(core->since, now) : 0;

	if (core->row)
		core->row->ticks += ticks;
	if (ticks || !core->row)
		core->since = now;
	if (next)
		core->row = next;
	profbuf_port_unmask(before);
}

PROFBUF_INLINE bool has_name(const struct row *row, const char *name)
{
	for (unsigned int i = 0; i < PROFBUF_TASK_NAME && (name[i] || row->name[i]); i++) {
		if (name[i] != row->name[i])
			return false;
	}
	return true;
}

/* Two cores may each add a row for one name, and the host then adds the two up. */
PROFBUF_HOOK static struct row *find_row(uintptr_t handle, const char *name)
{
	struct row *row = tasks->rows;
	uintptr_t before;

	for (uint32_t i = 1; i < PROFBUF_ONCE(tasks->used); i++) {
		if (row[i].handle == handle && has_name(&row[i], name))
			return &row[i];
	}
	before = profbuf_port_mask();
	if (tasks->used < tasks->nr_rows) {
		row += tasks->used;
		row->handle = handle;
		for (unsigned int i = 0; i < PROFBUF_TASK_NAME && name[i]; i++)
			row->name[i] = name[i];
		__atomic_thread_fence(__ATOMIC_RELEASE);
		tasks->used++;
	}
	profbuf_port_unmask(before);
	return row;
}

PROFBUF_HOOK void profbuf_task_switch(uintptr_t task, const char *name)
{
	struct core *core = this_core();
	struct row *row;

	if (!core)
		return;
	row = name && *name ? find_row(0, name) : find_row(task, "");
	if (row != core->row || task != core->task)
		profbuf_port_add(&row->switches, 1);
	charge(core, row);
	if (profbuf_timing_switch && task != core->task)
		profbuf_timing_switch(core->task, task);
	core->task = task;
}

/* A task may move to another core between asking for the core and reading what runs there. */
PROFBUF_HOOK uintptr_t profbuf_task_running(void)
{
	struct core *core;
	uintptr_t task;

	do {
		core = this_core();
		task = core ? PROFBUF_ONCE(core->task) : 0;
	} while (core && tasks->core_id &&
		 (core != this_core() || task != PROFBUF_ONCE(core->task)));
	return task;
}

/* Likewise. Before a core's first switch, whatever runs there is a task with no name. */
PROFBUF_HOOK const char *profbuf_task_name(uintptr_t task)
{
	struct core *core;
	const char *name;

	do {
		const struct row *row;

		core = this_core();
		row = core ? PROFBUF_ONCE(core->row) : NULL;
		if (!row)
			return "";
		name = PROFBUF_ONCE(core->task) == task ? row->name : NULL;
	} while (tasks->core_id && core != this_core());
	return name;
}

/* Reading the clock here keeps a short counter from wrapping unseen while one task runs on. */
PROFBUF_HOOK uint32_t profbuf_task_sampled(void)
{
	struct core *core = this_core();

	if (core && core->row) {
		profbuf_port_add(&core->row->samples, 1);
		charge(core, NULL);
	}
	return core ? core - tasks->cores : 0;
}

/* Only the task's own clock says how long its calls ran. The last exit frees the stack. */
PROFBUF_HOOK bool profbuf_task_end_calls(struct profbuf_stacks *stacks, struct profbuf_stack *stack)
{
	if (!tasks || stack->busy || !stack->depth)
		return false;
	stack->skipped = 0;
	for (uint32_t depth = stack->depth; depth--;)
		profbuf_stacks_exit(stacks, stack->owner, &stack->frames[depth].entry);
	return true;
}

/* A step for each field of a TASKS record. */
enum phase {
	CHARGE,
	HEAD,
	RATE,
	NAME,
	HANDLE,
	SWITCHES,
	TICKS,
	SAMPLES,
	END,
	LOSS = PROFBUF_PHASE_LOSS,
};

static enum phase put_field(struct profbuf_export *ex, const struct row *row)
{
	switch (ex->phase) {
	case CHARGE:
		for (uint32_t i = 0; i < tasks->nr_cores; i++)
			charge(&tasks->cores[i], NULL);
		ex->index = !profbuf_port_read(&row->switches);
		break;
	case HEAD:
		if (ex->index == PROFBUF_ONCE(tasks->used))
			return LOSS;
		profbuf_export_record(ex, PROFBUF_RECORD_TASKS, ex->position + ex->index);
		break;
	case RATE:
		profbuf_put_uint(&ex->enc, tasks->clock->rate);
		break;
	case NAME:
		profbuf_export_string(ex, row->name);
		break;
	case HANDLE:
		profbuf_put_word(&ex->enc, row->handle);
		break;
	case END:
		profbuf_record_end(&ex->enc);
		ex->index++;
		return HEAD;
	default:
		profbuf_source_count(ex, (const uint64_t *)row + (ex->phase - SWITCHES));
	}
	return ex->phase + 1;
}

static bool tasks_source_step(struct profbuf_source *source, struct profbuf_export *ex)
{
	(void)source;
	if (ex->phase >= LOSS)
		return profbuf_source_loss(ex, PROFBUF_LOSS_TASKS, &tasks->rows->switches);
	ex->phase = put_field(ex, &tasks->rows[ex->index]);
	return true;
}

/* For the host, which can read the rows straight from RAM. */
PROFBUF_INLINE void state_tasks_layout(void)
{
	PROFBUF_STATE_OFFSET(tasks_clock, tasks, clock);
	PROFBUF_STATE_OFFSET(tasks_rows, tasks, rows);
	PROFBUF_STATE_OFFSET(tasks_used, tasks, used);
	PROFBUF_STATE_OFFSET(task_switches, row, switches);
	PROFBUF_STATE_OFFSET(task_ticks, row, ticks);
	PROFBUF_STATE_OFFSET(task_samples, row, samples);
	PROFBUF_STATE_OFFSET(task_handle, row, handle);
	PROFBUF_STATE_OFFSET(task_name, row, name);
	PROFBUF_STATE_LAYOUT(task_name_size, PROFBUF_TASK_NAME);
	PROFBUF_STATE_LAYOUT(task_size, sizeof(struct row));
}

int profbuf_tasks_start_smp(uint64_t *memory, size_t size, struct profbuf_clock *clock,
			    unsigned int cores, unsigned int (*core_id)(void))
{
	struct tasks *state = (struct tasks *)memory;
	size_t words = size / sizeof(uint64_t);

	if (tasks)
		return PROFBUF_ERR_BUSY;
	if (!cores || cores > words || (cores > 1 && !core_id) ||
	    words < PROFBUF_TASKS_WORDS((size_t)cores) || !profbuf_clock_start(clock))
		return PROFBUF_ERR_INVALID;

	state_tasks_layout();
	profbuf_zero(memory, words);
	state->source.step = tasks_source_step;
	state->clock = clock;
	state->core_id = core_id;
	state->nr_cores = cores;
	state->rows = (struct row *)&state->cores[cores];
	state->nr_rows =
		(size_t)((char *)(memory + words) - (char *)state->rows) / sizeof(struct row);
	state->used = 1;
	profbuf_hooks_start(&tasks, state);
	profbuf_source_add(&state->source);
	profbuf_samples_clock(clock); /* unless the samples have one already */
	return 0;
}

int profbuf_tasks_start(uint64_t *memory, size_t size, struct profbuf_clock *clock)
{
	return profbuf_tasks_start_smp(memory, size, clock, 1, NULL);
}

#endif
