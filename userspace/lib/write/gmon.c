// SPDX-License-Identifier: GPL-2.0
/*
 * Writes gmon.out, and the symbols.elf that gprof needs beside it. They share one choice of
 * addresses: a firmware keeps its own, and every other function gets a made-up one.
 */
#include "lib/write/write.h"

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

struct gmon {
	const struct call_graph *graph;
	struct buffer *out;
	unsigned int word;
	/* One for each function and a last that ends them. Each owns at least one unit. */
	struct elf_symbol *symbols;
	size_t own_first, own_end; /* the functions that keep their own addresses */
	uint64_t repeats; /* left */
	bool capped;
};

static uint64_t clamp(uint64_t value, uint64_t low, uint64_t high)
{
	return value < low ? low : MIN(value, high);
}

static bool has_elf_address(const struct function *function)
{
	const struct location *start = &function->start;

	return start->build && is_firmware(start->build) && start->section == PROFBUF_SECTION_TEXT;
}

/*
 * Gives the functions of @first's image their own addresses, if those are below
 * @limit. One that would share a unit with the one before moves up to the next.
 */
static void keep_addresses(struct gmon *writer, size_t first, uint64_t limit)
{
	const struct function *functions = writer->graph->functions.items;
	struct elf_symbol *symbols = writer->symbols;
	uint64_t free_from = 0;
	size_t i;

	for (i = first; i < writer->graph->functions.count && has_elf_address(&functions[i]) &&
			functions[i].start.build == functions[first].start.build;
	     i++) {
		uint64_t start = clamp(functions[i].start.offset, free_from, limit), end;

		if (start == limit)
			return;
		free_from = start - start % UNIT + UNIT;
		end = clamp(start + MIN(functions[i].size, limit - start), free_from, limit);
		symbols[i] = (struct elf_symbol){ .address = start, .size = end - start };
		if (i > first)
			symbols[i - 1].size =
				MIN(symbols[i - 1].size, start - symbols[i - 1].address);
	}
	writer->own_first = first;
	writer->own_end = i;
}

static bool keeps_address(const struct gmon *writer, size_t function)
{
	return function >= writer->own_first && function < writer->own_end;
}

/* Next to real addresses, the made-up ones go to the top, where no code is likely. */
static void lay_out(struct gmon *writer)
{
	const struct function *functions = writer->graph->functions.items;
	size_t count = writer->graph->functions.count, first = 0;
	uint64_t top = (writer->word == 8 ? UINT64_MAX : UINT32_MAX) - 0xff;
	uint64_t next = top - SLOT * ((uint64_t)count + 1);

	while (first < count && !has_elf_address(&functions[first]))
		first++;
	keep_addresses(writer, first, next);
	if (writer->own_first == writer->own_end)
		next = FIRST_SLOT;

	for (size_t i = 0; i <= count; i++) {
		writer->symbols[i].name = i < count ? functions[i].name : "<end>";
		if (keeps_address(writer, i))
			continue;
		writer->symbols[i].address = next;
		writer->symbols[i].size = SLOT;
		next += SLOT;
		/* Only one firmware can keep its addresses, so for a second that is no fault. */
		if (i < count && has_elf_address(&functions[i]))
			diagnose(
				functions[i].start.build == functions[first].start.build ?
					DIAG_WARNING :
					DIAG_NOTE,
				"%s: gmon.out has no room for its own addresses, so read it only with symbols.elf",
				function_image(&functions[i]));
	}
}

/* Where @offset in a function's image is in the output. */
static uint64_t address_of(const struct gmon *writer, size_t function, uint64_t offset)
{
	const struct elf_symbol *symbol = &writer->symbols[function];

	if (!keeps_address(writer, function))
		return symbol->address;
	return clamp(offset, symbol->address, symbol->address + symbol->size - 1);
}

/* A unit that two functions share is credited to the second. */
static uint64_t unit_of(const struct gmon *writer, const struct sample *sample)
{
	uint64_t unit = address_of(writer, sample->function, sample->offset) / UNIT;
	size_t next = sample->function + 1;

	return unit - (keeps_address(writer, next) && writer->symbols[next].address / UNIT == unit);
}

/* As much of @count as may be written, in records that hold @field each. */
static uint64_t allow(struct gmon *writer, uint64_t count, uint64_t field, uint64_t max)
{
	uint64_t allowed = MIN(MIN(count, max), (writer->repeats + 1) * field);

	writer->repeats -= allowed ? (allowed - 1) / field : 0;
	writer->capped |= allowed < count;
	return allowed;
}

