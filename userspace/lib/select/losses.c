// SPDX-License-Identifier: GPL-2.0
/*
 * Reads what the target says that it could not record, and tells the user what each
 * kind of loss means and how to avoid it.
 */
#include "lib/select/select.h"

static const struct cause {
	const char *name;
	const char *remedy; /* NULL if nothing wanted was lost */
} causes[] = {
	{ "events lost for an unknown cause", "use a newer profbuf" },
	[PROFBUF_LOSS_CALLS] = { "calls dropped", "make the target's table of arcs larger" },
	[PROFBUF_LOSS_SAMPLES] = { "samples dropped", "make the target's table of samples larger" },
	[PROFBUF_LOSS_COMPILER] = { "objects from an unknown compiler",
				    "build with a supported one" },
	[PROFBUF_LOSS_OBJECTS] = { "objects left out", "instrument fewer or smaller files" },
	[PROFBUF_LOSS_SAMPLES_OUTSIDE] = { "samples outside the chosen images", NULL },
	[PROFBUF_LOSS_SAMPLES_LATE] = { "ticks too late for a sample", NULL },
	[PROFBUF_LOSS_GLOB_IN_MODULE] = { "calls that a glob matched in a module were not kept",
					  "start that module by its name" },
	[PROFBUF_LOSS_UNRECORDED] = { "gaps in the calls and samples",
				      "the target's log says why" },
	[PROFBUF_LOSS_VALUES] = { "profiled values dropped",
				  "give them more memory, or instrument fewer files" },
	[PROFBUF_LOSS_UNTIMED] = { "calls counted but not timed",
				   "give the target more or deeper stacks, or a larger table" },
	[PROFBUF_LOSS_UNENDED] = { "timed calls that never returned",
				   "their own time is their callers', or is lost with their task" },
	[PROFBUF_LOSS_UNHOOKED] = { "stripped functions whose calls ftrace refused to count",
				    "strip modules with --strip-debug at most" },
	[PROFBUF_LOSS_TASKS] = { "switches to tasks whose names found no room",
				 "give the target's table of tasks more memory" },
	[PROFBUF_LOSS_STACKS] = { "stacks of samples or waits dropped",
				  "load profbuf.ko with a larger stack_bytes= or waiters=" },
	[PROFBUF_LOSS_STACKS_CUT] = { "stacks whose outermost callers were not found", NULL },
	[PROFBUF_LOSS_STACKS_COARSE] = { "stacks kept in less detail, to fit in stack_bytes",
					 NULL },
	[PROFBUF_LOSS_DURATIONS] = { "calls missing from the latency figures",
				     "probe fewer functions, or load profbuf.ko with a larger latency_calls=" },
	[PROFBUF_LOSS_UNPROBED] = { "functions that the kernel refused to probe",
				    "the target's log names them" },
	[PROFBUF_LOSS_TASK_NAMES] = { "calls whose latency is under <task>, for lack of room for names",
				      NULL },
	[PROFBUF_LOSS_TREE] = { "calls whose stacks found no room, and whose time went to their callers",
				"give the target's tree of calls more memory" },
	[PROFBUF_LOSS_MOVED] = { "exact addresses of samples, each counted less than 32 bytes away",
				 NULL },
};

static const struct cause *find_cause(uint64_t cause)
{
	return &causes[cause < ARRAY_SIZE(causes) && causes[cause].name ? cause : 0];
}

const char *loss_name(uint64_t cause)
{
	return find_cause(cause)->name;
}

const char *loss_extent(const struct loss *loss)
{
	return loss->undivided ? " (in the whole recording)" : "";
}

const char *loss_remedy(uint64_t cause)
{
	return find_cause(cause)->remedy;
}

void losses_add(struct selection *selection, const struct record *record)
{
	struct cursor cursor = cursor_of(record->payload);

	while (cursor.left) {
		struct loss loss = { .undivided = !selection->totals && !record->key.interval };
		bool divided;

		loss.cause = cursor_uint(&cursor);
		loss.count = cursor_uint(&cursor);
		loss.detail = cursor_uint(&cursor);
		divided =
			loss.cause != PROFBUF_LOSS_COMPILER && loss.detail == PROFBUF_DIVIDED_LOSS;
		if (divided)
			loss.detail = 0;
		if (cursor.bad)
			diag_error("recording %016" PRIx64 " has a malformed record of losses",
				   record->key.recording);
		else if (loss.count && !(divided && loss.undivided))
			*append(selection->losses) = loss;
	}
}

static int by_cause(const void *left, const void *right)
{
	const struct loss *a = left, *b = right;

	if (a->undivided != b->undivided)
		return cmp_int(a->undivided, b->undivided);
	return cmp_int(a->cause, b->cause) ?: cmp_int(a->detail, b->detail);
}

static void add_loss(void *kept, void *other)
{
	((struct loss *)kept)->count += ((struct loss *)other)->count;
}

void losses_finish(struct selection *selection)
{
	array_merge(selection->losses, by_cause, add_loss);
	for_each(loss, selection->losses) {
		const struct cause *cause = find_cause(loss->cause);

		if (loss->cause == PROFBUF_LOSS_COMPILER)
			diag_warning("%" PRIu64 " %s (%s); %s", loss->count, cause->name,
				     compiler_name(PROFBUF_COMPILER_GCC, loss->detail).text,
				     cause->remedy);
		else if (cause->remedy)
			diag_warning("%" PRIu64 " %s%s; %s", loss->count, cause->name,
				     loss_extent(loss), cause->remedy);
	}
}
