// SPDX-License-Identifier: GPL-2.0
/*
 * Decides which source files count. By default they are the user's own, without the headers
 * of the kernel, the toolchain or profbuf.
 */
#include <fnmatch.h>

#include "lib/profile/gather.h"

static bool matches_any(const char *const *globs, const char *path)
{
	while (*globs && fnmatch(*globs, path, 0))
		globs++;
	return *globs;
}

/* The folder whose include/ or arch/NAME/include/ holds @path, or NULL. */
static char *header_tree(const char *path)
{
	const char *end = NULL;
	char *tree, *slash;

	for (const char *at = path; (at = strstr(at, "/include/")); at++)
		end = at;
	if (!end)
		return starts_with(path, "include/") ? xstrdup("") : NULL;
	tree = xstrndup(path, end - path);
	slash = strrchr(tree, '/');
	if (slash) {
		*slash = 0;
		if (streq(path_base_name(tree), "arch"))
			tree[sub_saturating(strlen(tree), strlen("/arch"))] = 0;
		else
			*slash = '/';
	}
	return tree;
}

static bool has_file(const char *tree, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", tree, name);

	return !access(path, F_OK);
}

/* A driver may have an include/linux of its own. The kernel's tree may be on another machine. */
static bool is_in_kernel_tree(const char *path, const char *tree)
{
	static const char *const only_kernels_have[] = {
		"*/linux-headers-*",	  "/usr/src/kernels/*",	   "*/lib/modules/*",
		"*include/asm-generic/*", "*arch/*/include/asm/*", NULL,
	};

	return matches_any(only_kernels_have, path) || has_file(tree, "include/linux/kconfig.h") ||
	       has_file(tree, "include/generated/autoconf.h");
}

static bool is_foreign(const struct source *source, const struct set *kernels)
{
	static const char *const toolchains[] = {
		"/usr/include/*",  "*/sysroot/usr/include/*", "/usr/lib/*",
		"*/lib/gcc/*",	   "*/lib/clang/*",	      "*-eabi/include/*",
		"*-elf/include/*", "*/include/profbuf/*",     NULL,
	};
	AUTO_FREE char *tree = source->of_kernel ? header_tree(source->path) : NULL;

	return matches_any(toolchains, source->path) || (tree && set_has(kernels, span_of(tree)));
}

static bool use_patterns(struct file_patterns patterns, const char *path)
{
	bool any = false;

	for_each(pattern, patterns) {
		if (means_file(pattern->glob, path))
			any = pattern->used = true;
	}
	return any;
}

void gather_choose(struct gathering *gathering)
{
	const struct source_choice *choice = gathering->choice;
	CLEANUP(set_free) struct set kernels = {};

	for_each(source, gathering->files) {
		AUTO_FREE char *tree = source->of_kernel ? header_tree(source->path) : NULL;

		if (tree && !set_has(&kernels, span_of(tree)) &&
		    is_in_kernel_tree(source->path, tree))
			set_add(&kernels, span_of(tree));
	}
	for_each(source, gathering->files) {
		if (choice->include.count)
			source->left_out = !use_patterns(choice->include, source->path);
		else if (!choice->all && !source->bare && source->origin != FROM_SAVED_RESULT)
			source->left_out = is_foreign(source, &kernels);
		source->left_out |= use_patterns(choice->exclude, source->path);
	}
}

static bool all_used(struct file_patterns patterns)
{
	bool all = true;

	for_each(pattern, patterns) {
		if (!pattern->used)
			diag_error("no source matches '%s'; 'profbuf report --all' lists them",
				   pattern->glob);
		all &= pattern->used;
	}
	return all;
}

bool source_choice_matched(const struct source_choice *choice)
{
	bool matched = build_tree_matched(choice->tree);

	matched &= all_used(choice->include);
	return all_used(choice->exclude) && matched;
}
