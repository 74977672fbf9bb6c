// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/gcov/notes.h"
#include "lib/gcov/unproven.h"
#include "lib/model/whole.h"

#define MAX_NAMES 12

static void read_notes(struct notes *notes, const struct object *object, struct gcno_finder *finder)
{
	char *path = path_to_gcno(object->path);

	if (path && gcno_find(finder, path, object->layout.stamp) == GCNO_FOUND)
		notes_parse(notes, (struct span){ finder->contents.data, finder->contents.size });
	free(path);
}

/* Takes over @tail. */
static void extend(char **text, const char *separator, char *tail)
{
	char *head = *text;

	*text = xasprintf("%s%s%s", head ?: "", head ? separator : "", tail);
	free(head);
	free(tail);
}

static char *name_of(const struct notes *notes, uint32_t ident)
{
	for (size_t i = 0; i < notes->function_count; i++)
		if (notes->functions[i].ident == ident)
			return xasprintf("%.200s", notes->functions[i].name);
	return xasprintf("function %u", ident);
}

char *unproven_names(const struct object *object, struct gcno_finder *finder)
{
	struct cursor cursor = object->layout.functions;
	bool *lacking = whole_lacking(object);
	struct layout_function function;
	struct notes notes = {};
	char *text = NULL;
	size_t count = 0;

	if (!lacking)
		return NULL;
	read_notes(&notes, object, finder);
	for (size_t i = 0; layout_next(&object->layout, &cursor, &function); i++)
		if (lacking[i] && count++ < MAX_NAMES)
			extend(&text, ", ", name_of(&notes, function.ident));
	if (count > MAX_NAMES)
		extend(&text, " and ", xasprintf("%zu more", count - MAX_NAMES));
	notes_free(&notes);
	free(lacking);
	return text;
}
