// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/export/export.h"
#include "lib/model/shares.h"
#include "lib/model/ticks.h"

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

struct writer {
	const struct export *export;
	const struct call_graph *graph;
	FILE *out;
	bool present[EVENTS];
	struct names objects, files, functions;
	struct origin *heads; /* one for each of the graph's functions */
};

static void put_line(struct writer *writer, const char *lead, const char *text)
{
	char *safe = export_text(text);

	fprintf(writer->out, "%s%s\n", lead, safe);
	free(safe);
}

/* Every name gets a number, so that one that begins with "(1)" is not taken for one. */
static void put_name(struct writer *writer, const char *key, struct names *names, const char *name)
{
	const char *text = name && name[strspn(name, " ")] ? name : UNKNOWN;
	size_t known = names->count, number = names_number(names, text);

	fprintf(writer->out, "%s=(%zu)", key, number + 1);
	if (number == known)
		put_line(writer, " ", text);
	else
		fputc('\n', writer->out);
}

static void put_costs(struct writer *writer, const uint64_t costs[EVENTS])
{
	for (enum event event = 0; event < EVENTS; event++)
		if (writer->present[event])
			fprintf(writer->out, " %" PRIu64, costs[event]);
	fputc('\n', writer->out);
}

static void put_row(struct writer *writer, uint64_t line, const uint64_t costs[EVENTS])
{
	fprintf(writer->out, "%" PRIu64, line);
	put_costs(writer, costs);
}

static void begin_function(struct writer *writer, const struct build *build, const char *file,
			   const char *name)
{
	fputc('\n', writer->out);
	put_name(writer, "ob", &writer->objects, build ? build->name : NULL);
	put_name(writer, "fl", &writer->files, file);
	put_name(writer, "fn", &writer->functions, name);
}

static bool same_file(const struct source_line *a, const struct source_line *b)
{
	return a->file && b->file ? !strcmp(a->file, b->file) : a->file == b->file;
}

/*
 * Inlined code goes to the line that calls it. Under its own file, callgrind_annotate
 * would list it as another function.
 */
static uint64_t line_of(const struct writer *writer, size_t function, uint64_t offset)
{
	struct origin origin =
		locator_find(writer->export->locator, &writer->graph->functions[function], offset);
	const struct source_line *outer = &origin.lines[origin.count - 1];
	const struct source_line *head = writer->heads[function].lines;
	uint64_t line = same_file(outer, head) ? outer->line : head->line;

	origin_free(&origin);
	return line;
}

static void put_arc(struct writer *writer, const struct arc *arc, const struct share *share)
{
	const struct build *build = writer->graph->functions[arc->callee].start.build;
	const struct source_line *head = writer->heads[arc->callee].lines;

	put_name(writer, "cob", &writer->objects, build->name);
	if (!same_file(head, writer->heads[arc->caller].lines))
		put_name(writer, "cfi", &writer->files, head->file);
	put_name(writer, "cfn", &writer->functions, head->function);
	/* A call that began before the interval has time but no count, and 0 means no call. */
	fprintf(writer->out, "calls=%" PRIu64 " %" PRIu64 "\n", arc->count ?: 1, head->line);
	put_row(writer, line_of(writer, arc->caller, arc->site),
		(uint64_t[EVENTS]){
			[TIME] = arc->total, [SAMPLES] = share->samples, [CALLS] = share->calls });
}

static void put_functions(struct writer *writer)
{
	const struct profile *profile = writer->export->profile;
	const struct call_graph *graph = writer->graph;
	struct share *shares = shares_estimate(profile);
	size_t arc = 0, sample = 0;

	for (size_t i = 0; i < graph->function_count; i++) {
		const struct figures *figures = &profile->functions[i];
		const struct source_line *head = writer->heads[i].lines;

		begin_function(writer, graph->functions[i].start.build, head->file, head->function);
		put_row(writer, head->line,
			(uint64_t[EVENTS]){ [TIME] = figures->self, [CALLS] = figures->calls });
		for (; sample < graph->sample_count && graph->samples[sample].function == i;
		     sample++)
			put_row(writer, line_of(writer, i, graph->samples[sample].offset),
				(uint64_t[EVENTS]){ [SAMPLES] = graph->samples[sample].count });
		for (; arc < graph->arc_count && graph->arcs[arc].caller == i; arc++)
			put_arc(writer, &graph->arcs[arc], &shares[arc]);
	}
	free(shares);
}

static void put_scopes(struct writer *writer)
{
	const struct scopes *scopes = &writer->export->profile->scopes;

	for (size_t i = 0; i < scopes->count; i++) {
		const struct scope *scope = &scopes->list[i];

		begin_function(writer, scope->build, scope->file, scope->name);
		put_row(writer, scope->line,
			(uint64_t[EVENTS]){
				[SCOPE_TIME] = scope->total, [SCOPE_CALLS] = scope->calls });
	}
}

static void put_header(struct writer *writer)
{
	const struct export *export = writer->export;
	FILE *out = writer->out;

	fputs("# callgrind format\nversion: 1\ncreator: profbuf\ncmd:", out);
	for (size_t i = 0; i < export->selection->build_count; i++) {
		char *name = export_text(export->selection->builds[i].name);

		if (export->selection->builds[i].profiled)
			fprintf(out, " %s", name);
		free(name);
	}
	fputc('\n', out);
	if (writer->present[SAMPLES])
		fprintf(out, "desc: Sample rate: %" PRIu32 " Hz\n", writer->graph->rate);
	for (size_t i = 0; i < export->findings->count; i++)
		if (export->findings->list[i].severity > FINDING_NOTE)
			put_line(writer, "desc: Warning: ", export->findings->list[i].text);

	fputs("positions: line\n", out);
	for (enum event event = 0; event < EVENTS; event++)
		if (writer->present[event])
			fprintf(out, "event: %s : %s\n", events[event][0], events[event][1]);
	fputs("events:", out);
	for (enum event event = 0; event < EVENTS; event++)
		if (writer->present[event])
			fprintf(out, " %s", events[event][0]);
	fputc('\n', out);
}

void callgrind_write(const struct export *export, FILE *out)
{
	const struct profile *profile = export->profile;
	const struct call_graph *graph = &profile->graph;
	uint64_t sums[EVENTS] = { profile->sum.self, profile->sum.samples, profile->sum.calls };
	struct writer writer = {
		.export = export,
		.graph = graph,
		.out = out,
		.present = { profile->sum.timed, graph->sample_count, graph->arc_count,
			     profile->scopes.count, profile->scopes.count },
		.heads = xcalloc(graph->function_count, sizeof(*writer.heads)),
	};

	for (size_t i = 0; i < graph->function_count; i++)
		writer.heads[i] = locator_definition(export->locator, &graph->functions[i]);
	for (size_t i = 0; i < profile->scopes.count; i++) {
		sums[SCOPE_TIME] = add_counts(sums[SCOPE_TIME], profile->scopes.list[i].total);
		sums[SCOPE_CALLS] = add_counts(sums[SCOPE_CALLS], profile->scopes.list[i].calls);
	}

	put_header(&writer);
	put_functions(&writer);
	put_scopes(&writer);
	fputs("\ntotals:", out);
	put_costs(&writer, sums);

	for (size_t i = 0; i < graph->function_count; i++)
		origin_free(&writer.heads[i]);
	free(writer.heads);
	names_free(&writer.objects);
	names_free(&writer.files);
	names_free(&writer.functions);
}
