// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the modules that were built together with the loaded ones but never loaded, so that their
 * lines count as missed. Kbuild lists a build's modules in modules.order, and each one's objects
 * in a .mod file, so files that older builds left behind play no part.
 */
#include "lib/profile/gather.h"

#define ORDER "modules.order"

/* The folder that M= named. Each folder below it that Kbuild entered has a shorter list. */
static char *find_top(const char *gcno)
{
	char *top = find_above(gcno, ORDER);

	while (top) {
		char *higher = find_above(top, ORDER);
		const char *below = higher ? path_within(top, higher) : NULL;
		AUTO_FREE char *list = higher ? xasprintf("%s/" ORDER, higher) : NULL;
		AUTO_FREE char *part = below ? xasprintf("%s/", below) : NULL;
		AUTO_FREE struct buffer text = {};

		if (!part || read_file(list, &text) || !text.size ||
		    !memmem(text.data, text.size, part, strlen(part))) {
			free(higher);
			break;
		}
		free(top);
		top = higher;
	}
	return top;
}

/* The paths in Kbuild's lists are absolute or relative, and the tree may have moved. */
static char *find_listed(const char *top, const char *listed, const char *suffix)
{
	const char *dot = strrchr(listed, '.');
	AUTO_FREE char *path = xasprintf("%.*s%s", dot ? (int)(dot - listed) : 0, listed, suffix);

	if (path_within(path, top))
		return access(path, F_OK) ? NULL : path_tidy(path);
	return find_ending(top, path, NULL, NULL);
}

static char *read_text(const char *path)
{
	struct buffer text = {};

	if (!path || read_file(path, &text))
		text.size = 0;
	buffer_add(&text, "", 1);
	return (char *)text.data;
}

/* A file that is compiled again without coverage keeps its old .gcno. */
static bool is_instrumented(const char *top, const char *listed)
{
	AUTO_FREE char *path = find_listed(top, listed, ".o");
	AUTO_FREE struct buffer object = {};

	return !path || read_file(path, &object) ||
	       (object.size && memmem(object.data, object.size, ".gcda", sizeof(".gcda")));
}

static void add_module(struct gathering *gathering, const struct selection *selection,
		       const char *top, const char *listed)
{
	const char *file = path_base_name(listed);
	AUTO_FREE char *name = xstrndup(file, strcspn(file, "."));
	AUTO_FREE char *list = find_listed(top, listed, ".mod");
	AUTO_FREE char *objects = read_text(list);
	bool any = false;

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	for_each(build, selection->builds)
		if (streq(build->name, name))
			return;
	for (char *rest = objects, *object; (object = strsep(&rest, " \n"));) {
		AUTO_FREE char *gcno =
			ends_with(object, ".o") ? find_listed(top, object, ".gcno") : NULL;

		if (gcno && is_instrumented(top, object)) {
			gather_unrun(gathering, name, gcno);
			any = true;
		}
	}
	if (any)
		diag_note("%s was built but never loaded, so its lines count as missed", name);
}

void gather_unloaded(struct gathering *gathering, const struct selection *selection)
{
	CLEANUP(set_free) struct set folders = {};
	CLEANUP(set_free) struct set tops = {};

	for_each_value(gcno, gathering->gcnos) {
		const struct span folder = { (const uint8_t *)gcno, path_base_name(gcno) - gcno };
		AUTO_FREE char *top = set_add(&folders, folder) ? find_top(gcno) : NULL;
		AUTO_FREE char *order = NULL;
		AUTO_FREE char *modules = NULL;

		if (!top || !set_add(&tops, span_of(top)))
			continue;
		order = xasprintf("%s/" ORDER, top);
		modules = read_text(order);
		for (char *rest = modules, *module; (module = strsep(&rest, "\n"));)
			if (*module)
				add_module(gathering, selection, top, module);
	}
}
