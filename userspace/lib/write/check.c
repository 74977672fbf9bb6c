// SPDX-License-Identifier: GPL-2.0
/*
 * What "profbuf check" prints, as text and as JSON: each difference between an object's
 * counters and its .gcno.
 */
#include "lib/write/write.h"

static const char *const severities[] = {
	[DIAG_NOTE] = "note",
	[DIAG_WARNING] = "warning",
	[DIAG_ERROR] = "error",
};

static void print_difference(const struct difference *difference)
{
	const char *severity = severities[difference->severity];

	if (difference->function)
		print_line(stdout, "  %s: %s:%u: %s: %s", severity, difference->source,
			   difference->line, demangled(difference->function), difference->text);
	else
		print_line(stdout, "  %s: %s", severity, difference->text);
}

void check_print(const struct check *check)
{
	size_t differing = 0, functions = 0;

	for_each(object, check->objects) {
		if (object->differences.count)
			print_line(stdout, "%s, against %s:", object->path, object->gcno);
		for_each(difference, object->differences)
			print_difference(difference);
		differing += object->differs;
		functions += object->functions;
	}
	printf("objects: %zu match, %zu differ, %zu not checked; functions compared: %zu\n",
	       check->objects.count - differing, differing, check->unchecked, functions);
}

static void add_difference(json_t *json, const struct difference *difference)
{
	json_add_text(json, "kind", difference->kind);
	json_add_text(json, "severity", severities[difference->severity]);
	json_add_text(json, "function", difference->function);
	json_add_text(json, "source", difference->source);
	json_add_optional(json, "line", difference->function, difference->line);
	json_add_text(json, "gcno", difference->noted);
	json_add_text(json, "profile", difference->counted);
	json_add_text(json, "text", difference->text);
}

json_t *check_json(const struct check *check)
{
	json_t *root = json_object(), *objects = json_add_array(root, "objects");

	for_each(object, check->objects) {
		json_t *json = json_add_object(objects, NULL), *list;

		json_add_text(json, "path", object->path);
		json_add_text(json, "gcno", object->gcno);
		json_add_bool(json, "matches", !object->differs);
		json_add_count(json, "functions", object->functions);
		list = json_add_array(json, "differences");
		for_each(difference, object->differences)
			add_difference(json_add_object(list, NULL), difference);
	}
	json_add_count(root, "unchecked", check->unchecked);
	json_add_diagnostics(root);
	return root;
}
