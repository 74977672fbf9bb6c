// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/alloc.h"
#include "lib/base/limits.h"
#include "lib/elf/elffile.h"
#include "lib/model/batch.h"
#include "lib/model/calls.h"
#include "lib/model/ticks.h"

/* Until resolve(), the graph's arcs and samples hold indexes into @mentions. */
struct fold {
	struct call_graph *graph;
	const struct selection *selection;
	struct findings *findings;
	struct symbols symbols;
	struct symbols *recorded; /* the capture's symbols, for each build */
	struct pool names; /* theirs, once their batch is gone */
	struct mention *mentions;
	size_t mention_count;
};

/* Bit 0 of an Arm code address chooses Thumb, and is no part of the address. */
static struct place code_place(const struct build *build, uint32_t section, uint64_t offset)
{
	if (build->target.machine == EM_ARM)
		offset &= ~(uint64_t)1;
	return (struct place){ build, section, offset };
}

static struct place read_place(struct cursor *cursor, const struct build *build)
{
	uint64_t section = cursor_uint(cursor);

	cursor_require(cursor, section <= PROFBUF_SECTION_INIT);
	return code_place(build, section, cursor_uint(cursor));
}

/* Such as code in ROM or in a shared library. */
static bool is_outside(const struct place *place)
{
	return place->build->elf && !elf_file_is_code(place->build->elf, place->offset);
}

/* A function that ends in a call returns to the first byte of the next, so step back. */
static struct place read_caller(struct cursor *cursor, const struct selection *selection,
				uint64_t recording)
{
	uint32_t image = cursor_uint32(cursor);
	const struct build *build = image ? selection_build(selection, recording, image) : NULL;
	struct place place = { .section = PROFBUF_CALLER_UNKNOWN };

	if (build) {
		place = read_place(cursor, build);
		place.offset -= place.offset > 0;
		return is_outside(&place) ? (struct place){ .section = PROFBUF_CALLER_UNKNOWN } :
					    place;
	}
	if (cursor_uint(cursor) == PROFBUF_CALLER_INTERRUPT && !image)
		place.section = PROFBUF_CALLER_INTERRUPT;
	cursor_uint(cursor);
	return place;
}

static size_t mention(struct fold *fold, struct place place, bool entry)
{
	*append(fold->mentions, fold->mention_count) =
		(struct mention){ .place = place, .entry = entry };
	return fold->mention_count - 1;
}

static void read_symbols(struct symbols *symbols, const struct build *build, struct cursor *cursor)
{
	while (cursor->left) {
		struct symbol *symbol = append(symbols->list, symbols->count);

		*symbol = (struct symbol){ .start = read_place(cursor, build) };
		symbol->size = cursor_uint(cursor);
		symbol->name = cursor_string(cursor);
	}
}

static void add_elf_symbols(struct fold *fold, const struct build *build)
{
	for (size_t i = 0; i < build->elf->function_count; i++) {
		const struct elf_symbol *function = &build->elf->functions[i];

		*append(fold->symbols.list, fold->symbols.count) = (struct symbol){
			.start = code_place(build, PROFBUF_SECTION_TEXT, function->address),
			.size = function->size,
			.name = { (const uint8_t *)function->name, strlen(function->name) },
			.from_file = true,
		};
	}
}

static void read_arcs(struct fold *fold, const struct build *build, struct cursor *cursor,
		      const struct key *key)
{
	bool timed = key->type == PROFBUF_RECORD_TIMES;
	struct clock clock = timed ? clock_parse(cursor) : (struct clock){};

	if (clock.cost > fold->graph->timing_cost)
		fold->graph->timing_cost = clock.cost;
	while (cursor->left) {
		struct place caller = read_caller(cursor, fold->selection, key->recording);
		struct place callee = read_place(cursor, build);
		struct arc arc = { .site = caller.offset, .count = cursor_uint(cursor) };

		if (timed) {
			arc.timed = true;
			arc.self = clock_nanoseconds(&clock, cursor_uint(cursor));
			arc.total = clock_nanoseconds(&clock, cursor_uint(cursor));
		}
		if (!arc.count && !arc.self && !arc.total)
			continue;
		arc.caller = mention(fold, caller, false);
		arc.callee = mention(fold, callee, true);
		*append(fold->graph->arcs, fold->graph->arc_count) = arc;
	}
}

