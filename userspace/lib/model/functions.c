// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/model/functions.h"

/* ftrace's hook is at most this far into a function. */
#define MAX_HOOK_OFFSET 16

struct function_list {
	struct function *list;
	size_t count;
};

static int section_compare(const struct place *a, const struct place *b)
{
	if (a->build != b->build)
		return compare_numbers((uintptr_t)a->build, (uintptr_t)b->build);
	return compare_numbers(a->section, b->section);
}

int place_compare(const struct place *a, const struct place *b)
{
	int order = section_compare(a, b);

	return order ? order : compare_numbers(a->offset, b->offset);
}

static bool covers(const struct place *start, uint64_t size, const struct place *place)
{
	return !section_compare(start, place) && place->offset >= start->offset &&
	       place->offset - start->offset < (size ? size : 1);
}

/* Of several symbols at one place, the one to use comes last. */
static int symbol_compare(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;
	int order = place_compare(&a->start, &b->start);

	if (!order)
		order = a->from_file - b->from_file;
	if (!order)
		order = compare_numbers(a->size, b->size);
	return order ? order : span_compare(b->name, a->name);
}

/* An entry may start a function, so it comes before other mentions of its place. */
static int mention_compare(const void *left, const void *right)
{
	const struct mention *a = *(struct mention *const *)left;
	const struct mention *b = *(struct mention *const *)right;
	int order = place_compare(&a->place, &b->place);

	return order ? order : b->entry - a->entry;
}

static struct mention **sort_mentions(struct mention *mentions, size_t count)
{
	struct mention **order = xcalloc(count, sizeof(struct mention *));

	for (size_t i = 0; i < count; i++)
		order[i] = &mentions[i];
	qsort(order, count, sizeof(struct mention *), mention_compare);
	return order;
}

void symbols_condense(struct symbols *symbols, struct pool *names)
{
	struct symbol *list = symbols->list;
	size_t kept = 0;

	sort_array(list, symbols->count, symbol_compare);
	for (size_t i = 0; i < symbols->count; i++) {
		if (kept && !symbol_compare(&list[kept - 1], &list[i]))
			continue;
		list[kept] = list[i];
		pool_keep(names, &list[kept++].name);
	}
	symbols->count = kept;
}

struct mention *mentions_distinct(struct mention *mentions, size_t *count)
{
	struct mention **order = sort_mentions(mentions, *count), *distinct = NULL;
	size_t kept = 0;

	for (size_t i = 0; i < *count; i++) {
		if (!i || mention_compare(&order[i - 1], &order[i]))
			*append(distinct, kept) = *order[i];
		order[i]->function = kept - 1;
	}
	free(order);
	*count = kept;
	return distinct;
}

static char *place_name(const struct place *place)
{
	if (!place->build)
		return xasprintf("<%s>", place->section == PROFBUF_CALLER_INTERRUPT ? "interrupt" :
										      "unknown");
	return xasprintf("%.64s%s+0x%" PRIx64, place->build->name,
			 place->section == PROFBUF_SECTION_INIT ? ".init" : "", place->offset);
}

static void end_before(struct function *function, const struct place *place)
{
	if (covers(&function->start, function->size, place))
		function->size = place->offset - function->start.offset;
}

/* Starts a function, unless the last one starts there or later. */
static void start_function(struct function_list *functions, struct symbol symbol)
{
	if (functions->count) {
		struct function *last = &functions->list[functions->count - 1];

		if (place_compare(&last->start, &symbol.start) >= 0)
			return;
		end_before(last, &symbol.start);
	}
	*append(functions->list, functions->count) = (struct function){
		.start = symbol.start,
		.size = symbol.size ? symbol.size : 1,
		.named = symbol.name.size,
		.name = symbol.name.size ? span_text(symbol.name) : place_name(&symbol.start),
	};
}

/*
 * A call that enters a module's symbol far from its start shows that the symbol is stretched over
 * functions that strip left nameless, as in the captures of release 0.1.0.
 */
static bool is_stretched(const struct symbol *symbol, const struct mention *mention)
{
	return mention->entry && mention->place.offset - symbol->start.offset > MAX_HOOK_OFFSET &&
	       !symbol->from_file && !(symbol->start.build->flags & PROFBUF_IMAGE_ELF_ADDRESSES);
}

static int name_compare(const void *left, const void *right)
{
	const struct function *a = *(struct function *const *)left;
	const struct function *b = *(struct function *const *)right;
	int order = strcmp(a->name, b->name);

	return order ? order : place_compare(&a->start, &b->start);
}

enum suffix {
	SUFFIX_IMAGE,
	SUFFIX_OFFSET,
	SUFFIX_NUMBER
};

/* A demangler passes over whatever follows an '@'. */
static void add_suffix(struct function *function, enum suffix suffix, size_t number)
{
	char *name = function->name;

	if (!function->start.build)
		return;
	if (suffix == SUFFIX_IMAGE)
		function->name = xasprintf("%s@%.64s", name, function->start.build->name);
	else if (suffix == SUFFIX_OFFSET)
		function->name = xasprintf("%s+0x%" PRIx64, name, function->start.offset);
	else
		function->name = xasprintf("%s#%zu", name, number);
	free(name);
}

static void tell_apart(const struct function_list *functions, enum suffix suffix)
{
	struct function **order = xcalloc(functions->count, sizeof(struct function *));

	for (size_t i = 0; i < functions->count; i++)
		order[i] = &functions->list[i];
	qsort(order, functions->count, sizeof(struct function *), name_compare);

	for (size_t first = 0, end; first < functions->count; first = end) {
		for (end = first + 1; end < functions->count; end++)
			if (strcmp(order[first]->name, order[end]->name) != 0)
				break;
		for (size_t i = first; end - first > 1 && i < end; i++)
			add_suffix(order[i], suffix, i - first + 1);
	}
	free(order);
}

struct function *functions_find(struct symbols *symbols, struct mention *mentions,
				size_t mention_count, size_t *function_count)
{
	struct mention **order = sort_mentions(mentions, mention_count);
	struct function_list functions = { 0 };
	size_t passed = 0;

	if (symbols->count)
		qsort(symbols->list, symbols->count, sizeof(*symbols->list), symbol_compare);

	/* Places only rise, so each mention belongs to the latest function. */
	for (size_t i = 0; i < mention_count; i++) {
		const struct place *place = &order[i]->place;
		struct symbol *symbol;

		while (passed < symbols->count &&
		       place_compare(&symbols->list[passed].start, place) <= 0)
			passed++;
		symbol = passed ? &symbols->list[passed - 1] : NULL;
		if (symbol && covers(&symbol->start, symbol->size, place) &&
		    is_stretched(symbol, order[i]))
			symbol->size = place->offset - symbol->start.offset;
		/* Where nameless code ends is not known, so each address of it stands alone. */
		if (symbol && covers(&symbol->start, symbol->size, place))
			start_function(&functions, *symbol);
		else
			start_function(&functions, (struct symbol){ .start = *place });
		order[i]->function = functions.count - 1;
	}
	free(order);

	tell_apart(&functions, SUFFIX_IMAGE);
	tell_apart(&functions, SUFFIX_OFFSET);
	tell_apart(&functions, SUFFIX_NUMBER);
	*function_count = functions.count;
	return functions.list;
}
