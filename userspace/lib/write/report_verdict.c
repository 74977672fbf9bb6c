// SPDX-License-Identifier: GPL-2.0
/*
 * Shows a verdict, for people and as JSON: the thresholds, the coverage of a patch, and what
 * the tests reach.
 */
#include "lib/write/write.h"

static struct cell word_cell(const char *word, double value)
{
	struct cell cell = { .value = value };

	snprintf(cell.text, sizeof(cell.text), "%s", word);
	return cell;
}

static void add_thresholds(struct document *document, struct thresholds thresholds)
{
	struct table *table = document_add_table(document, "Thresholds", "measure");

	for_each(one, thresholds) {
		AUTO_FREE char *needs = xasprintf("%g%%", one->percent);

		table_add_row(table, one->measure, NULL);
		table_set(table, "result", word_cell(one->met ? "pass" : "FAIL", one->met));
		table_set(table, "needs", word_cell(needs, one->percent));
		table_set(table, "has",
			  one->total ? cover_cell(one->hit, one->total) : word_cell("none", 0));
	}
}

static struct point_list missed_lines(const struct patched_file *file)
{
	struct point_list missed = {};

	for_each_value(point, file->lines)
		if (!point->count)
			*append(missed) = point;
	return missed;
}

static void add_patch(struct document *document, const struct patch *patch)
{
	struct table *table = document_add_table(document, "Coverage of the patch", "file");

	for_each(file, patch->files) {
		AUTO_FREE struct point_list missed = missed_lines(file);

		table_add_path(table, file->source->name, NULL);
		table_set(table, "lines", cover_cell(file->hit, file->lines.count));
		table_add_points(table, missed, "miss", SIZE_MAX);
	}
	if (patch->files.count > 1) {
		table_add_row(table, "(all)", NULL);
		table_set(table, "lines", cover_cell(patch->hit, patch->total));
	}
	if (!patch->files.count)
		table->note = xstrdup("The patch changes no line of code that was measured.");
}

static void add_tests(struct document *document, const struct sources *sources,
		      const struct verdict_report *verdict, bool needed, size_t limit)
{
	static const char *const titles[2][2] = {
		{ "Tests that add no coverage", "Tests that are needed" },
		{ "Other tests that reach the patch", "Tests that are needed for the patch" },
	};
	const struct test_choice *choice = &verdict->tests;
	struct table *table =
		document_add_table(document, titles[!!verdict->patch][needed], "test");
	size_t count = 0;

	for (size_t i = 0; i < sources->tests.count; i++) {
		const struct test_figures *figures = &choice->tests[i];

		if (figures->needed != needed || (verdict->patch && !figures->lines) ||
		    count++ >= limit)
			continue;
		table_add_row(table, sources->tests.items[i].label, NULL);
		table_set(table, "lines", count_cell(figures->lines));
		if (needed)
			table_set(table, "alone", count_cell(figures->only));
	}
	table_fit(table, count, limit);
	if (!count)
		table->note = xstrdup("There are none.");
	else if (needed)
		table->note =
			xasprintf("These reach as much as all %zu tests%s.", sources->tests.count,
				  choice->smallest ? ", and no fewer do" : "");
}

static void add_reaching(struct document *document, const struct sources *sources,
			 struct named_points points)
{
	struct table *table = document_add_table(document, "Tests that reach", "code");

	for_each(named, points) {
		const struct point *point = named->point;
		AUTO_FREE char *place = xasprintf("%s:%u", named->source->name, point->line);

		table_add_row(table, point->name ? demangled(point->name) : place,
			      point->name ? place : NULL);
		table_set(table, "count", count_cell(point->count));
		for_each(reach, source_reaches(named->source, point)) {
			table_add_row(table, sources->tests.items[reach->test].label, NULL)
				->relation = "by";
			table_set(table, "count", count_cell(reach->count));
		}
	}
}

void document_add_verdict(struct document *document, const struct sources *sources,
			  const struct verdict_report *verdict, const struct report_limits *limits)
{
	if (verdict->thresholds.count)
		add_thresholds(document, verdict->thresholds);
	if (verdict->patch)
		add_patch(document, verdict->patch);
	if (verdict->tests.tests) {
		add_tests(document, sources, verdict, true, SIZE_MAX);
		add_tests(document, sources, verdict, false, limits->rows);
	}
	if (verdict->reaching.count)
		add_reaching(document, sources, verdict->reaching);
}

static void json_add_patch(json_t *json, const struct patch *patch)
{
	json_t *files;

	json_add_count(json, "hit", patch->hit);
	json_add_count(json, "total", patch->total);
	files = json_add_array(json, "files");
	for_each(file, patch->files) {
		AUTO_FREE struct point_list missed = missed_lines(file);

		json = json_add_object(files, NULL);
		json_add_text(json, "name", file->source->name);
		json_add_count(json, "hit", file->hit);
		json_add_count(json, "total", file->lines.count);
		json = json_add_array(json, "missed");
		for_each_value(point, missed)
			json_add_count(json, NULL, point->line);
	}
}

static void json_add_thresholds(json_t *list, struct thresholds thresholds)
{
	for_each(one, thresholds) {
		json_t *json = json_add_object(list, NULL);

		json_add_text(json, "measure", one->measure);
		json_add(json, "percent", json_real(one->percent));
		json_add_count(json, "hit", one->hit);
		json_add_count(json, "total", one->total);
		json_add_bool(json, "met", one->met);
	}
}

static void json_add_tests(json_t *list, const struct sources *sources,
			   const struct test_figures *figures)
{
	for (size_t i = 0; i < sources->tests.count; i++) {
		json_t *json = json_add_object(list, NULL);

		json_add_text(json, "label", sources->tests.items[i].label);
		json_add_count(json, "lines", figures[i].lines);
		json_add_count(json, "alone", figures[i].only);
		json_add_bool(json, "needed", figures[i].needed);
	}
}

static void json_add_reaching(json_t *list, const struct sources *sources,
			      struct named_points points)
{
	for_each(named, points) {
		json_t *json = json_add_object(list, NULL), *tests;

		json_add_text(json, "name", named->source->name);
		json_add_count(json, "line", named->point->line);
		json_add_text(json, "function", named->point->name);
		json_add_count(json, "count", named->point->count);
		tests = json_add_array(json, "tests");
		for_each(reach, source_reaches(named->source, named->point)) {
			json = json_add_object(tests, NULL);
			json_add_text(json, "label", sources->tests.items[reach->test].label);
			json_add_count(json, "count", reach->count);
		}
	}
}

void json_add_verdict(json_t *root, const struct sources *sources,
		      const struct verdict_report *verdict)
{
	if (verdict->thresholds.count)
		json_add_thresholds(json_add_array(root, "thresholds"), verdict->thresholds);
	if (verdict->patch)
		json_add_patch(json_add_object(root, "patch"), verdict->patch);
	if (verdict->tests.tests)
		json_add_tests(json_add_array(root, "tests"), sources, verdict->tests.tests);
	if (verdict->reaching.count)
		json_add_reaching(json_add_array(root, "reaching"), sources, verdict->reaching);
}
