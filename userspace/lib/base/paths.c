// SPDX-License-Identifier: GPL-2.0
/*
 * Works on the text of the paths that compilers record, which may come from another
 * machine or from Windows. Nothing here touches the file system.
 */
#include "lib/base/files.h"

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

static char *normalise(struct span recorded)
{
	AUTO_FREE char *path = use_slashes(span_text(recorded));
	const char *file = path_base_name(path);

	/* -fprofile-dir spells a whole path as one file name, with '#' for each slash. */
	return *file == '#' && strchr(file + 1, '#') ? path_demangle(file) : xstrdup(path);
}

/* What follows the leading @folders of @path, from the slash on, or NULL. */
static const char *skip_folders(const char *path, const char *folders)
{
	AUTO_FREE char *start = use_slashes(xstrdup(folders));
	size_t length = strlen(start);

	while (length && start[length - 1] == '/')
		length--;
	return !strncmp(path, start, length) && path[length] == '/' ? path + length : NULL;
}

char *path_remap(struct span path, const struct remaps *remaps)
{
	AUTO_FREE char *text = normalise(path);
	char *moved = NULL;

	for_each(remap, *remaps) {
		const char *rest = skip_folders(text, remap->from);

		remap->used |= rest != NULL;
		/* With no new prefix, the path becomes relative, and so loses its first slash. */
		if (rest && !moved)
			moved = xasprintf("%s%s", remap->to, rest + !*remap->to);
	}
	return moved ?: xstrdup(text);
}

/* Gives a relative path with no "." or "..". Counts in @above each ".." that leaves its start. */
static char *resolve_dots(const char *path, size_t *above)
{
	char *name = xcalloc(strlen(path) + 1, 1);
	size_t used = 0;

	while (*path) {
		size_t length = strcspn(path, "/");

		if (length == 2 && starts_with(path, "..")) {
			const char *slash = memrchr(name, '/', used);

			*above += !used;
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

char *path_confine(const char *path)
{
	return resolve_dots(path, &(size_t){ 0 });
}

char *path_tidy(const char *path)
{
	size_t above = 0;
	AUTO_FREE char *inner = resolve_dots(path, &above);
	struct buffer name = {};

	if (*path == '/')
		return xasprintf("/%s", inner);
	while (above--)
		buffer_add(&name, "../", strlen("../"));
	buffer_add(&name, inner, strlen(inner) + 1);
	return (char *)name.data;
}

char *path_of_source(const char *folder, const char *name)
{
	bool relative = *name != '/' && !has_drive(name) && *folder;
	AUTO_FREE char *path = relative ? xasprintf("%s/%s", folder, name) : xstrdup(name);

	return path_tidy(use_slashes(path));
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
	if (!ends_with(path, ".gcda"))
		return NULL;
	return xasprintf("%.*s.gcno", (int)(strrchr(path, '.') - path), path);
}

const char *path_within(const char *path, const char *folder)
{
	size_t length = streq(folder, "/") ? 0 : strlen(folder);

	return !strncmp(path, folder, length) && path[length] == '/' ? path + length + 1 : NULL;
}
