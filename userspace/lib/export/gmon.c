// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/base/limits.h"
#include "lib/export/gmon.h"
#include "lib/export/symfile.h"

#define GMON_VERSION 1
#define TAG_HISTOGRAM 0
#define TAG_ARC 1

/* gprof credits time in units of two bytes, so a bin is one of them. */
#define UNIT 2

/* Made-up addresses: a function needs no more than a bin of its own. */
#define SLOT UNIT
#define FIRST_SLOT 0x1000

/* Fewer empty bins than this are cheaper than another histogram's header. */
#define MAX_GAP 20

/* A count too large for its field takes repeated records, which gprof adds up. */
#define MAX_CALLS ((uint64_t)UINT32_MAX << 16)
#define MAX_SAMPLES INT32_MAX /* gprof sums a bin in an int */

/* gprof wants a rate even when there are no samples. */
#define IDLE_RATE 100

struct bin {
	uint64_t unit;
	uint64_t count;
};

struct writer {
	const struct call_graph *graph;
	struct buffer *out;
	unsigned int word;
	/* One for each function and a last that ends them. Each owns at least one unit. */
	struct symfile_entry *entries;
	size_t own_first, own_end; /* the functions that keep their own addresses */
	uint64_t repeats; /* left */
	bool capped;
};

static uint64_t clamp(uint64_t value, uint64_t low, uint64_t high)
{
	if (value < low)
		return low;
	return value > high ? high : value;
}

static bool has_elf_address(const struct function *function)
{
	const struct place *start = &function->start;

	return start->build && start->build->flags & PROFBUF_IMAGE_ELF_ADDRESSES &&
	       start->section == PROFBUF_SECTION_TEXT;
}

/*
 * Gives the functions of @first's image their own addresses, if those are below
 * @limit. One that would share a unit with the one before moves up to the next.
 */
static void keep_addresses(struct writer *writer, size_t first, uint64_t limit)
{
	const struct function *functions = writer->graph->functions;
	uint64_t free_from = 0;
	size_t i;

	for (i = first; i < writer->graph->function_count && has_elf_address(&functions[i]) &&
			functions[i].start.build == functions[first].start.build;
	     i++) {
		uint64_t start = clamp(functions[i].start.offset, free_from, limit);

		if (start == limit)
			return;
		free_from = start - start % UNIT + UNIT;
		writer->entries[i].start = start;
		writer->entries[i].end =
			clamp(start + clamp(functions[i].size, 0, limit - start), free_from, limit);
		if (i > first && writer->entries[i - 1].end > start)
			writer->entries[i - 1].end = start;
	}
	writer->own_first = first;
	writer->own_end = i;
}

static bool keeps_address(const struct writer *writer, size_t function)
{
	return function >= writer->own_first && function < writer->own_end;
}

/* Next to real addresses, the made-up ones go to the top, where no code is likely. */
static void lay_out(struct writer *writer, struct findings *findings)
{
	const struct function *functions = writer->graph->functions;
	size_t count = writer->graph->function_count, first = 0;
	uint64_t top = (writer->word == 8 ? UINT64_MAX : UINT32_MAX) - 0xff;
	uint64_t next = top - SLOT * ((uint64_t)count + 1);
	const struct build *named = NULL;

	while (first < count && !has_elf_address(&functions[first]))
		first++;
	keep_addresses(writer, first, next);
	if (writer->own_first == writer->own_end)
		next = FIRST_SLOT;

	for (size_t i = 0; i <= count; i++) {
		writer->entries[i].name = i < count ? functions[i].name : "<end>";
		if (keeps_address(writer, i))
			continue;
		writer->entries[i].start = next;
		next += SLOT;
		writer->entries[i].end = next;
		if (i == count || !has_elf_address(&functions[i]) ||
		    functions[i].start.build == named)
			continue;
		named = functions[i].start.build;
		findings_add(
			findings, FINDING_WARNING,
			"%s: gmon.out has no room for its own addresses, so read it only with symbols.elf",
			named->name);
	}
}

/* Where @offset in a function's image is in the output. */
static uint64_t address_of(const struct writer *writer, size_t function, uint64_t offset)
{
	const struct symfile_entry *entry = &writer->entries[function];

	return keeps_address(writer, function) ? clamp(offset, entry->start, entry->end - 1) :
						 entry->start;
}

/* A unit that two functions share is credited to the second. */
static uint64_t unit_of(const struct writer *writer, const struct sample *sample)
{
	uint64_t unit = address_of(writer, sample->function, sample->offset) / UNIT;
	size_t next = sample->function + 1;

	return unit - (keeps_address(writer, next) && writer->entries[next].start / UNIT == unit);
}

/* As much of @count as may be written, in records that hold @field each. */
static uint64_t allow(struct writer *writer, uint64_t count, uint64_t field, uint64_t max)
{
	uint64_t allowed = clamp(clamp(count, 0, max), 0, (writer->repeats + 1) * field);

	writer->repeats -= allowed ? (allowed - 1) / field : 0;
	writer->capped |= allowed < count;
	return allowed;
}

