// SPDX-License-Identifier: GPL-2.0
/*
 * Adds up the arcs, samples and stacks of a selection into one call graph. They are read with
 * bare addresses, batch by batch, and given to functions once all the symbols are known.
 */
#include "lib/profile/graph_builder.h"

/* A stack repeats the names of its callers, and real ones have some tens of them. */
#define STACK_NAME_SHARE 16

void figures_add(struct figures *sum, const struct figures *part)
{
	sum->calls = add_saturating(sum->calls, part->calls);
	sum->samples = add_saturating(sum->samples, part->samples);
	sum->self = add_saturating(sum->self, part->self);
	sum->total = add_saturating(sum->total, part->total);
	sum->timed |= part->timed;
}

void diag_stopped_clock(const char *thing)
{
	diag_error(
		"the target's clock did not advance, so no %s has a time; start that clock, or give profbuf one that runs",
		thing);
}

/* A clock that runs gives the hooks a cost, even if no timed call has ended yet. */
static void check_clock(const struct call_graph *graph)
{
	struct figures sum = {};

	for_each(arc, graph->arcs)
		figures_add(&sum, &arc->figures);
	if (sum.timed && !sum.total && !sum.self && graph->timing_cost <= 0)
		diag_stopped_clock("function");
}

/* Bit 0 of an Arm code address chooses Thumb, and is no part of the address. */
static struct location code_location(const struct build *build, uint32_t section, uint64_t offset)
{
	if (build->target.machine == EM_ARM)
		offset &= ~(uint64_t)1;
	return (struct location){ build, section, offset };
}

struct location location_read(struct cursor *cursor, const struct build *build)
{
	uint64_t section = cursor_uint(cursor);

	cursor_require(cursor, section <= PROFBUF_SECTION_INIT);
	return code_location(build, section, cursor_uint(cursor));
}

/* Whether the build's ELF file has no code there, as for code in ROM or in a shared library. */
static bool is_outside(struct location location)
{
	return location.build->elf && !elf_file_is_code(location.build->elf, location.offset);
}

/* The address is moved @back bytes. */
static struct location read_anywhere(struct cursor *cursor, const struct selection *selection,
				     uint64_t recording, unsigned int back)
{
	struct key key = { .recording = recording, .image = cursor_uint32(cursor) };
	const struct build *build = key.image ? selection_build(selection, &key) : NULL;
	struct location nowhere = { .section = PROFBUF_CALLER_UNKNOWN };

	if (build) {
		struct location location = location_read(cursor, build);

		location.offset = sub_saturating(location.offset, back);
		return is_outside(location) ? nowhere : location;
	}
	if (cursor_uint(cursor) == PROFBUF_CALLER_INTERRUPT && !key.image)
		nowhere.section = PROFBUF_CALLER_INTERRUPT;
	cursor_uint(cursor);
	return nowhere;
}

struct location location_read_anywhere(struct cursor *cursor, const struct selection *selection,
				       uint64_t recording)
{
	return read_anywhere(cursor, selection, recording, 0);
}

size_t graph_refer(struct graph_builder *builder, struct location location, bool entry)
{
	*append(builder->references) = (struct reference){ location, entry };
	return builder->references.count - 1;
}

void symbols_read(struct symbols *symbols, const struct build *build, struct cursor *cursor)
{
	while (cursor->left) {
		struct symbol *symbol = append(*symbols);

		*symbol = (struct symbol){ .start = location_read(cursor, build) };
		symbol->size = cursor_uint(cursor);
		symbol->name = cursor_string(cursor);
	}
}

static void read_arcs(struct graph_builder *builder, const struct build *build,
		      struct cursor *cursor, const struct key *key)
{
	bool timed = key->type == PROFBUF_RECORD_TIMES;
	struct clock clock = timed ? clock_parse(cursor) : (struct clock){};

