// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/paths.h"

char *path_remap(struct span path, const struct remaps *remaps)
{
	char *text = span_text(path);

	for (size_t i = 0; i < remaps->count; i++) {
		const struct remap *remap = &remaps->list[i];
		size_t length = strlen(remap->from);
		char *moved;

		while (length && remap->from[length - 1] == '/')
			length--;
		if (strncmp(text, remap->from, length) != 0 || text[length] != '/')
			continue;
		moved = xasprintf("%s%s", remap->to, text + length + !*remap->to);
		free(text);
		return moved;
	}
	return text;
}

char *path_confine(const char *path)
{
	char *name = xcalloc(strlen(path) + 1, 1);
	size_t used = 0;

	while (*path) {
		size_t length = strcspn(path, "/");

		if (length == 2 && !strncmp(path, "..", 2)) {
			const char *slash = memrchr(name, '/', used);

			used = slash ? (size_t)(slash - name) : 0;
		} else if (length > 1 || (length && *path != '.')) {
			if (used)
				name[used++] = '/';
			memcpy(name + used, path, length);
			used += length;
		}
		path += length + (path[length] == '/');
	}
	name[used] = 0;
	return name;
}

char *path_tidy(const char *path)
{
	char *inner = path_confine(path), *name;
	size_t depth = 0, above = 0;
	bool absolute = *path == '/';

	while (*path && !absolute) {
		size_t length = strcspn(path, "/");

		if (length != 2 || strncmp(path, "..", 2) != 0)
			depth += length > 1 || (length && *path != '.');
		else if (depth)
			depth--;
		else
			above++;
		path += length + (path[length] == '/');
	}
	name = xasprintf("%*s%s", (int)(3 * above), absolute ? "/" : "", inner);
	for (size_t i = 0; i < 3 * above; i++)
		name[i] = "../"[i % 3];
	free(inner);
	return name;
}

const char *path_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

size_t path_depth(const char *name)
{
	size_t depth = 0;

	for (; *name; name++)
		depth += *name == '/';
	return depth;
}

char *path_to_gcno(const char *path)
{
	const char *dot = strrchr(path, '.');

	if (!dot || strcmp(dot, ".gcda") != 0)
		return NULL;
	return xasprintf("%.*s.gcno", (int)(dot - path), path);
}
