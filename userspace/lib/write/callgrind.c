// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a profile in Callgrind's format, for KCachegrind and callgrind_annotate.
 */
#include "lib/write/write.h"

/* What Valgrind calls a file or an object that it does not know. */
#define UNKNOWN "???"

/* Readers sort by the first that a file has. */
enum event {
	TIME,
	SAMPLES,
	CALLS,
	SCOPE_TIME,
	SCOPE_CALLS,
	EVENTS
};

static const char *const events[EVENTS][2] = {
	[TIME] = { "Time", "Measured time (ns)" },
	[SAMPLES] = { "Samples", "Samples" },
	[CALLS] = { "Calls", "Calls" },
	[SCOPE_TIME] = { "ScopeTime", "Time in scopes (ns)" },
	[SCOPE_CALLS] = { "ScopeCalls", "Calls of scopes" },
};

struct callgrind {
	const struct profile *profile;
	const struct locator *locator;
	FILE *out;
	bool present[EVENTS];
	struct set objects, files, functions; /* the names that have been given a number */
	ARRAY(struct inline_stack) heads; /* one for each of the graph's functions */
};

static void put_words(struct callgrind *writer, const char *lead, const char *text)
{
	AUTO_FREE char *safe = printable_utf8(text);

	fprintf(writer->out, "%s%s", lead, safe);
}

/* Every name gets a number, so that one that begins with "(1)" is not taken for one. */
static void put_name(struct callgrind *writer, const char *key, struct set *names, const char *name)
{
	const char *text = name && name[strspn(name, " ")] ? name : UNKNOWN;
	size_t known = names->count, number = set_intern(names, span_of(text))->index;

	fprintf(writer->out, "%s=(%zu)", key, number + 1);
	if (number == known)
		put_words(writer, " ", text);
	fputc('\n', writer->out);
}

static void put_costs(struct callgrind *writer, const uint64_t costs[EVENTS])
{
	for (enum event event = 0; event < EVENTS; event++)
		if (writer->present[event])
			fprintf(writer->out, " %" PRIu64, costs[event]);
	fputc('\n', writer->out);
}

static void put_row(struct callgrind *writer, uint64_t line, const uint64_t costs[EVENTS])
{
	fprintf(writer->out, "%" PRIu64, line);
	put_costs(writer, costs);
}

static void begin_function(struct callgrind *writer, const char *image, const char *file,
			   const char *name)
{
	fputc('\n', writer->out);
	put_name(writer, "ob", &writer->objects, image);
	put_name(writer, "fl", &writer->files, file);
	put_name(writer, "fn", &writer->functions, name);
}

static bool same_file(const struct source_line *a, const struct source_line *b)
{
	return a->file && b->file ? streq(a->file, b->file) : a->file == b->file;
}

/*
 * Inlined code goes to the line that calls it. Under its own file, callgrind_annotate
 * would list it as another function.
 */
static uint64_t line_of(const struct callgrind *writer, size_t index, uint64_t offset)
{
	const struct function *function = &writer->profile->graph.functions.items[index];
	CLEANUP(inline_stack_free)
	struct inline_stack stack = locator_find(writer->locator, function, offset);
	const struct source_line *head = writer->heads.items[index].items;

	return same_file(array_last(stack), head) ? array_last(stack)->line : head->line;
}

static void put_arc(struct callgrind *writer, const struct arc *arc, struct inclusive_cost cost)
{
	const struct function *callee = &writer->profile->graph.functions.items[arc->callee];
	const struct source_line *head = writer->heads.items[arc->callee].items;

	put_name(writer, "cob", &writer->objects, function_image(callee));
	if (!same_file(head, writer->heads.items[arc->caller].items))
		put_name(writer, "cfi", &writer->files, head->file);
	put_name(writer, "cfn", &writer->functions, demangled(head->function));
	/* A call that began before the interval has time but no count, and 0 means no call. */
	fprintf(writer->out, "calls=%" PRIu64 " %" PRIu64 "\n", arc->figures.calls ?: 1,
		head->line);
	put_row(writer, line_of(writer, arc->caller, arc->site),
		(uint64_t[EVENTS]){ arc->figures.total, cost.samples, cost.calls });
}

static void put_functions(struct callgrind *writer)
{
	AUTO_FREE struct inclusive_cost *costs = inclusive_costs(writer->profile);
	const struct call_graph *graph = &writer->profile->graph;
	const struct sample *samples = graph->samples.items;
	size_t arc = 0, sample = 0;

	for (size_t i = 0; i < graph->functions.count; i++) {
		const struct function *function = &graph->functions.items[i];
		const struct source_line *head = writer->heads.items[i].items;

		begin_function(writer, function_image(function), head->file,
			       demangled(head->function));
		put_row(writer, head->line,
			(uint64_t[EVENTS]){
				function->figures.self, [CALLS] = function->figures.calls });
		for (; sample < graph->samples.count && samples[sample].function == i; sample++)
			put_row(writer, line_of(writer, i, samples[sample].offset),
				(uint64_t[EVENTS]){ [SAMPLES] = samples[sample].count });
		for (; arc < graph->arcs.count && graph->arcs.items[arc].caller == i; arc++)
			put_arc(writer, &graph->arcs.items[arc], costs[arc]);
	}
}

static void put_header(struct callgrind *writer)
{
	FILE *out = writer->out;

	fputs("# callgrind format\nversion: 1\ncreator: profbuf\ncmd:", out);
	for_each(build, writer->profile->selection->builds)
		if (build->profiled)
			put_words(writer, " ", build->name);
	if (writer->present[SAMPLES])
		fprintf(out, "\ndesc: Sample rate: %u Hz", writer->profile->graph.rate);
	for_each(diagnostic, diagnostics.list)
		if (diagnostic->severity > DIAG_NOTE)
			put_words(writer, "\ndesc: Warning: ", diagnostic->text);

	fputs("\npositions: line\n", out);
	for (enum event event = 0; event < EVENTS; event++)
		if (writer->present[event])
			fprintf(out, "event: %s : %s\n", events[event][0], events[event][1]);
	fputs("events:", out);
	for (enum event event = 0; event < EVENTS; event++)
		if (writer->present[event])
			fprintf(out, " %s", events[event][0]);
	fputc('\n', out);
}

void callgrind_write(const struct profile *profile, const struct locator *locator, FILE *out)
{
	uint64_t sums[EVENTS] = { profile->sum.self, profile->sum.samples, profile->sum.calls };
	struct callgrind writer = {
		.profile = profile,
		.locator = locator,
		.out = out,
		.present = { profile->sum.timed, profile->graph.samples.count,
			     profile->graph.arcs.count, profile->scopes.count,
			     profile->scopes.count },
	};

	for_each(function, profile->graph.functions)
		*append(writer.heads) = locator_definition(locator, function);
	put_header(&writer);
	put_functions(&writer);
	for_each(scope, profile->scopes) {
		begin_function(&writer, scope->build->name, scope->file, scope->name);
		put_row(&writer, scope->line,
			(uint64_t[EVENTS]){ [SCOPE_TIME] = scope->total, scope->calls });
		sums[SCOPE_TIME] = add_saturating(sums[SCOPE_TIME], scope->total);
		sums[SCOPE_CALLS] = add_saturating(sums[SCOPE_CALLS], scope->calls);
	}
	fputs("\ntotals:", out);
	put_costs(&writer, sums);

	for_each(head, writer.heads)
		inline_stack_free(head);
	free(writer.heads.items);
	set_free(&writer.objects);
	set_free(&writer.files);
	set_free(&writer.functions);
}