	builder->graph->timing_cost = MAX(builder->graph->timing_cost, clock.cost);
	while (cursor->left) {
		/* A function that ends in a call returns to the first byte of the next. */
		struct location caller =
			read_anywhere(cursor, builder->selection, key->recording, 1);
		struct location callee = location_read(cursor, build);
		struct arc arc = { .site = caller.offset, .figures.calls = cursor_uint(cursor) };

		if (timed) {
			arc.figures.timed = true;
			arc.figures.self = clock_nanoseconds(&clock, cursor_uint(cursor));
			arc.figures.total = clock_nanoseconds(&clock, cursor_uint(cursor));
		}
		if (!arc.figures.calls && !arc.figures.self && !arc.figures.total)
			continue;
		if (arc.figures.self || arc.figures.total)
			set_add(&builder->timed, span_of_value(key->recording));
		arc.caller = graph_refer(builder, caller, false);
		arc.callee = graph_refer(builder, callee, true);
		*append(builder->graph->arcs) = arc;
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
	return add_saturating(count / from * to, rest / from);
}

static void read_samples(struct graph_builder *builder, const struct build *build,
			 struct cursor *cursor)
{
	struct call_graph *graph = builder->graph;
	uint32_t declared = cursor_uint32(cursor);
	uint32_t measured = sample_rate_measured(builder->rates, build, declared);
	uint32_t rate = measured ?: declared;
	uint64_t carry = rate / 2;

