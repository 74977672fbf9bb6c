// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a profile in pprof's format, which is a compressed protocol buffer. pprof.proto
 * has the part of that format which profbuf uses.
 */
#include <zlib.h>

#include "lib/write/write.h"
#include "pprof.pb-c.h"

#define NANOSECONDS 1000000000ULL
#define MAPPING_ALIGN 0x100000ULL
#define GZIP_WINDOW (MAX_WBITS + 16)

/* Every file has them all, because pprof only combines files with equal types. */
enum type {
	CALLS,
	SAMPLES,
	CPU,
	SELF_TIME,
	TOTAL_TIME,
	SCOPE_CALLS,
	SCOPE_TIME,
	TYPES
};

static const char *const types[TYPES][2] = {
	[CALLS] = { "calls", "count" },
	[SAMPLES] = { "samples", "count" },
	[CPU] = { "cpu", "nanoseconds" },
	[SELF_TIME] = { "self_time", "nanoseconds" },
	[TOTAL_TIME] = { "total_time", "nanoseconds" },
	[SCOPE_CALLS] = { "scope_calls", "count" },
	[SCOPE_TIME] = { "scope_time", "nanoseconds" },
};

/* All that @message points to is from the heap, so that protobuf-c can free it. */
struct pprof {
	const struct profile *profile;
	const struct locator *locator;
	const struct call_graph *graph;
	Pprof__Profile *message;
	struct set strings, functions;
	Pprof__Mapping **mappings; /* of each of the graph's functions; NULL if it has no image */
	uint64_t *heads; /* likewise, the location of its start */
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

static uint64_t add_location(struct pprof *writer, Pprof__Mapping *mapping, uint64_t offset,
			     const struct inline_stack *stack)
{
	Pprof__Location *location = add(writer->message, locations, location);

	location->id = writer->message->n_locations;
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
	return location->id;
}

static uint64_t locate(struct pprof *writer, size_t index, uint64_t offset)
{
	const struct function *function = &writer->graph->functions.items[index];
	CLEANUP(inline_stack_free)
	struct inline_stack stack = locator_find(writer->locator, function, offset);

	return add_location(writer, writer->mappings[index], offset, &stack);
}

/* @caller is 0 for none. */
static void add_sample(struct pprof *writer, uint64_t location, uint64_t caller,
		       const uint64_t values[TYPES])
{
	Pprof__Sample *sample = add(writer->message, samples, sample);

	*repeat(sample, locations) = location;
	if (caller)
		*repeat(sample, locations) = caller;
	for (size_t i = 0; i < TYPES; i++)
		*repeat(sample, values) = clamp(values[i]);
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

static void add_functions(struct pprof *writer)
{
	const struct location *last = NULL;
	Pprof__Mapping *mapping = NULL;

	for (size_t i = 0; i < writer->graph->functions.count; i++) {
		const struct function *function = &writer->graph->functions.items[i];
		const struct location *start = &function->start;
		struct inline_stack head = locator_definition(writer->locator, function);

		if (start->build) {
			if (!last || last->build != start->build || last->section != start->section)
				mapping = add_mapping(writer, start->build);
			mapping->limit = mapping->start + start->offset + function->size;
			writer->mappings[i] = mapping;
			last = start;
		}
		writer->heads[i] = add_location(writer, writer->mappings[i], start->offset, &head);
		inline_stack_free(&head);
		/* With no caller, whose own total already holds this one. */
		if (function->figures.total)
			add_sample(writer, writer->heads[i], 0,
				   (uint64_t[TYPES]){ [TOTAL_TIME] = function->figures.total });
	}
}

static void add_arcs(struct pprof *writer)
{
	uint64_t site = 0;

	for_each(arc, writer->graph->arcs) {
		if (!site || arc[-1].caller != arc->caller || arc[-1].site != arc->site)
			site = locate(writer, arc->caller, arc->site);
		add_sample(writer, writer->heads[arc->callee], site,
			   (uint64_t[TYPES]){
				   [CALLS] = arc->figures.calls, [SELF_TIME] = arc->figures.self });
	}
}

static void add_samples(struct pprof *writer)
{
	const struct profile *profile = writer->profile;
	uint64_t count = 0, time = 0; /* of the function so far, so that it is rounded once */

	for_each(sample, writer->graph->samples) {
		uint64_t values[TYPES] = { [SAMPLES] = sample->count };

		if (count && sample[-1].function != sample->function)
			count = time = 0;
		count += sample->count;
		values[CPU] = profile_sampled_time(profile, count) - time;
		time += values[CPU];
		add_sample(writer, locate(writer, sample->function, sample->offset), 0, values);
	}
}

static void add_scopes(struct pprof *writer)
{
	for_each(scope, writer->profile->scopes) {
		struct source_line line = { scope->name, scope->file, scope->line, scope->line };

		add_sample(writer,
			   add_location(writer, NULL, 0, &(struct inline_stack){ &line, 1 }), 0,
			   (uint64_t[TYPES]){
				   [SCOPE_CALLS] = scope->calls, [SCOPE_TIME] = scope->total });
	}
}

static void set_type(struct pprof *writer, Pprof__Type *message, enum type type)
{
	message->name = string(writer, types[type][0]);
	message->unit = string(writer, types[type][1]);
}

static enum type best_type(const struct profile *profile)
{
	if (profile->sum.timed)
		return SELF_TIME;
	if (profile->sum.samples)
		return CPU;
	return profile->sum.calls ? CALLS : SCOPE_TIME;
}

static void describe(struct pprof *writer)
{
	const struct profile *profile = writer->profile;
	uint64_t sampled = profile_sampled_time(profile, profile->sum.samples);
	struct time_span span = selection_time_span(profile->selection);
	Pprof__Profile *message = writer->message;

	for (enum type type = 0; type < TYPES; type++)
		set_type(writer, add(message, types, type), type);
	message->default_type = message->types[best_type(profile)]->name;
	message->period_type = new_message(&pprof__type__descriptor);
	set_type(writer, message->period_type, CPU);
	message->period = clamp(profile_sampled_time(profile, 1) ?: 1);

	/* A server files a profile under its time, and would drop one from 1970. */
	message->start = clamp(span.start ?: time(NULL) * NANOSECONDS);
	message->duration = clamp(span.duration ?: sampled ?: profile->sum.self);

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

void pprof_write(const struct profile *profile, const struct locator *locator, FILE *out)
{
	const struct call_graph *graph = &profile->graph;
	struct pprof writer = {
		.profile = profile,
		.locator = locator,
		.graph = graph,
		.message = new_message(&pprof__profile__descriptor),
		.mappings = xcalloc(graph->functions.count, sizeof(*writer.mappings)),
		.heads = xcalloc(graph->functions.count, sizeof(*writer.heads)),
	};

	string(&writer, "");
	describe(&writer);
	add_functions(&writer);
	add_arcs(&writer);
	add_samples(&writer);
	add_scopes(&writer);
	write_gzip(writer.message, out);

	pprof__profile__free_unpacked(writer.message, NULL);
	set_free(&writer.strings);
	set_free(&writer.functions);
	free(writer.mappings);
	free(writer.heads);
}
