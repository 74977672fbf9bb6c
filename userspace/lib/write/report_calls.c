// SPDX-License-Identifier: GPL-2.0
/*
 * Shows, for people and as JSON, which functions were called in the modules that have no
 * coverage counters.
 */
#include "lib/write/write.h"

static void add_shares(struct document *document, const struct call_coverage *coverage,
		       size_t limit)
{
	struct table *table = document_add_table(document, "Functions called, by image", "image");
	size_t count = 0;

	for_each(image, coverage->images) {
		if (count++ >= limit)
			continue;
		table_add_row(table, image->name, NULL);
		table_set(table, "functions", cover_cell(image->hit, image->total));
	}
	for_each_value(name, coverage->unknown) {
		if (count++ >= limit)
			continue;
		table_add_row(table, name, NULL);
		table_set(table, "functions", (struct cell){ "unknown" });
	}
	table_fit(table, count, limit);
	if (coverage->images.count > 1) {
		table_add_row(table, "(all)", NULL);
		table_set(table, "functions", cover_cell(coverage->hit, coverage->total));
	}
	if (coverage->unknown.count)
		table->note = xstrdup(
			"A share is unknown if calls were lost or not counted, or if the chosen intervals have none.");
}

static void add_uncalled(struct document *document, const struct call_coverage *coverage,
			 size_t limit)
{
	struct table *table =
		document_add_table(document, "Functions that were never called", "function");
	size_t count = 0;

	for_each(image, coverage->images) {
		AUTO_FREE char *aside = xasprintf("%.64s", image->name);

		for_each(function, image->missed) {
			if (count++ >= limit)
				continue;
			table_add_row(table, demangled(function->name), aside);
			table_set(table, "bytes",
				  function->size ? count_cell(function->size) : (struct cell){});
		}
	}
	table_fit(table, count, limit);
	table->note = xstrdup("Where the compiler inlined a call, ftrace cannot count it.");
}

void document_add_call_coverage(struct document *document, const struct call_coverage *coverage,
				size_t limit)
{
	if (coverage->images.count || coverage->unknown.count)
		add_shares(document, coverage, limit);
	if (coverage->hit < coverage->total)
		add_uncalled(document, coverage, limit);
}

void json_add_call_coverage(json_t *root, const struct call_coverage *coverage)
{
	json_t *json = json_add_object(root, "call_coverage"), *list;

	json_add_count(json, "hit", coverage->hit);
	json_add_count(json, "total", coverage->total);
	list = json_add_array(json, "images");
	for_each(image, coverage->images) {
		json_t *item = json_add_object(list, NULL), *missed;

		json_add_text(item, "name", image->name);
		json_add_count(item, "hit", image->hit);
		json_add_count(item, "total", image->total);
		missed = json_add_array(item, "missed");
		for_each(function, image->missed)
			json_add_text(missed, NULL, function->name);
	}
	list = json_add_array(json, "unknown");
	for_each_value(name, coverage->unknown)
		json_add_text(list, NULL, name);
}
