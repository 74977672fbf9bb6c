// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a profile in pprof's format, which is a compressed protocol buffer. pprof.proto
 * has the part of that format which profbuf uses.
 */
#include <zlib.h>

#include "lib/analysis/tallies.h"
#include "lib/write/write.h"
#include "pprof.pb-c.h"

#define NANOSECONDS 1000000000ULL
#define MAPPING_ALIGN 0x100000ULL
#define GZIP_WINDOW (MAX_WBITS + 16)

/* Every file has them all, because pprof only combines files with equal types. */
static const char *const types[FIGURES][2] = {
	[FIGURE_CALLS] = { "calls", "count" },
	[FIGURE_SAMPLES] = { "samples", "count" },
	[FIGURE_CPU] = { "cpu", "nanoseconds" },
	[FIGURE_SELF] = { "self_time", "nanoseconds" },
	[FIGURE_TOTAL] = { "total_time", "nanoseconds" },
	[FIGURE_SCOPE_CALLS] = { "scope_calls", "count" },
	[FIGURE_SCOPE_TIME] = { "scope_time", "nanoseconds" },
	[FIGURE_BLOCKED] = { "blocked_time", "nanoseconds" },
	[FIGURE_RUNNABLE] = { "runnable_time", "nanoseconds" },
};

enum sample_label {
	LABEL_TASK,
	LABEL_CONTEXT,
	LABEL_INTERVAL,
	LABEL_HOST,
	LABEL_IMAGE,
	LABEL_BUILD,
	LABELS
};

static const char *const label_keys[LABELS] = { "task", "context", "interval",
						"host", "image",   "build" };

/* All that @message points to is from the heap, so that protobuf-c can free it. */
struct pprof {
	const struct profile *profile;
	const struct locator *locator;
	const struct call_graph *graph;
	const struct pprof_origin *origin;
	Pprof__Profile *message;
	struct set strings, functions, locations, samples;
	Pprof__Mapping **mappings; /* of each of the graph's functions; NULL if it has no image */
	struct set places;
	ARRAY(uint64_t) place_locations; /* for each of those */
};

static void *new_message(const ProtobufCMessageDescriptor *descriptor)
{
	void *message = xcalloc(1, descriptor->sizeof_message);

	protobuf_c_message_init(descriptor, message);
	return message;
}

