// SPDX-License-Identifier: GPL-2.0
/*
 * Works out which function each recorded address belongs to, and gives each function a name
 * that no other has. An address is never credited to a symbol that does not contain it.
 */
#include "lib/profile/profile.h"

/* ftrace's hook is at most this far into a function. */
#define MAX_HOOK_OFFSET 16

/* What is added to equal names, in this order, until they differ. */
enum suffix {
	SUFFIX_IMAGE,
	SUFFIX_OFFSET,
	SUFFIX_NUMBER
};

NAMED_ARRAY(reference_order, struct reference *);

static int section_compare(const struct location *a, const struct location *b)
{
	return cmp_int((uintptr_t)a->build, (uintptr_t)b->build) ?: cmp_int(a->section, b->section);
}

int location_compare(const struct location *a, const struct location *b)
{
	return section_compare(a, b) ?: cmp_int(a->offset, b->offset);
}

static bool covers(const struct location *start, uint64_t size, const struct location *location)
{
	return !section_compare(start, location) && location->offset >= start->offset &&
	       location->offset - start->offset < (size ?: 1);
}

/* Of several symbols at one address, the one to use comes last. */
static int symbol_compare(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;
	int order = location_compare(&a->start, &b->start) ?: cmp_int(a->from_file, b->from_file);

	return order ?: cmp_int(a->size, b->size) ?: span_compare(b->name, a->name);
}

/* An entry may start a function, so it comes before other references to its address. */
static int reference_compare(const void *left, const void *right)
{
	const struct reference *const *a = left, *const *b = right;

	return location_compare(&(*a)->location, &(*b)->location) ?: (*b)->entry - (*a)->entry;
}

static struct reference_order sort_references(struct references references)
{
	struct reference_order order = {};

	for_each(reference, references)
		*append(order) = reference;
	array_sort(order, reference_compare);
	return order;
}

void symbols_merge(struct symbols *symbols, struct set *names)
{
	array_merge(*symbols, symbol_compare, NULL);
	for_each(symbol, *symbols)
		symbol->name = set_intern(names, symbol->name)->key;
}

struct references references_distinct(struct references references)
{
	AUTO_FREE struct reference_order order = sort_references(references);
	struct references distinct = {};

	for_each_run(first, end, order, reference_compare) {
		*append(distinct) = **first;
		while (first < end)
			(*first++)->index = distinct.count - 1;
	}
	return distinct;
}

char *location_name(const struct location *location)
{
	if (!location->build)
		return xstrdup(location->section == PROFBUF_CALLER_INTERRUPT ? "<interrupt>" :
									       "<unknown>");
	return xasprintf("%.64s%s+0x%" PRIx64, location->build->name,
			 location->section == PROFBUF_SECTION_INIT ? ".init" : "",
			 location->offset);
}

/* Starts a function, and ends the last one there. Does nothing if that starts there or later. */
static void start_function(struct functions *functions, struct symbol symbol)
{
	struct function *last = functions->count ? array_last(*functions) : NULL;

	if (last && location_compare(&last->start, &symbol.start) >= 0)
		return;
	if (last && covers(&last->start, last->size, &symbol.start))
		last->size = symbol.start.offset - last->start.offset;
	*append(*functions) = (struct function){
		.start = symbol.start,
		.size = symbol.size ?: 1,
		.named = symbol.name.size,
		.name = symbol.name.size ? span_text(symbol.name) : location_name(&symbol.start),
	};
}

/*
 * A call that enters a module's symbol far from its start shows that the symbol is stretched over
 * functions that strip left nameless, as in the captures of release 0.1.0.
 */
static bool is_stretched(const struct symbol *symbol, const struct reference *reference)
{
	return reference->entry && !symbol->from_file && !is_firmware(symbol->start.build) &&
	       reference->location.offset - symbol->start.offset > MAX_HOOK_OFFSET;
}

/* Two symbols may demangle alike, as a static function and a global one do. */
static int by_name(const void *left, const void *right)
{
	const struct function *const *a = left, *const *b = right;

	return strcmp(demangled((*a)->name), demangled((*b)->name));
}

static int by_name_and_address(const void *left, const void *right)
{
	const struct function *const *a = left, *const *b = right;

	return by_name(a, b) ?: cmp_int(*a, *b);
}

/* A demangler passes over whatever follows an '@'. */
static void add_suffix(struct function *function, enum suffix suffix, size_t number)
{
	AUTO_FREE char *name = function->name;

	if (suffix == SUFFIX_IMAGE)
		function->name = xasprintf("%s@%.64s", name, function->start.build->name);
	else if (suffix == SUFFIX_OFFSET)
		function->name = xasprintf("%s+0x%" PRIx64, name, function->start.offset);
	else
		function->name = xasprintf("%s#%zu", name, number);
}

static void tell_apart(struct functions functions, enum suffix suffix)
{
	AUTO_FREE ARRAY(struct function *) order = {};

	for_each(function, functions)
		*append(order) = function;
	array_sort(order, by_name_and_address);
	for_each_run(first, end, order, by_name)
		for (struct function **at = first; end - first > 1 && at < end; at++)
			if ((*at)->start.build)
				add_suffix(*at, suffix, at - first + 1);
}

struct functions functions_find(struct symbols symbols, struct references references)
{
	AUTO_FREE struct reference_order order = sort_references(references);
	struct functions functions = {};
	struct symbol *symbol = NULL;
	size_t passed = 0;

	/* Addresses only rise, so each reference belongs to the latest function. */
	array_sort(symbols, symbol_compare);
	for_each_value(reference, order) {
		const struct location *at = &reference->location;

		while (passed < symbols.count &&
		       location_compare(&symbols.items[passed].start, at) <= 0)
			symbol = &symbols.items[passed++];
		if (symbol && covers(&symbol->start, symbol->size, at) &&
		    is_stretched(symbol, reference))
			symbol->size = at->offset - symbol->start.offset;
		/* Where nameless code ends is not known, so each address of it stands alone. */
		if (symbol && covers(&symbol->start, symbol->size, at))
			start_function(&functions, *symbol);
		else
			start_function(&functions, (struct symbol){ .start = *at });
		reference->index = functions.count - 1;
	}
	for (enum suffix suffix = SUFFIX_IMAGE; suffix <= SUFFIX_NUMBER; suffix++)
		tell_apart(functions, suffix);
	return functions;
}