static void put_arc(struct gmon *writer, uint64_t from, uint64_t to, uint32_t count)
{
	buffer_number(writer->out, TAG_ARC, 1);
	buffer_number(writer->out, from, writer->word);
	buffer_number(writer->out, to, writer->word);
	buffer_number(writer->out, count, 4);
}

static void put_arcs(struct gmon *writer)
{
	for_each(arc, writer->graph->arcs) {
		uint64_t left = allow(writer, arc->figures.calls, UINT32_MAX, MAX_CALLS);

		while (left) {
			uint32_t count = MIN(left, UINT32_MAX);

			put_arc(writer, address_of(writer, arc->caller, arc->site),
				writer->symbols[arc->callee].address, count);
			left -= count;
		}
	}
}

/* One histogram from the first bin to the last. Each count fits 16 bits. */
static void put_histogram(struct gmon *writer, const struct bin *bins, size_t count)
{
	static const char dimension[15] = "seconds";
	uint64_t first = bins[0].unit, end = bins[count - 1].unit + 1;
	struct buffer *out = writer->out;

	buffer_number(out, TAG_HISTOGRAM, 1);
	buffer_number(out, first * UNIT, writer->word);
	buffer_number(out, end * UNIT, writer->word);
	buffer_number(out, end - first, 4);
	buffer_number(out, writer->graph->rate ?: IDLE_RATE, 4);
	buffer_add(out, dimension, sizeof(dimension));
	buffer_number(out, 's', 1);
	for (uint64_t unit = first; unit < end; unit++)
		buffer_number(out, bins->unit == unit ? bins++->count : 0, 2);
}

/* Repeats must cover equal ranges, so a large bin has histograms to itself. */
static void put_large_bin(struct gmon *writer, struct bin bin)
{
	for (uint64_t left = allow(writer, bin.count, UINT16_MAX, MAX_SAMPLES); left;
	     left -= bin.count) {
		bin.count = MIN(left, UINT16_MAX);
		put_histogram(writer, &bin, 1);
	}
}

static bool same_histogram(const struct bin *bin, const struct bin *next)
{
	return next->unit > bin->unit && next->unit - bin->unit <= MAX_GAP &&
	       bin->count <= UINT16_MAX && next->count <= UINT16_MAX;
}

static void put_samples(struct gmon *writer)
{
	AUTO_FREE ARRAY(struct bin) bins = {};
	const struct bin *first;

	/* A function's samples are in order, so those that share a bin are neighbours. */
	for_each(sample, writer->graph->samples) {
		uint64_t unit = unit_of(writer, sample);

		if (!bins.count || array_last(bins)->unit != unit)
			*append(bins) = (struct bin){ .unit = unit };
		array_last(bins)->count += MIN(sample->count, UINT32_MAX);
	}
	first = bins.items;
	for_each(bin, bins) {
		if (bin < array_last(bins) && same_histogram(bin, bin + 1))
			continue;
		if (bin->count > UINT16_MAX)
			put_large_bin(writer, *bin);
		else
			put_histogram(writer, first, bin + 1 - first);
		first = bin + 1;
	}
}

static void put_profile(struct gmon *writer)
{
	static const char spare[12];
	uint64_t end = writer->symbols[writer->graph->functions.count].address;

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
		 uint64_t *repeats)
{
	const struct target *target = &graph->target;
	AUTO_FREE struct elf_symbols symbols = {};
	struct gmon writer = {
		.graph = graph,
		.out = gmon,
		.word = elf_word(target),
		.repeats = MAX_GMON_REPEATS - *repeats,
	};
	const char *error;

	if (!target->word || target->word > 8 || target->machine > UINT16_MAX) {
		diag_error(
			"no gmon.out: the target's machine or word size is missing or unknown; capture again");
		return false;
	}
	array_alloc(symbols, graph->functions.count + 1);
	writer.symbols = symbols.items;
	lay_out(&writer);
	put_profile(&writer);
	*repeats = MAX_GMON_REPEATS - writer.repeats;
	error = elf_write_symbols(elf, target, symbols);

	if (error)
		diag_error("cannot make symbols.elf: %s", error);
	else if (writer.capped)
		diag_error(
			"gmon.out shows too little: some counts are past its limits of about 2^48 calls an arc and 2^31 samples a function; select fewer recordings");
	return !error;
}
