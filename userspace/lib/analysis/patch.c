// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the coverage of the lines that a patch adds or changes. Each such line must be the one
 * that was compiled, or a stale build could pass a patch that never ran.
 */
#include "lib/analysis/verdict.h"

static bool is_compiled_text(const struct source *source, const struct diff_file *file)
{
	for_each(line, file->lines)
		if (source_line_checksum(source, line->number) != line->checksum)
			return false;
	return true;
}

/* The file may not have been found under the root, because it has changed or moved. */
static const struct source *find_source(const struct sources *sources, const char *name)
{
	const char *slash = strchr(name, '/'), *bare = slash ? slash + 1 : name;
	const struct source *source = sources_find(sources, bare) ?: sources_find(sources, name);
	AUTO_FREE char *ending = xasprintf("/%s", bare);

	for_each(other, sources->merged)
		if (!source && *other->name == '/' && ends_with(other->name, ending))
			source = other;
	return source;
}

static bool is_code(const char *name)
{
	return ends_with(name, ".c") || ends_with(name, ".cc") || ends_with(name, ".cpp");
}

static int by_address(const void *a, const void *b)
{
	return cmp_int(*(const struct point *const *)a, *(const struct point *const *)b);
}

static void add_file(struct patch *patch, const struct sources *sources,
		     const struct diff_file *file)
{
	struct patched_file patched = { find_source(sources, file->name) };

	if (!patched.source) {
		if (is_code(file->name))
			diag_note("the patch changes %s, which has no lines in this report",
				  file->name + (starts_with(file->name, "b/") ? 2 : 0));
		return;
	}
	if (!is_compiled_text(patched.source, file)) {
		diag_error(
			"%s: the patch's lines are not those that were built; build and test again",
			patched.source->name);
		return;
	}
	for_each(line, file->lines)
		for_each(point, source_points_at(patched.source, POINT_LINE, line->number))
			*append(patched.lines) = point;
	if (patched.lines.count)
		*append(patch->files) = patched;
}

static int by_source(const void *left, const void *right)
{
	const struct patched_file *a = left, *b = right;

	return cmp_int(a->source, b->source);
}

/* A series of patches can change one file several times. */
static void join(void *kept, void *other)
{
	struct patched_file *sum = kept, *file = other;

	for_each_value(point, file->lines)
		*append(sum->lines) = point;
	free(file->lines.items);
}

void patch_init(struct patch *patch, const struct sources *sources, const struct diff *diff)
{
	*patch = (struct patch){};
	for_each(file, *diff)
		if (file->lines.count)
			add_file(patch, sources, file);
	array_merge(patch->files, by_source, join);
	for_each(file, patch->files) {
		array_merge(file->lines, by_address, NULL);
		for_each_value(point, file->lines)
			file->hit += point->count > 0;
		patch->hit += file->hit;
		patch->total += file->lines.count;
	}
}

void patch_free(struct patch *patch)
{
	for_each(file, patch->files)
		free(file->lines.items);
	free(patch->files.items);
}

const char *patch_from_git(const char *root, const char *revision, struct buffer *diff)
{
	/* The options undo any of the user's settings that would change the format. */
	const char *words[] = { "git",
				"-C",
				root,
				"diff",
				"--no-color",
				"--no-ext-diff",
				"--no-textconv",
				"--relative",
				"--src-prefix=a/",
				"--dst-prefix=b/",
				"--unified=0",
				strstr(revision, "..") ? "--patch" : "--merge-base",
				"--end-of-options",
				revision,
				"--",
				NULL };

	return program_run(words, (struct span){}, diff);
}