/* Appends an item to a repeated field, and gives its address. */
#define repeat(parent, field)                                                                    \
	((parent)->field = grow((parent)->field, (parent)->n_##field, sizeof(*(parent)->field)), \
	 &(parent)->field[(parent)->n_##field++])

/* Likewise appends a new message, and gives that. */
#define add(parent, field, kind) \
	(*repeat(parent, field) = new_message(&pprof__##kind##__descriptor))

static int64_t clamp(uint64_t value)
{
	return (int64_t)MIN(value, INT64_MAX);
}

static int64_t string(struct pprof *writer, const char *text)
{
	Pprof__Profile *message = writer->message;
	size_t number = set_intern(&writer->strings, span_of(text ?: ""))->index;

	if (number == message->n_strings)
		*repeat(message, strings) = printable_utf8(text ?: "");
	return number;
}

static uint64_t function_id(struct pprof *writer, const struct source_line *line)
{
	const char *symbol = line->function ?: "";
	int64_t name = string(writer, symbol), file = string(writer, line->file);
	const uint64_t key[] = { name, file, line->first_line };
	uint64_t id = set_intern(&writer->functions, span_of_value(key))->index + 1;
	Pprof__Function *function;

	if (id <= writer->message->n_functions)
		return id;
	function = add(writer->message, functions, function);
	function->id = id;
	function->name = string(writer, demangled(symbol));
	/* pprof demangles a name that equals this one, and cuts <...> and (...) out of it. */
	function->system_name = starts_with(symbol, "_Z") ? name : 0;
	function->file = file;
	function->first_line = clamp(line->first_line);
	return id;
}

/*
 * A server drops the addresses, and limits the samples of a profile. So for a server, the
 * instructions of one line share a location.
 */
static uint64_t add_location(struct pprof *writer, Pprof__Mapping *mapping, uint64_t offset,
			     const struct inline_stack *stack)
{
	AUTO_FREE struct buffer key = {};
	Pprof__Location *location;
	uint64_t id;

	buffer_uint(&key, mapping ? mapping->id : 0);
	buffer_uint(&key, writer->origin->host ? 0 : offset);
	for_each(source, *stack) {
		buffer_uint(&key, function_id(writer, source));
		buffer_uint(&key, source->line);
	}
	id = set_intern(&writer->locations, buffer_span(&key))->index + 1;
	if (id <= writer->message->n_locations)
		return id;

	location = add(writer->message, locations, location);
	location->id = id;
	for_each(source, *stack) {
		Pprof__Line *line = add(location, lines, line);

		line->function = function_id(writer, source);
		line->line = clamp(source->line);
	}
	if (mapping) {
		location->mapping = mapping->id;
		location->address = mapping->start + offset;
		if (stack->items->file)
			mapping->has_files = mapping->has_lines = mapping->has_inlined = true;
	}
	return id;
}

static uint64_t locate(struct pprof *writer, const struct place *place)
{
	const struct function *function = &writer->graph->functions.items[place->function];
	const uint64_t key[] = { place->function, place->offset, place->whole };
	size_t index = set_intern(&writer->places, span_of_value(key))->index;

	if (index == writer->place_locations.count) {
		CLEANUP(inline_stack_free)
		struct inline_stack stack = place_lines(writer->locator, function, place);
		AUTO_FREE char *symbol = xstrndup(function->name, strcspn(function->name, "@"));
		uint64_t id;

		/* A server joins profiles by name, which must not depend on the other functions. */
		if (writer->origin->host)
			array_last(stack)->function = symbol;
		id = add_location(writer, writer->mappings[place->function], place->offset, &stack);
		*append(writer->place_locations) = id;
	}
	return writer->place_locations.items[index];
}

static uint64_t locate_scope(struct pprof *writer, const struct scope *scope)
{
	struct source_line line = { scope->name, scope->file, scope->line, scope->line };

	return add_location(writer, NULL, 0, &(struct inline_stack){ &line, 1 });
}

/* The innermost of the user's images. A module comes before the kernel that it calls. */
static const struct build *owner_of(const struct pprof *writer, struct places places)
{
	const struct build *kernel = NULL;

	for_each(place, places) {
		const struct build *build =
			writer->graph->functions.items[place->function].start.build;

		if (is_profiled_code(build) && !streq(build->name, "vmlinux"))
			return build;
		if (is_profiled_code(build))
			kernel = build;
	}
	return kernel;
}

/* A label that does not apply is the empty text, which is 0. */
static void find_labels(struct pprof *writer, const struct tally *tally, struct places places,
			int64_t labels[LABELS])
{
	const struct actor *actor = tally_actor(writer->profile, tally);
	const struct build *build = tally->kind == TALLY_SCOPE ?
					    writer->profile->scopes.items[tally->index].build :
					    owner_of(writer, places);

	if (actor && actor->context == PROFBUF_CONTEXT_TASK)
		labels[LABEL_TASK] = string(writer, actor->name);
	if (actor)
		labels[LABEL_CONTEXT] = string(writer, context_names[actor->context]);
	labels[LABEL_INTERVAL] = string(writer, tally->interval);
	labels[LABEL_HOST] = string(writer, writer->origin->host);
	if (writer->origin->host && build) {
		labels[LABEL_IMAGE] = string(writer, build->name);
		labels[LABEL_BUILD] = string(writer, build->id);
	}
}

/* Tallies that have the same locations and labels share a sample. */
static Pprof__Sample *find_sample(struct pprof *writer, const struct tally *tally)
{
	AUTO_FREE struct places places = tally_places(writer->profile, tally);
	AUTO_FREE ARRAY(uint64_t) locations = {};
	AUTO_FREE struct buffer key = {};
	int64_t labels[LABELS] = {};
	Pprof__Sample *sample;
	size_t index;

	for_each(place, places)
		*append(locations) = locate(writer, place);
	if (tally->kind == TALLY_SCOPE)
		*append(locations) =
			locate_scope(writer, &writer->profile->scopes.items[tally->index]);
	find_labels(writer, tally, places, labels);
	for (enum sample_label label = 0; label < LABELS; label++)
		buffer_uint(&key, labels[label]);
	for_each_value(location, locations)
		buffer_uint(&key, location);
	index = set_intern(&writer->samples, buffer_span(&key))->index;
	if (index < writer->message->n_samples)
		return writer->message->samples[index];

	sample = add(writer->message, samples, sample);
	sample->n_locations = locations.count;
	sample->locations = xmemdup(locations.items, locations.count * item_size(locations));
	sample->n_values = FIGURES;
	sample->values = xcalloc(FIGURES, sizeof(*sample->values));
	for (enum sample_label label = 0; label < LABELS; label++) {
		Pprof__Label *pair;

		if (!labels[label])
			continue;
		pair = add(sample, labels, label);
		pair->key = string(writer, label_keys[label]);
		pair->value = labels[label];
	}
	return sample;
}

static void add_samples(struct pprof *writer, struct tallies tallies)
{
	for_each(tally, tallies) {
		int64_t *values;

		if (values_are_zero(tally->values))
			continue;
		values = find_sample(writer, tally)->values;
		for (enum figure figure = 0; figure < FIGURES; figure++)
			values[figure] =
				clamp(add_saturating(values[figure], tally->values[figure]));
	}
}

/* Mappings follow each other with a gap, from 0, so that firmware keeps its addresses. */
static Pprof__Mapping *add_mapping(struct pprof *writer, const struct build *build)
{
	Pprof__Profile *message = writer->message;
	uint64_t end = message->n_mappings ? message->mappings[message->n_mappings - 1]->limit : 0;
	Pprof__Mapping *mapping = add(message, mappings, mapping);

	mapping->id = message->n_mappings;
	mapping->start = end ? (end / MAPPING_ALIGN + 1) * MAPPING_ALIGN : 0;
	mapping->file = string(writer, build->name);
	mapping->build_id = string(writer, build->id);
	mapping->has_functions = true;
	return mapping;
}

static void add_mappings(struct pprof *writer)
{
	const struct location *last = NULL;
	Pprof__Mapping *mapping = NULL;

	for (size_t i = 0; i < writer->graph->functions.count; i++) {
		const struct function *function = &writer->graph->functions.items[i];
		const struct location *start = &function->start;

		if (!start->build)
			continue;
		if (!last || last->build != start->build || last->section != start->section)
			mapping = add_mapping(writer, start->build);
		mapping->limit = mapping->start + start->offset + function->size;
		writer->mappings[i] = mapping;
		last = start;
	}
}

static void set_type(struct pprof *writer, Pprof__Type *message, enum figure figure)
{
	message->name = string(writer, types[figure][0]);
	message->unit = string(writer, types[figure][1]);
}

static enum figure best_type(const struct profile *profile, const uint64_t sums[FIGURES])
{
	static const enum figure order[] = { FIGURE_SELF, FIGURE_CPU, FIGURE_BLOCKED,
					     FIGURE_RUNNABLE, FIGURE_CALLS };

	if (profile->sum.timed)
		return FIGURE_SELF;
	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		if (sums[order[i]])
			return order[i];
	return FIGURE_SCOPE_TIME;
}

static void describe(struct pprof *writer, struct tallies tallies)
{
	const struct profile *profile = writer->profile;
	struct time_span span = writer->origin->span;
	Pprof__Profile *message = writer->message;
	uint64_t sums[FIGURES] = {};

	for_each(tally, tallies)
		values_add(sums, tally->values);
	for (enum figure figure = 0; figure < FIGURES; figure++)
		set_type(writer, add(message, types, type), figure);
	message->default_type = message->types[best_type(profile, sums)]->name;
	message->period_type = new_message(&pprof__type__descriptor);
	set_type(writer, message->period_type, FIGURE_CPU);
	message->period = clamp(profile_sampled_time(profile, 1) ?: 1);

	if (!span.start)
		span = selection_time_span(profile->selection);
	/* A server files a profile under its time, and would drop one from 1970. */
	message->start = clamp(span.start ?: time(NULL) * NANOSECONDS);
	message->duration = clamp(span.duration ?: sums[FIGURE_CPU] ?: sums[FIGURE_SELF]);

	for_each(diagnostic, diagnostics.list)
		if (diagnostic->severity > DIAG_NOTE)
			*repeat(message, comments) = string(writer, diagnostic->text);
}

static void write_gzip(const Pprof__Profile *message, FILE *out)
{
	size_t size = pprof__profile__get_packed_size(message);
	z_stream stream = { .avail_in = size };
	AUTO_FREE uint8_t *packed = NULL;
	uint8_t block[16384];

	if (size > INT32_MAX)
		die("the profile is over pprof's limit of 2 GiB; choose less with --image");
	packed = xcalloc(size, 1);
	pprof__profile__pack(message, packed);
	stream.next_in = packed;
	if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		die("cannot compress the profile: out of memory");
	for (int status = Z_OK; status == Z_OK;) {
		stream.next_out = block;
		stream.avail_out = sizeof(block);
		status = deflate(&stream, Z_FINISH);
		fwrite(block, 1, sizeof(block) - stream.avail_out, out);
	}
	deflateEnd(&stream);
}

void pprof_write(const struct profile *profile, const struct locator *locator,
		 const struct pprof_origin *origin, FILE *out)
{
	const struct call_graph *graph = &profile->graph;
	AUTO_FREE struct tallies tallies = tallies_find(profile);
	CLEANUP(set_free) struct set labels = {};
	struct pprof writer = {
		.profile = profile,
		.locator = locator,
		.graph = graph,
		.origin = origin,
		.message = new_message(&pprof__profile__descriptor),
		.mappings = xcalloc(graph->functions.count, sizeof(*writer.mappings)),
	};

	tallies_split(&tallies, profile, &labels);
	string(&writer, "");
	describe(&writer, tallies);
	add_mappings(&writer);
	add_samples(&writer, tallies);
	write_gzip(writer.message, out);

	pprof__profile__free_unpacked(writer.message, NULL);
	set_free(&writer.strings);
	set_free(&writer.functions);
	set_free(&writer.locations);
	set_free(&writer.samples);
	set_free(&writer.places);
	free(writer.place_locations.items);
	free(writer.mappings);
}
