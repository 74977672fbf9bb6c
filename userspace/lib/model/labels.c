// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/model/labels.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define MAX_STEM 200 /* leaves room for a number, and an extension, within NAME_MAX */

struct taken_name {
	const char *name;
	size_t rivals; /* other labels that asked for it */
};

static int by_name(const void *a, const void *b)
{
	const struct taken_name *x = a, *y = b;

	return strcmp(x->name, y->name);
}

/* Returns NULL if @name was free, and else its entry. */
static struct taken_name *take(void **names, const char *name)
{
	struct taken_name *entry = xcalloc(1, sizeof(*entry)), **node;

	entry->name = name;
	node = must(tsearch(entry, names, by_name));
	if (*node == entry)
		return NULL;
	free(entry);
	return *node;
}

static char *stem_of(const char *text)
{
	char *stem = must(strndup(*text ? text : "unlabelled", MAX_STEM));

	for (char *at = stem; *(at += strspn(at, NAME_CHARACTERS));)
		*at = '_';
	return stem;
}

static void take_nearest(void **names, struct label *label)
{
	struct taken_name *holder = take(names, label->name);
	char *stem = label->name;

	if (!holder)
		return;
	do {
		if (label->name != stem)
			free(label->name);
		label->name = xasprintf("%s_%zu", stem, ++holder->rivals + 1);
	} while (take(names, label->name));
	free(stem);
}

/* Labels that are fit to be names come first, so that no other can displace them. */
static void give_names(struct labels *labels)
{
	struct label *end = labels->list + labels->count, *label;
	void *names = NULL;

	for (label = labels->list; label < end; label++) {
		label->name = stem_of(label->text);
		if (!strcmp(label->name, label->text))
			take(&names, label->name);
	}
	for (label = labels->list; label < end; label++)
		if (strcmp(label->name, label->text) != 0)
			take_nearest(&names, label);
	tdestroy(names, free);
}

static int by_label(const void *a, const void *b)
{
	const struct interval *x = a, *y = b;
	int order = span_compare(x->group->seal.label, y->group->seal.label);

	if (order)
		return order;
	if (x->recording != y->recording)
		return compare_numbers(x->recording->id, y->recording->id);
	return compare_numbers(x->group->interval, y->group->interval);
}

void labels_init(struct labels *labels, const struct selection *selection)
{
	struct label *label = NULL;
	size_t count;

	*labels = (struct labels){ .intervals = selection_intervals(selection, &count) };
	sort_array(labels->intervals, count, by_label);
	for (size_t i = 0; i < count; i++) {
		const struct interval *interval = &labels->intervals[i];
		struct span text = interval->group->seal.label;

		if (!label || span_compare(text, label->intervals->group->seal.label)) {
			label = append(labels->list, labels->count);
			*label = (struct label){ .text = span_text(text), .intervals = interval };
		}
		label->count++;
	}
	if (count)
		give_names(labels);
}

void labels_free(struct labels *labels)
{
	for (size_t i = 0; i < labels->count; i++) {
		free(labels->list[i].text);
		free(labels->list[i].name);
	}
	free(labels->list);
	free(labels->intervals);
}