/*
 * Converts @count from one rate to another. @carry passes the fraction on to the
 * next call, so that rounding many small counts does not change their sum.
 */
static uint64_t rescale(uint64_t count, uint32_t from, uint32_t to, uint64_t *carry)
{
	uint64_t rest = count % from * to + *carry;

	*carry = rest % from;
	if (count / from > UINT64_MAX / to)
		return UINT64_MAX;
	return add_counts(count / from * to, rest / from);
}

static void read_samples(struct fold *fold, const struct build *build, struct cursor *cursor)
{
	struct call_graph *graph = fold->graph;
	uint32_t rate = cursor_uint32(cursor);
	uint64_t carry = rate / 2;

	while (cursor->left && cursor_require(cursor, rate)) {
		struct place place = read_place(cursor, build);
		uint64_t count = rescale(cursor_uint(cursor), rate, graph->rate, &carry);

		if (is_outside(&place))
			graph->outside = add_counts(graph->outside, count);
		else if (count)
			*append(graph->samples, graph->sample_count) =
				(struct sample){ mention(fold, place, false), place.offset, count };
	}
}

static void read_record(struct fold *fold, const struct build *build, const struct record *record)
{
	struct cursor cursor = record_cursor(record);
	const struct call_graph graph = *fold->graph;
	struct symbols *symbols = &fold->recorded[build - fold->selection->builds];
	size_t symbol_count = symbols->count, mention_count = fold->mention_count;
	const char *what;

	if (record->key.type == PROFBUF_RECORD_SYMBOLS) {
		what = "function names";
		read_symbols(symbols, build, &cursor);
	} else if ((record->key.type == PROFBUF_RECORD_ARCS ||
		    record->key.type == PROFBUF_RECORD_TIMES) &&
		   build->profiled) {
		what = "calls";
		read_arcs(fold, build, &cursor, &record->key);
	} else if (record->key.type == PROFBUF_RECORD_SAMPLES && build->profiled) {
		what = "samples";
		read_samples(fold, build, &cursor);
	} else {
		return;
	}
	if (!cursor.bad)
		return;

	symbols->count = symbol_count;
	fold->mention_count = mention_count;
	fold->graph->arc_count = graph.arc_count;
	fold->graph->sample_count = graph.sample_count;
	fold->graph->outside = graph.outside;
	findings_add(
		fold->findings, FINDING_PARTIAL,
		"%s: a malformed record of %s is left out; use one profbuf release on target and host",
		build->name, what);
}

/* 0 unless @record holds samples. */
static uint32_t sample_rate(const struct record *record)
{
	struct cursor cursor = record_cursor(record);
	uint32_t rate = record->key.type == PROFBUF_RECORD_SAMPLES ? cursor_uint32(&cursor) : 0;

	return cursor.left ? rate : 0;
}

static void note_rates(const struct build *build, uint32_t *low, uint32_t *high)
{
	for (size_t i = 0; build->profiled && i < build->record_count; i++) {
		uint32_t rate = sample_rate(build->records[i]);

		if (rate && rate < *low)
			*low = rate;
		if (rate > *high)
			*high = rate;
	}
}

/* The highest rate, so that no sample is rounded away. */
static uint32_t choose_rate(const struct selection *selection, struct findings *findings)
{
	uint32_t low = UINT32_MAX, high = 0;

	for (struct batch batch = {}; batch_next_by_build(&batch, selection);)
		for (size_t i = 0; i < selection->build_count; i++)
			note_rates(&selection->builds[i], &low, &high);
	if (low < high)
		findings_add(
			findings, FINDING_WARNING,
			"sample rates differ (%" PRIu32 " to %" PRIu32
			" Hz), so samples are combined by time; see one alone with --recording",
			low, high);
	return high;
}

