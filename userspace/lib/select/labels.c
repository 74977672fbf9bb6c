// SPDX-License-Identifier: GPL-2.0
/*
 * Gathers the chosen intervals of a selection by label, and gives each label a name that
 * is safe as a folder and as an lcov test name.
 */
#include "lib/select/select.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define MAX_STEM 200 /* leaves room for a number, and an extension, within NAME_MAX */

static char *stem_of(const char *text)
{
	char *stem = xstrndup(*text ? text : "unlabelled", MAX_STEM);

	for (char *at = stem; *(at += strspn(at, NAME_CHARACTERS));)
		*at = '_';
	return stem;
}

/* Returns NULL if another label has that name. */
static const char *take_name(struct set *names, const char *name)
{
	if (!set_add(names, span_of(name)))
		return NULL;
	return (const char *)set_intern(names, span_of(name))->key.data;
}

static void give_names(struct labels *labels)
{
	AUTO_FREE size_t *repeats =
		xcalloc(labels->list.count, sizeof(*repeats)); /* of each name */
	struct set *names = &labels->names;

	/* Labels that are fit to be names come first, so that no other can displace them. */
	for_each(label, labels->list) {
		AUTO_FREE char *stem = stem_of(label->text);

		if (streq(stem, label->text))
			label->name = take_name(names, stem);
	}
	for_each(label, labels->list) {
		AUTO_FREE char *stem = stem_of(label->text);

		label->name = label->name ?: take_name(names, stem);
		while (!label->name) {
			size_t number = ++repeats[set_intern(names, span_of(stem))->index] + 1;
			AUTO_FREE char *numbered = xasprintf("%s_%zu", stem, number);

			label->name = take_name(names, numbered);
		}
	}
}

static int by_label(const void *left, const void *right)
{
	const struct interval *a = left, *b = right;

	return span_compare(a->group->seal.label, b->group->seal.label);
}

static int by_label_and_time(const void *left, const void *right)
{
	const struct interval *a = left, *b = right;

	return by_label(a, b) ?: cmp_int(a->recording, b->recording) ?: cmp_int(a->group, b->group);
}

void labels_init(struct labels *labels, const struct selection *selection)
{
	*labels = (struct labels){ .intervals = selection_intervals(selection) };
	array_sort(labels->intervals, by_label_and_time);
	for_each_run(first, end, labels->intervals, by_label)
		*append(labels->list) = (struct label){
			.text = span_text(first->group->seal.label),
			.intervals = { first, end - first },
		};
	give_names(labels);
}

void labels_free(struct labels *labels)
{
	for_each(label, labels->list)
		free(label->text);
	free(labels->list.items);
	free(labels->intervals.items);
	set_free(&labels->names);
}