	graph->rate_unchecked |= is_firmware(build) && !measured && cursor->left;
	while (cursor->left && cursor_require(cursor, rate)) {
		struct location at = location_read(cursor, build);
		uint64_t count = rescale(cursor_uint(cursor), rate, graph->rate, &carry);

		if (is_outside(at))
			graph->outside = add_saturating(graph->outside, count);
		else if (count)
			*append(graph->samples) = (struct sample){ graph_refer(builder, at, false),
								   at.offset, count };
	}
}

static void read_record(struct graph_builder *builder, const struct build *build,
			const struct record *record)
{
	struct symbols *symbols = &builder->recorded[build - builder->selection->builds.items];
	size_t symbol_count = symbols->count, reference_count = builder->references.count;
	struct cursor cursor = cursor_of(record->payload);
	const struct call_graph before = *builder->graph;
	uint32_t type = record->key.type;
	bool whole = build->profiled && !filter_has_actors(&builder->selection->filter);
	const char *what = "calls";

	if (type == PROFBUF_RECORD_SYMBOLS) {
		what = "function names";
		symbols_read(symbols, build, &cursor);
	} else if ((type == PROFBUF_RECORD_ARCS || type == PROFBUF_RECORD_TIMES) && whole) {
		read_arcs(builder, build, &cursor, &record->key);
	} else if (type == PROFBUF_RECORD_SAMPLES && whole) {
		what = "samples";
		read_samples(builder, build, &cursor);
	} else if (type == PROFBUF_RECORD_STACKS) {
		what = "stacks";
		stacks_read(builder, &cursor, record->key.recording);
	} else if (type == PROFBUF_RECORD_LATENCY && build->profiled) {
		what = "latency";
		latency_read(builder, build, &cursor, record->key.recording);
	}
	if (!cursor.bad)
		return;

	symbols->count = symbol_count;
	builder->references.count = reference_count;
	builder->graph->arcs.count = before.arcs.count;
	builder->graph->samples.count = before.samples.count;
	builder->graph->outside = before.outside;
	builder->graph->partial = true;
	diag_error(
		"%s: a malformed record of %s is left out; use one profbuf release on target and host",
		build->name, what);
}

static void note_rates(struct sample_rates rates, const struct build *build, uint32_t *min,
		       uint32_t *max)
{
	for_each_value(record, build->records) {
		struct cursor cursor = cursor_of(record->payload);
		uint32_t rate = cursor_uint32(&cursor);

		if (record->key.type != PROFBUF_RECORD_SAMPLES || !rate || !cursor.left)
			continue;
		rate = sample_rate_measured(rates, build, rate) ?: rate;
		*min = MIN(*min, rate);
		*max = MAX(*max, rate);
	}
}

/* The highest rate, so that no sample is rounded away. */
static uint32_t choose_rate(const struct selection *selection, struct sample_rates rates)
{
	uint32_t min = UINT32_MAX, max = 0;

	for_each_batch(batch, selection)
		for_each(build, selection->builds)
			if (build->profiled)
				note_rates(rates, build, &min, &max);
	if (min < max)
		diag_warning(
			"sample rates differ (%u to %u Hz), so samples are combined by time; see one alone with --recording",
			min, max);
	return max;
}

static int arc_compare(const void *left, const void *right)
{
	const struct arc *a = left, *b = right;

	if (a->caller != b->caller)
		return cmp_int(a->caller, b->caller);
	if (a->site != b->site)
		return cmp_int(a->site, b->site);
	return cmp_int(a->callee, b->callee) ?: cmp_int(a->figures.timed, b->figures.timed);
}

static int sample_compare(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	return cmp_int(a->function, b->function) ?: cmp_int(a->offset, b->offset);
}

static void add_arc(void *kept, void *other)
{
	figures_add(&((struct arc *)kept)->figures, &((struct arc *)other)->figures);
}

static void add_sample(void *kept, void *other)
{
	struct sample *sum = kept, *sample = other;

	sum->count = add_saturating(sum->count, sample->count);
}

/* Replaces each index of a reference with that reference's own, and adds up what is then equal. */
static void renumber(struct call_graph *graph, const struct reference *references)
{
	if (!references)
		return;
	for_each(arc, graph->arcs) {
		arc->caller = references[arc->caller].index;
		arc->callee = references[arc->callee].index;
	}
	for_each(sample, graph->samples)
		sample->function = references[sample->function].index;
	for_each(frame, graph->frames)
		frame->function = references[frame->function].index;
	for_each(latency, graph->latencies)
		latency->function = references[latency->function].index;
	latencies_merge(graph);
	array_merge(graph->arcs, arc_compare, add_arc);
	array_merge(graph->samples, sample_compare, add_sample);
}

/* Drops repeats, and leaves nothing that points into the batch. */
static void end_batch(struct graph_builder *builder)
{
	AUTO_FREE struct references old = builder->references;

	builder->references = references_distinct(old);
	renumber(builder->graph, old.items);
	for (size_t i = 0; i < builder->selection->builds.count; i++)
		symbols_merge(&builder->recorded[i], &builder->names);
}

/* ftrace or -pg may see the calls of a timed function too. */
static void drop_doubled_arcs(struct call_graph *graph)
{
	AUTO_FREE bool *timed = xcalloc(graph->functions.count, sizeof(*timed));
	size_t kept = 0;

	for_each(arc, graph->arcs)
		timed[arc->callee] |= arc->figures.timed;
	for_each(arc, graph->arcs)
		if (arc->figures.timed == timed[arc->callee])
			graph->arcs.items[kept++] = *arc;
	graph->arcs.count = kept;
}

/* Adds a build's symbols from its ELF file and from the capture, and frees the latter. */
static void add_symbols(struct graph_builder *builder, struct symbols *symbols,
			const struct build *build)
{
	AUTO_FREE struct symbols recorded =
		builder->recorded[build - builder->selection->builds.items];

	if (build->elf)
		for_each(function, build->elf->functions)
			*append(*symbols) = (struct symbol){
				.start = code_location(build, PROFBUF_SECTION_TEXT,
						       function->address),
				.size = function->size,
				.name = span_of(function->name),
				.from_file = true,
			};
	for_each(symbol, recorded)
		*append(*symbols) = *symbol;
	if (build->module)
		module_place(build, recorded, symbols, &builder->graph->placements);
}

/* SAMPLES records do not say who was running, so for a choice of actors the stacks stand in. */
static void take_samples_from_stacks(struct graph_builder *builder)
{
	struct call_graph *graph = builder->graph;

	for_each(frame, graph->frames) {
		uint64_t count = frame->costs.count[PROFBUF_MEASURE_SAMPLED];

		if (count &&
		    is_profiled_code(builder->references.items[frame->function].location.build))
			*append(graph->samples) =
				(struct sample){ frame->function, frame->offset, count };
	}
}

static void resolve(struct graph_builder *builder)
{
	struct call_graph *graph = builder->graph;
	AUTO_FREE struct symbols symbols = {};
	size_t last = 0;

	for_each(build, builder->selection->builds)
		add_symbols(builder, &symbols, build);
	graph->functions = functions_find(symbols, builder->references);
	renumber(graph, builder->references.items);
	drop_doubled_arcs(graph);

	/* The graph's machine is that of the last build that has a callee, a sample or a frame. */
	for_each(arc, graph->arcs)
		last = MAX(last, arc->callee);
	for_each(sample, graph->samples)
		last = MAX(last, sample->function);
	for_each(frame, graph->frames)
		last = MAX(last, frame->function);
	for_each(latency, graph->latencies)
		last = MAX(last, latency->function);
	if (graph->functions.count && graph->functions.items[last].start.build)
		graph->target = graph->functions.items[last].start.build->target;
}

static size_t name_size(const struct call_graph *graph, size_t index)
{
	const struct function *function = &graph->functions.items[index];

	return MAX(strlen(function->name), strlen(demangled(function->name))) +
	       strlen(function_image(function) ?: "");
}

static bool names_fit(const struct call_graph *graph, uint64_t allowed)
{
	uint64_t size = 0;

	for_each(arc, graph->arcs)
		if (size <= allowed)
			size += name_size(graph, arc->caller) + name_size(graph, arc->callee);
	for_each(sample, graph->samples)
		if (size <= allowed)
			size += name_size(graph, sample->function);
	for_each(frame, graph->frames)
		if (size <= allowed && frame_has_costs(frame))
			for_each_caller(caller, graph, frame)
				size += name_size(graph, caller->function) / STACK_NAME_SHARE + 1;
	for_each(latency, graph->latencies)
		if (size <= allowed)
			size += name_size(graph, latency->function);
	return size <= allowed;
}

void call_graph_init(struct call_graph *graph, const struct selection *selection)
{
	AUTO_FREE struct symbols *recorded = xcalloc(selection->builds.count, sizeof(*recorded));
	struct graph_builder builder = { graph, selection, recorded };

	sample_rates_read(&builder);
	*graph = (struct call_graph){ .rate = choose_rate(selection, builder.rates) };
	for_each_batch(batch, selection) {
		for_each(build, selection->builds)
			for_each_value(record, build->records)
				read_record(&builder, build, record);
		if (batch.spooled)
			end_batch(&builder);
	}
	if (graph->outside)
		diag_note("samples outside the ELF file's code, which are left out: %" PRIu64,
			  graph->outside);
	graph->rate = graph->rate ?: builder.stack_rate;
	if (filter_has_actors(&selection->filter))
		take_samples_from_stacks(&builder);
	actors_check_choice(&builder);
	check_clock(graph);
	latencies_judge_cost(&builder);
	resolve(&builder);
	if (!names_fit(graph, allowed_names(selection->bytes))) {
		diag_error(
			"calls and samples are left out: their names are past the limit for a capture of this size; choose with --image");
		call_graph_free(graph);
		graph->partial = true;
	}
	free(builder.references.items);
	free(builder.rates.items);
	set_free(&builder.names);
	set_free(&builder.frames);
	set_free(&builder.actors);
	set_free(&builder.matched_tasks);
	set_free(&builder.timed);
	set_free(&builder.subtracted);
}

void call_graph_free(struct call_graph *graph)
{
	for_each(function, graph->functions) {
		free(function->name);
		free(function->callers.items);
		free(function->callees.items);
	}
	free(graph->functions.items);
	free(graph->arcs.items);
	free(graph->samples.items);
	for_each(actor, graph->actors)
		free(actor->name);
	for_each(latency, graph->latencies)
		free(latency->buckets.items);
	free(graph->latencies.items);
	free(graph->frames.items);
	free(graph->actors.items);
	free(graph->placements.items);
	*graph = (struct call_graph){};
}

void call_graph_suggest_elf(const struct call_graph *graph)
{
	for_each(function, graph->functions) {
		const struct build *build = function->start.build;

		if (!build || build->elf || build->module || function->named)
			continue;
		if (is_firmware(build))
			diag_note(
				"%s: its calls and samples have only addresses; --elf with its ELF file would name them",
				build->name);
		else
			diag_note(
				"%s: some of its code has no symbols; --elf with the .ko from before strip would name it",
				build->name);
	}
}
