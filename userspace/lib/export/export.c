// SPDX-License-Identifier: GPL-2.0
#include <locale.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/message.h"
#include "lib/export/export.h"

struct name {
	size_t number;
	char text[];
};

static int by_text(const void *a, const void *b)
{
	return strcmp(((const struct name *)a)->text, ((const struct name *)b)->text);
}

size_t names_number(struct names *names, const char *text)
{
	size_t size = strlen(text) + 1;
	struct name *name = xcalloc(1, sizeof(*name) + size), **found;

	memcpy(name->text, text, size);
	found = must(tsearch(name, &names->tree, by_text));
	if (*found == name)
		name->number = names->count++;
	else
		free(name);
	return (*found)->number;
}

void names_free(struct names *names)
{
	tdestroy(names->tree, free);
}

char *export_text(const char *text)
{
	static locale_t utf8;
	locale_t before;
	char *escaped;
	size_t size;
	FILE *out = must(open_memstream(&escaped, &size));

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	before = uselocale(utf8);
	put_text(out, text);
	uselocale(before);
	fclose(out);
	return must(escaped);
}
