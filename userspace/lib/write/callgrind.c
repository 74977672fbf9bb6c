// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a profile in Callgrind's format, for KCachegrind and callgrind_annotate.
 */
#include "lib/analysis/tallies.h"
#include "lib/write/write.h"

/* What Valgrind calls a file or an object that it does not know. */
#define UNKNOWN "???"

/* Readers sort by the first that a file has. */
static const struct event {
	enum figure figure;
	const char *name, *description;
} events[] = {
	{ FIGURE_SELF, "Time", "Measured time (ns)" },
	{ FIGURE_SAMPLES, "Samples", "Samples" },
	{ FIGURE_BLOCKED, "Blocked", "Time blocked (ns)" },
	{ FIGURE_RUNNABLE, "Runnable", "Time runnable (ns)" },
	{ FIGURE_CALLS, "Calls", "Calls" },
	{ FIGURE_SCOPE_TIME, "ScopeTime", "Time in scopes (ns)" },
	{ FIGURE_SCOPE_CALLS, "ScopeCalls", "Calls of scopes" },
};

/* A function's own cost at one place. */
struct own_cost {
	struct place place;
	uint64_t values[FIGURES];
};

NAMED_ARRAY(own_costs, struct own_cost);

struct callgrind {
	const struct profile *profile;
	const struct locator *locator;
	FILE *out;
	ARRAY(const struct event *) present;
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

static void put_costs(struct callgrind *writer, const uint64_t costs[FIGURES])
{
	for_each_value(event, writer->present)
		fprintf(writer->out, " %" PRIu64, costs[event->figure]);
	fputc('\n', writer->out);
}

static void put_row(struct callgrind *writer, uint64_t line, const uint64_t costs[FIGURES])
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

static void put_call(struct callgrind *writer, const struct call_cost *call)
{
	const struct function *callee = &writer->profile->graph.functions.items[call->callee];
	const struct source_line *head = writer->heads.items[call->callee].items;
	bool from_code = call->caller < writer->heads.count;

	put_name(writer, "cob", &writer->objects, function_image(callee));
	if (!from_code || !same_file(head, writer->heads.items[call->caller].items))
		put_name(writer, "cfi", &writer->files, head->file);
	put_name(writer, "cfn", &writer->functions, demangled(head->function));
	/* Readers take 0 for no call, though one that was not counted has its costs too. */
	fprintf(writer->out, "calls=%" PRIu64 " %" PRIu64 "\n", call->calls ?: 1, head->line);
	put_row(writer, from_code ? line_of(writer, call->caller, call->site) : 0, call->values);
}

/* Time and calls belong to the function as a whole, which comes before its instructions. */
static int by_place(const void *left, const void *right)
{
	const struct place *a = &((const struct own_cost *)left)->place;
	const struct place *b = &((const struct own_cost *)right)->place;

	if (a->function != b->function)
		return cmp_int(a->function, b->function);
	return cmp_int(b->whole, a->whole) ?: cmp_int(a->offset, b->offset);
}

static void add_own_cost(void *kept, void *other)
{
	values_add(((struct own_cost *)kept)->values, ((struct own_cost *)other)->values);
}

static struct own_costs find_own_costs(const struct profile *profile, struct tallies tallies)
{
	struct own_costs costs = {};