static void put_arc(struct writer *writer, uint64_t from, uint64_t to, uint32_t count)
{
	buffer_number(writer->out, TAG_ARC, 1);
	buffer_number(writer->out, from, writer->word);
	buffer_number(writer->out, to, writer->word);
	buffer_number(writer->out, count, 4);
}

static void put_arcs(struct writer *writer)
{
	for (size_t i = 0; i < writer->graph->arc_count; i++) {
		const struct arc *arc = &writer->graph->arcs[i];
		uint64_t left = allow(writer, arc->count, UINT32_MAX, MAX_CALLS);

		while (left) {
			uint32_t count = clamp(left, 0, UINT32_MAX);

			put_arc(writer, address_of(writer, arc->caller, arc->site),
				writer->entries[arc->callee].start, count);
			left -= count;
		}
	}
}

/* One histogram from the first bin to the last. Each count fits 16 bits. */
static void put_histogram(struct writer *writer, const struct bin *bins, size_t count)
{
	static const char dimension[15] = "seconds";
	uint64_t first = bins[0].unit, end = bins[count - 1].unit + 1;
	struct buffer *out = writer->out;

	buffer_number(out, TAG_HISTOGRAM, 1);
	buffer_number(out, first * UNIT, writer->word);
	buffer_number(out, end * UNIT, writer->word);
	buffer_number(out, end - first, 4);
	buffer_number(out, writer->graph->rate ? writer->graph->rate : IDLE_RATE, 4);
	buffer_add(out, dimension, sizeof(dimension));
	buffer_number(out, 's', 1);
	for (uint64_t unit = first; unit < end; unit++)
		buffer_number(out, bins->unit == unit ? bins++->count : 0, 2);
}

/* Repeats must cover equal ranges, so a large bin has histograms to itself. */
static void put_large_bin(struct writer *writer, struct bin bin)
{
	for (uint64_t left = allow(writer, bin.count, UINT16_MAX, MAX_SAMPLES); left;
	     left -= bin.count) {
		bin.count = clamp(left, 0, UINT16_MAX);
		put_histogram(writer, &bin, 1);
	}
}

/* A function's samples are in order, so those that share a bin are neighbours. */
static size_t fill_bins(const struct writer *writer, struct bin *bins)
{
	size_t count = 0;

	for (size_t i = 0; i < writer->graph->sample_count; i++) {
		const struct sample *sample = &writer->graph->samples[i];
		uint64_t unit = unit_of(writer, sample);

		if (!count || bins[count - 1].unit != unit)
			bins[count++].unit = unit;
		bins[count - 1].count += clamp(sample->count, 0, UINT32_MAX);
	}
	return count;
}

static bool same_histogram(const struct bin *bin, const struct bin *next)
{
	return next->unit > bin->unit && next->unit - bin->unit <= MAX_GAP &&
	       bin->count <= UINT16_MAX && next->count <= UINT16_MAX;
}

static void put_samples(struct writer *writer)
{
	struct bin *bins = xcalloc(writer->graph->sample_count, sizeof(*bins));
	size_t count = fill_bins(writer, bins);

	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1; end < count; end++)
			if (!same_histogram(&bins[end - 1], &bins[end]))
				break;
		if (bins[first].count > UINT16_MAX)
			put_large_bin(writer, bins[first]);
		else
			put_histogram(writer, &bins[first], end - first);
	}
	free(bins);
}

static void put_profile(struct writer *writer)
{
	static const char spare[12];
	uint64_t end = writer->entries[writer->graph->function_count].start;

	writer->out->big_endian = writer->graph->target.big_endian;
	buffer_add(writer->out, "gmon", 4);
	buffer_number(writer->out, GMON_VERSION, 4);
	buffer_add(writer->out, spare, sizeof(spare));

	/* gprof has no flat profile without a histogram, and no call graph without an arc. */
	put_histogram(writer, &(struct bin){ .unit = end / UNIT }, 1);
	put_arc(writer, end, end, 0);

	put_samples(writer);
	put_arcs(writer);
}

bool gmon_encode(const struct call_graph *graph, struct buffer *gmon, struct buffer *elf,
		 uint64_t *repeats, struct findings *findings)
{
	const struct target *target = &graph->target;
	struct writer writer = {
		.graph = graph,
		.out = gmon,
		.word = symfile_word(target),
		.repeats = MAX_GMON_REPEATS - *repeats,
	};
	const char *error;

	if (!target->word || target->word > 8 || target->machine > UINT16_MAX) {
		findings_add(
			findings, FINDING_PARTIAL,
			"no gmon.out: the target's machine or word size is missing or unknown; capture again");
		return false;
	}
	writer.entries = xcalloc(graph->function_count + 1, sizeof(*writer.entries));
	lay_out(&writer, findings);
	put_profile(&writer);
	*repeats = MAX_GMON_REPEATS - writer.repeats;
	error = symfile_encode(elf, target, writer.entries, graph->function_count + 1);
	free(writer.entries);

	if (error)
		findings_add(findings, FINDING_PARTIAL, "cannot make symbols.elf: %s", error);
	else if (writer.capped)
		findings_add(
			findings, FINDING_PARTIAL,
			"gmon.out shows too little: some counts are past its limits of about 2^48 calls an arc and 2^31 samples a function; select fewer recordings");
	return !error;
}
