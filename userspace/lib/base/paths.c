// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/paths.h"

static bool has_drive(const char *path)
{
	return isalpha((unsigned char)*path) && path[1] == ':' &&
	       (!path[2] || path[2] == '/' || path[2] == '\\');
}

/* Changes @path in place. In one that starts with a slash, a backslash is part of a name. */
static char *use_slashes(char *path)
{
	bool windows = *path != '/';

	for (char *at = path; windows && (at = strchr(at, '\\'));)
		*at = '/';
	return path;
}

char *path_demangle(const char *file)
{
	char *path = xcalloc(2 * strlen(file) + 1, 1), *to = path;

	for (const char *at = file; *at; at++) {
		if (*at == '^' && at[1] == '#' && (at == file || at[-1] == '#'))
			to = stpcpy(to, "..");
		else if (*at == '#')
			*to++ = '/';
		else
			*to++ = *at;
	}
	return path;
}

static char *usual_form(struct span recorded)
{
	char *path = use_slashes(span_text(recorded)), *whole;
	const char *file = path_base_name(path);

	/* Such a name spells a whole path. */
	if (*file != '#' || !strchr(file + 1, '#'))
		return path;
	whole = path_demangle(file);
	free(path);
	return whole;
}

/* What follows the leading @folders of @path, from the slash on, or NULL. */
static const char *skip_folders(const char *path, const char *folders)
{
	char *start = use_slashes(must(strdup(folders)));
	size_t length = strlen(start);
	bool fits;

	while (length && start[length - 1] == '/')
		length--;
	fits = !strncmp(path, start, length) && path[length] == '/';
	free(start);
	return fits ? path + length : NULL;
}

char *path_remap(struct span path, const struct remaps *remaps)
{
	char *text = usual_form(path), *moved = NULL;

	for (size_t i = 0; i < remaps->count; i++) {
		struct remap *remap = &remaps->list[i];
		const char *rest = skip_folders(text, remap->from);

		remap->used |= rest != NULL;
		if (rest && !moved)
			moved = xasprintf("%s%s", remap->to, rest + !*remap->to);
	}
	if (!moved)
		return text;
	free(text);
	return moved;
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

char *path_of_source(const char *folder, const char *name)
{
	bool relative = *name != '/' && !has_drive(name) && *folder;
	char *path = xasprintf("%s%s%s", relative ? folder : "", relative ? "/" : "", name);
	char *tidy = path_tidy(use_slashes(path));

	free(path);
	return tidy;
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
