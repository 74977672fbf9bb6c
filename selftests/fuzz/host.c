// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "cli/export_json.h"
#include "host.h"
#include "lib/base/alloc.h"
#include "lib/base/limits.h"
#include "lib/export/gmon.h"
#include "lib/gcov/gcda.h"
#include "lib/gcov/unproven.h"
#include "lib/model/split.h"
#include "lib/model/survey.h"
#include "lib/report/comparison_sheet.h"
#include "lib/report/page.h"
#include "lib/stream/reader.h"

/* Larger results take no other path, only more time. selftests/host/limits.sh has those. */
#define FEW_COUNTERS 4096
#define FEW_REPEATS 64
#define FEW_LABELS 2

/* Where seeds.sh leaves the .gcno files. No path in an input leads anywhere else. */
static struct build_dir tree = { .path = "tree" };
static const struct source_options sources = { .build_dirs = { &tree, 1 } };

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
static uint64_t extract(const struct selection *selection, struct findings *findings)
{
	uint64_t repeats = MAX_GMON_REPEATS - FEW_REPEATS, counters = 0;
	struct buffer gcda = {}, gmon = {}, elf = {};
	struct gcno_finder finder = { .build_dirs = sources.build_dirs };
	struct call_graph graph;
	struct objects objects;

	objects_init(&objects, selection, &sources.remaps, findings);
	for (size_t i = 0; i < objects.count; i++) {
		char *path = xasprintf("/%s/", objects.list[i].name);

		assert(path[1] != '/' || !path[2]);
		assert(!strstr(path, "/../"));
		free(path);
		counters += objects.list[i].layout.counter_count;
		if (counters > FEW_COUNTERS)
			continue;
		gcda_write(&gcda, &objects.list[i]);
		free(unproven_names(&objects.list[i], &finder));
	}
	gcno_finder_free(&finder);
	objects_free(&objects);

	calls_fold(&graph, selection, findings);
	if (graph.function_count)
		gmon_encode(&graph, &gmon, &elf, &repeats, findings);
	assert(repeats >= MAX_GMON_REPEATS - FEW_REPEATS && repeats <= MAX_GMON_REPEATS);
	calls_free(&graph);
	buffer_free(&gcda);
	buffer_free(&gmon);
	buffer_free(&elf);
	return counters;
}

static void report_and_export(const struct selection *selection, const struct selection *other,
			      struct findings *findings)
{
	const struct extent extent = { .rows = 4, .detailed = 2, .neighbours = 2 };
	static FILE *out;
	struct sheet sheet = { .title = must(strdup("")) };
	struct locator locator = {};
	struct comparison comparison;
	struct summary summary, before;
	const struct export export = { selection, &summary.profile, &locator, findings };

	if (!out)
		out = must(fopen("/dev/null", "w"));
	summary_init(&summary, selection, &sources, findings);
	summary_init(&before, other, &sources, findings);
	comparison_init(&comparison, &before, &summary, findings);
	sheet_add_summary(&sheet, &summary, &extent);
	sheet_add_comparison(&sheet, &comparison, &extent);
	sheet_print(&sheet, out);
	page_write(out, &sheet, &(struct drawing){}, &(struct findings){});
	write_json(comparison_json(&comparison, findings), out);
	if (summary.count || summary.profile.scopes.count) {
		pprof_write(&export, out);
		callgrind_write(&export, out);
		write_json(export_json(&export, &summary), out);
	} else {
		write_json(summary_json(&summary, findings), out);
	}
	locator_free(&locator);
	sheet_free(&sheet);
	comparison_free(&comparison);
	summary_free(&before);
	summary_free(&summary);
}

/* A report compares the totals with the first label, or with themselves. */
static void use_labels(const struct selection *totals, const struct selection *intervals,
		       const struct filter *filter, struct findings *findings)
{
	struct labels labels;

	labels_init(&labels, intervals);
	split_is_within_limits(&labels, intervals, findings);
	if (!labels.count)
		report_and_export(totals, totals, findings);
	for (size_t i = 0; i < labels.count && i < FEW_LABELS; i++) {
		const struct label *label = &labels.list[i];
		struct selection part;

		assert(*label->name && !strpbrk(label->name, "./"));
		selection_narrow(&part, intervals, filter, label->intervals, label->count,
				 findings);
		extract(&part, findings);
		if (!i)
			report_and_export(totals, &part, findings);
		selection_free(&part);
	}
	labels_free(&labels);
}

static void use_capture(struct capture *capture, const struct elf_file *elf,
			struct findings *findings)
{
	struct filter whole = { .elf = elf }, split;
	struct selection totals, intervals = {};
	struct survey survey;

	if (elf && elf->module)
		whole = (struct filter){ .modules = elf, .module_count = 1 };
	split = whole;
	split.intervals = true;
	if (selection_init(&totals, capture, &whole, findings) &&
	    extract(&totals, findings) <= FEW_COUNTERS) {
		survey_init(&survey, &totals, findings);
		survey_free(&survey);
		selection_init(&intervals, capture, &split, findings);
		use_labels(&totals, &intervals, &split, findings);
	}
	selection_free(&intervals);
	selection_free(&totals);
}

void run_commands(const struct buffer *stream, const struct elf_file *elf)
{
	struct findings findings = {};
	struct capture capture = { .spool_at = stream->size % 2 };
	struct reader reader;

	reader_init(&reader, &capture);
	reader_feed(&reader, stream->data, stream->size);
	reader_end_file(&reader, "input", &findings);
	reader_end(&reader);
	if (capture.arrivals)
		use_capture(&capture, elf, &findings);
	capture_free(&capture);
	findings_free(&findings);
}