static int arc_compare(const void *left, const void *right)
{
	const struct arc *a = left, *b = right;

	if (a->caller != b->caller)
		return compare_numbers(a->caller, b->caller);
	if (a->site != b->site)
		return compare_numbers(a->site, b->site);
	if (a->callee != b->callee)
		return compare_numbers(a->callee, b->callee);
	return a->timed - b->timed;
}

static int sample_compare(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	if (a->function != b->function)
		return compare_numbers(a->function, b->function);
	return compare_numbers(a->offset, b->offset);
}

/* ftrace or -pg may see the calls of a timed function too. */
static void drop_doubled_arcs(struct call_graph *graph)
{
	bool *timed = xcalloc(graph->function_count, sizeof(*timed));
	size_t kept = 0;

	for (size_t i = 0; i < graph->arc_count; i++)
		timed[graph->arcs[i].callee] |= graph->arcs[i].timed;
	for (size_t i = 0; i < graph->arc_count; i++)
		if (graph->arcs[i].timed == timed[graph->arcs[i].callee])
			graph->arcs[kept++] = graph->arcs[i];
	graph->arc_count = kept;
	free(timed);
}

static void add_up_arcs(struct call_graph *graph)
{
	struct arc *arcs = graph->arcs;
	size_t last = 0;

	qsort(arcs, graph->arc_count, sizeof(*arcs), arc_compare);
	for (size_t i = 1; i < graph->arc_count; i++) {
		if (arc_compare(&arcs[last], &arcs[i])) {
			arcs[++last] = arcs[i];
			continue;
		}
		arcs[last].count = add_counts(arcs[last].count, arcs[i].count);
		arcs[last].self = add_counts(arcs[last].self, arcs[i].self);
		arcs[last].total = add_counts(arcs[last].total, arcs[i].total);
	}
	graph->arc_count = last + 1;
}

static void add_up_samples(struct call_graph *graph)
{
	struct sample *samples = graph->samples;
	size_t last = 0;

	qsort(samples, graph->sample_count, sizeof(*samples), sample_compare);
	for (size_t i = 1; i < graph->sample_count; i++) {
		if (sample_compare(&samples[last], &samples[i]))
			samples[++last] = samples[i];
		else
			samples[last].count = add_counts(samples[last].count, samples[i].count);
	}
	graph->sample_count = last + 1;
}

/* Replaces each index of a mention with its @function, and adds up what is then the same. */
static void renumber(struct call_graph *graph, const struct mention *mentions)
{
	for (size_t i = 0; i < graph->arc_count; i++) {
		graph->arcs[i].caller = mentions[graph->arcs[i].caller].function;
		graph->arcs[i].callee = mentions[graph->arcs[i].callee].function;
	}
	for (size_t i = 0; i < graph->sample_count; i++)
		graph->samples[i].function = mentions[graph->samples[i].function].function;
	if (graph->arc_count)
		add_up_arcs(graph);
	if (graph->sample_count)
		add_up_samples(graph);
}

/* Drops repeats, and leaves nothing that points into the batch. */
static void condense(struct fold *fold)
{
	struct mention *distinct = mentions_distinct(fold->mentions, &fold->mention_count);

	renumber(fold->graph, fold->mentions);
	free(fold->mentions);
	fold->mentions = distinct;
	for (size_t i = 0; i < fold->selection->build_count; i++)
		symbols_condense(&fold->recorded[i], &fold->names);
}

/* The last build that has a callee or a sample. There is one if there is any mention. */
static const struct build *last_build(const struct fold *fold)
{
	const struct call_graph *graph = fold->graph;
	const struct build *last = fold->selection->builds;

	for (size_t i = 0; i < graph->arc_count; i++)
		last = MAX(last, fold->mentions[graph->arcs[i].callee].place.build);
	for (size_t i = 0; i < graph->sample_count; i++)
		last = MAX(last, fold->mentions[graph->samples[i].function].place.build);
	return last;
}

