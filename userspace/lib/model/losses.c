// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/gcov/compiler.h"
#include "lib/model/losses.h"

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
};

static const struct cause *find_cause(uint64_t cause)
{
	return &causes[cause < ARRAY_SIZE(causes) ? cause : 0];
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

void losses_add(struct loss **losses, size_t *count, const struct record *record, bool totals,
		struct findings *findings)
{
	struct cursor cursor = record_cursor(record);
	struct loss loss;

	while (loss_next(&cursor, &loss)) {
		bool divided =
			loss.cause != PROFBUF_LOSS_COMPILER && loss.detail == PROFBUF_DIVIDED_LOSS;

		loss.undivided = !totals && !record->key.interval;
		if (divided)
			loss.detail = 0;
		if (loss.count && !(divided && loss.undivided))
			*append(*losses, *count) = loss;
	}
	if (cursor.bad)
		findings_add(findings, FINDING_PARTIAL,
			     "recording %016" PRIx64 " has a malformed record of losses",
			     record->key.recording);
}

static int by_cause(const void *a, const void *b)
{
	const struct loss *x = a, *y = b;

	if (x->undivided != y->undivided)
		return x->undivided - y->undivided;
	if (x->cause != y->cause)
		return compare_numbers(x->cause, y->cause);
	return compare_numbers(x->detail, y->detail);
}

static void report(const struct loss *loss, struct findings *findings)
{
	const struct cause *cause = find_cause(loss->cause);

	if (loss->cause == PROFBUF_LOSS_COMPILER)
		findings_add(findings, FINDING_WARNING, "%" PRIu64 " %s (%s); %s", loss->count,
			     cause->name, compiler_name(PROFBUF_COMPILER_GCC, loss->detail).text,
			     cause->remedy);
	else if (cause->remedy)
		findings_add(findings, FINDING_WARNING, "%" PRIu64 " %s%s; %s", loss->count,
			     cause->name, loss_extent(loss), cause->remedy);
}

void losses_finish(struct loss *losses, size_t *count, struct findings *findings)
{
	size_t kept = 0;

	sort_array(losses, *count, by_cause);
	for (size_t i = 0; i < *count; i++) {
		if (kept && !by_cause(&losses[kept - 1], &losses[i]))
			losses[kept - 1].count += losses[i].count;
		else
			losses[kept++] = losses[i];
	}
	*count = kept;
	for (size_t i = 0; i < kept; i++)
		report(&losses[i], findings);
}
