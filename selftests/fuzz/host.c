// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"
#include "lib/select/increment.h"

/* Larger results take no other path, only more time. selftests/host/limits.sh has those. */
#define FEW_COUNTERS 4096
#define FEW_REPEATS 64
#define FEW_LABELS 2

/* Where seeds.sh leaves the .gcno files. No path in an input leads anywhere else. */
static struct build_dir folder = { .path = "tree" };
static const struct build_tree tree = { .build_dirs = { &folder, 1 } };

static struct buffer exact_copy(const uint8_t *data, size_t size)
{
	struct buffer copy = { .data = xcalloc(size, 1), .size = size };

	memcpy(copy.data, data, size);
	return copy;
}

void split_input(const uint8_t *data, size_t size, struct buffer *first, struct buffer *second)
{
	const uint8_t *cut = memmem(data, size, SEPARATOR, strlen(SEPARATOR));
	const uint8_t *rest = cut ? cut + strlen(SEPARATOR) : data + size;

	*first = exact_copy(data, cut ? (size_t)(cut - data) : size);
	*second = exact_copy(rest, data + size - rest);
}

/* Returns the number of counters. */
static uint64_t encode_files(const struct selection *selection)
{
	uint64_t repeats = MAX_GMON_REPEATS - FEW_REPEATS, counters = 0;
	struct gcno_finder finder = { .build_dirs = tree.build_dirs };
	struct buffer file = {}, gmon = {}, elf = {};
	struct call_graph graph;
	struct objects objects;

	objects_init(&objects, selection, &tree.remaps);
	for_each(object, objects) {
		AUTO_FREE char *path = xasprintf("/%s/", object->name);
		CLEANUP(gcda_free) struct gcda gcda = {};

		assert(path[1] != '/' || !path[2]);
		assert(!strstr(path, "/../"));
		counters += object->layout.counter_count;
		if (counters > FEW_COUNTERS)
			continue;
		if (object_gcda_for_compiler(&gcda, object, &finder) ||
		    object_gcda(&gcda, object, &finder))
			gcda_write(&gcda, &file);
	}
	gcno_finder_free(&finder);
	objects_free(&objects);

	call_graph_init(&graph, selection);
	if (graph.functions.count)
		gmon_encode(&graph, &gmon, &elf, &repeats);
	assert(repeats >= MAX_GMON_REPEATS - FEW_REPEATS && repeats <= MAX_GMON_REPEATS);
	call_graph_free(&graph);
	buffer_free(&file);
	buffer_free(&gmon);
	buffer_free(&elf);
	return counters;
}

static FILE *nowhere(void)
{
	static FILE *out;

	if (!out)
		out = must(fopen("/dev/null", "w"));
	return out;
}

static void report_and_export(const struct selection *selection, const struct selection *other)
{
	const struct report_limits limits = { .rows = 4, .detailed = 2, .neighbours = 2 };
	const struct source_choice choice = { &tree, .by_test = true };
	const struct locator locator = {};
	struct document document = {};
	struct comparison comparison;
	struct profile profile, before;
	FILE *out = nowhere();

	profile_init(&profile, selection, &choice);
	profile_init(&before, other, &choice);
	comparison_init(&comparison, &before, &profile);
	document_add_sources(&document, &profile.sources, NULL);
	document_add_profile(&document, &profile, &limits);
	document_add_comparison(&document, &comparison, &limits);
	document_print(&document, out);
	document_write_html(&document, out);
	json_print(comparison_json(&comparison), out);
	document_write_markdown(&document, out);
	lcov_write(&profile, &locator, out);
	cobertura_write(&profile, &locator, out);
	export_json_write(&profile, &locator, out);
	if (profile.ranked.count || profile.scopes.count) {
		pprof_write(&profile, &locator, &(struct pprof_origin){}, out);
		folded_write(&profile, &locator, false, out);
		folded_write(&profile, &locator, true, out);
		callgrind_write(&profile, &locator, out);
	}
	document_free(&document);
	comparison_free(&comparison);
	profile_free(&before);
	profile_free(&profile);
}

/* A report compares the totals with the first label, or with themselves. */
static void use_labels(const struct selection *totals, const struct selection *intervals)
{
	struct labels labels;

	labels_init(&labels, intervals);
	split_is_within_limits(&labels, intervals);
	if (!labels.list.count)
		report_and_export(totals, totals);
	for (size_t i = 0; i < labels.list.count && i < FEW_LABELS; i++) {
		const struct label *label = &labels.list.items[i];
		struct selection part;

		assert(*label->name && !strpbrk(label->name, "./"));
		selection_narrow(&part, intervals, label->intervals);
		encode_files(&part);
		if (!i)
			report_and_export(totals, &part);
		selection_free(&part);
	}
	labels_free(&labels);
}

static void use_capture(struct capture *capture, const struct elf_file *elf)
{
	struct selection whole, intervals = {};
	struct filter filter = { .programs = { &elf, !!elf } };
	struct totals totals;

	if (elf && elf->module)
		filter = (struct filter){ .modules = { &elf, 1 } };
	if (selection_init(&whole, capture, &filter) && encode_files(&whole) <= FEW_COUNTERS) {
		totals_init(&totals, &whole);
		json_decref(inspect_json(&totals, (struct firmware_costs){}, 0));
		totals_free(&totals);
		filter.intervals = true;
		selection_init(&intervals, capture, &filter);
		use_labels(&whole, &intervals);
	}
	selection_free(&intervals);
	selection_free(&whole);
}

/* Returns whether the increment has any figures. */
static bool export_increment(struct increment *increment)
{
	const struct pprof_origin origin = { "host", increment->span };
	struct selection selection;
	struct profile profile;
	bool any = false;

	if (selection_init(&selection, &increment->gained,
			   &(struct filter){ .every_build = true })) {
		profile_init(&profile, &selection, NULL);
		pprof_write(&profile, &(struct locator){}, &origin, nowhere());
		any = profile.graph.functions.count || profile.scopes.count;
		profile_free(&profile);
	}
	selection_free(&selection);
	return any;
}

/* As "export --since" sees a capture grow. The last round has nothing new. */
static void export_increments(const struct buffer *stream)
{
	const size_t sizes[] = { stream->size / 2, stream->size, stream->size, stream->size };
	struct capture state = {};

	for (size_t round = 0; round < ARRAY_SIZE(sizes); round++) {
		struct increment increment = { .before = state, .now = round + 1 };
		struct capture input = { .spool_at = stream->size % 2 };

		capture_read_bytes(&input, (struct span){ stream->data, sizes[round] }, "input");
		if (increment_find(&increment, &input) && export_increment(&increment))
			assert(round + 1 < ARRAY_SIZE(sizes));
		state = increment.after;
		capture_free(&increment.before);
		capture_free(&increment.gained);
		capture_free(&input);
	}
	capture_free(&state);
}

void run_commands(const struct buffer *stream, const struct elf_file *elf)
{
	struct capture capture = { .spool_at = stream->size % 2 };

	capture_read_bytes(&capture, buffer_span(stream), "input");
	if (capture.arrivals)
		use_capture(&capture, elf);
	if (capture.arrivals && !elf)
		export_increments(stream);
	capture_free(&capture);
	demangled_free();
	diagnostics_clear();
}