static void resolve(struct fold *fold)
{
	struct call_graph *graph = fold->graph;

	graph->target = last_build(fold)->target;
	graph->functions = functions_find(&fold->symbols, fold->mentions, fold->mention_count,
					  &graph->function_count);
	renumber(graph, fold->mentions);
	drop_doubled_arcs(graph);
}

static void read_batches(struct fold *fold)
{
	const struct selection *selection = fold->selection;

	for (struct batch batch = {}; batch_next_by_build(&batch, selection);) {
		for (size_t i = 0; i < selection->build_count; i++) {
			const struct build *build = &selection->builds[i];

			for (size_t j = 0; j < build->record_count; j++)
				read_record(fold, build, build->records[j]);
		}
		if (batch.fleeting)
			condense(fold);
	}
}

static size_t name_size(const struct function *function)
{
	return strlen(function->name) +
	       (function->start.build ? strlen(function->start.build->name) : 0);
}

static bool names_fit(const struct call_graph *graph, uint64_t allowed)
{
	const struct function *functions = graph->functions;
	uint64_t size = 0;

	for (size_t i = 0; i < graph->arc_count && size <= allowed; i++)
		size += name_size(&functions[graph->arcs[i].caller]) +
			name_size(&functions[graph->arcs[i].callee]);
	for (size_t i = 0; i < graph->sample_count && size <= allowed; i++)
		size += name_size(&functions[graph->samples[i].function]);
	return size <= allowed;
}

void calls_fold(struct call_graph *graph, const struct selection *selection,
		struct findings *findings)
{
	struct fold fold = { .graph = graph, .selection = selection, .findings = findings };

	*graph = (struct call_graph){ .rate = choose_rate(selection, findings) };
	fold.recorded = xcalloc(selection->build_count, sizeof(*fold.recorded));
	read_batches(&fold);
	for (size_t i = 0; i < selection->build_count; i++) {
		const struct build *build = &selection->builds[i];
		size_t first = fold.symbols.count;

		if (build->elf)
			add_elf_symbols(&fold, build);
		for (size_t j = 0; j < fold.recorded[i].count; j++)
			*append(fold.symbols.list, fold.symbols.count) = fold.recorded[i].list[j];
		free(fold.recorded[i].list);
		if (build->module)
			modules_place(build, &fold.symbols, first, &graph->placements);
	}
	if (graph->outside)
		findings_add(findings, FINDING_NOTE,
			     "samples outside the ELF file's code, which are left out: %" PRIu64,
			     graph->outside);
	if (fold.mention_count)
		resolve(&fold);
	if (graph->function_count && !names_fit(graph, allowed_names(selection->bytes))) {
		findings_add(
			findings, FINDING_PARTIAL,
			"calls and samples are left out: their names are past the limit for a capture of this size; choose with --image");
		calls_free(graph);
	}
	free(fold.mentions);
	free(fold.recorded);
	pool_free(&fold.names);
	free(fold.symbols.list);
}

void calls_free(struct call_graph *graph)
{
	for (size_t i = 0; i < graph->function_count; i++)
		free(graph->functions[i].name);
	free(graph->functions);
	free(graph->arcs);
	free(graph->samples);
	free(graph->placements.list);
	*graph = (struct call_graph){ 0 };
}

void calls_suggest_elf(const struct call_graph *graph, struct findings *findings)
{
	const struct build *last = NULL;

	for (size_t i = 0; i < graph->function_count; i++) {
		const struct build *build = graph->functions[i].start.build;

		if (!build || build == last || build->elf || build->module ||
		    graph->functions[i].named)
			continue;
		findings_add(
			findings, FINDING_NOTE,
			build->flags & PROFBUF_IMAGE_ELF_ADDRESSES ?
				"%s: its calls and samples have only addresses; --elf with its ELF file would name them" :
				"%s: some of its code has no symbols; --elf with the .ko from before strip would name it",
			build->name);
		last = build;
	}
}