	for (size_t i = 0; i < profile->graph.functions.count; i++)
		*append(costs) = (struct own_cost){ { i, .whole = true } };
	for_each(tally, tallies) {
		AUTO_FREE struct places places = tally_places(profile, tally);
		struct own_cost cost = {}, *head;

		if (!places.count || !costs.items || tally->kind == TALLY_FUNCTION)
			continue;
		cost.place = *places.items;
		head = &costs.items[cost.place.function];
		for (enum figure figure = 0; figure < FIGURES; figure++) {
			bool whole = figure == FIGURE_SELF || figure == FIGURE_CALLS;
			uint64_t *sum = &(whole ? head : &cost)->values[figure];

			*sum = add_saturating(*sum, tally->values[figure]);
		}
		if (!values_are_zero(cost.values))
			*append(costs) = cost;
	}
	array_merge(costs, by_place, add_own_cost);
	return costs;
}

/* A caller that is no code: an actor, or the one that follows them. */
static void begin_root(struct callgrind *writer, size_t index)
{
	const struct call_graph *graph = &writer->profile->graph;
	const struct actor *actor =
		index < graph->actors.count ? &graph->actors.items[index] : NULL;
	AUTO_FREE char *name = NULL;

	if (actor && actor->context == PROFBUF_CONTEXT_TASK)
		name = xasprintf("<in task %s>", actor->name);
	else if (actor)
		name = xasprintf("<in %s>", context_names[actor->context]);
	begin_function(writer, NULL, NULL, name ?: NO_STACK_NAME);
}

static void put_functions(struct callgrind *writer, struct tallies tallies)
{
	AUTO_FREE struct call_costs calls = inclusive_costs(writer->profile, tallies);
	AUTO_FREE struct own_costs costs = find_own_costs(writer->profile, tallies);
	const struct functions *functions = &writer->profile->graph.functions;
	size_t call = 0, own = 0;

	for (size_t i = 0; i < functions->count; i++) {
		const struct source_line *head = writer->heads.items[i].items;

		begin_function(writer, function_image(&functions->items[i]), head->file,
			       demangled(head->function));
		for (; own < costs.count && costs.items[own].place.function == i; own++) {
			const struct place *place = &costs.items[own].place;

			put_row(writer,
				place->whole ? head->line : line_of(writer, i, place->offset),
				costs.items[own].values);
		}
		for (; call < calls.count && calls.items[call].caller == i; call++)
			put_call(writer, &calls.items[call]);
	}
	for (; call < calls.count; call++) {
		if (!call || calls.items[call - 1].caller != calls.items[call].caller)
			begin_root(writer, calls.items[call].caller - functions->count);
		put_call(writer, &calls.items[call]);
	}
}

static void put_header(struct callgrind *writer, const uint64_t sums[FIGURES])
{
	FILE *out = writer->out;

	fputs("# callgrind format\nversion: 1\ncreator: profbuf\ncmd:", out);
	for_each(build, writer->profile->selection->builds)
		if (build->profiled)
			put_words(writer, " ", build->name);
	if (sums[FIGURE_SAMPLES])
		fprintf(out, "\ndesc: Sample rate: %u Hz", writer->profile->graph.rate);
	for_each(diagnostic, diagnostics.list)
		if (diagnostic->severity > DIAG_NOTE)
			put_words(writer, "\ndesc: Warning: ", diagnostic->text);

	fputs("\npositions: line\n", out);
	for_each_value(event, writer->present)
		fprintf(out, "event: %s : %s\n", event->name, event->description);
	fputs("events:", out);
	for_each_value(event, writer->present)
		fprintf(out, " %s", event->name);
	fputc('\n', out);
}

static void choose_events(struct callgrind *writer, const uint64_t sums[FIGURES])
{
	const struct profile *profile = writer->profile;
	/* These stand even if they are 0. A file with no event at all would be refused. */
	const bool recorded[FIGURES] = {
		[FIGURE_SELF] = profile->sum.timed,
		[FIGURE_CALLS] = profile->graph.arcs.count || values_are_zero(sums),
		[FIGURE_SCOPE_TIME] = profile->scopes.count,
	};

	for (const struct event *event = events; event < events + ARRAY_SIZE(events); event++)
		if (sums[event->figure] || recorded[event->figure])
			*append(writer->present) = event;
}

void callgrind_write(const struct profile *profile, const struct locator *locator, FILE *out)
{
	struct callgrind writer = { .profile = profile, .locator = locator, .out = out };
	AUTO_FREE struct tallies tallies = tallies_find(profile);
	uint64_t sums[FIGURES] = {};

	for_each(tally, tallies)
		values_add(sums, tally->values);
	for_each(function, profile->graph.functions)
		*append(writer.heads) = locator_definition(locator, function);
	choose_events(&writer, sums);
	put_header(&writer, sums);
	put_functions(&writer, tallies);
	for_each(tally, tallies) {
		const struct scope *scope;

		if (tally->kind != TALLY_SCOPE)
			continue;
		scope = &profile->scopes.items[tally->index];
		begin_function(&writer, scope->build->name, scope->file, scope->name);
		put_row(&writer, scope->line, tally->values);
	}
	fputs("\ntotals:", out);
	put_costs(&writer, sums);

	for_each(head, writer.heads)
		inline_stack_free(head);
	free(writer.heads.items);
	free(writer.present.items);
	set_free(&writer.objects);
	set_free(&writer.files);
	set_free(&writer.functions);
}
