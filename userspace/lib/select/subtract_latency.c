// SPDX-License-Identifier: GPL-2.0
/*
 * Subtracts the entries of one LATENCY record from those of a later one. An entry is known by its
 * function and its actor, and one record may have several for the same two.
 */
#include "lib/select/select.h"

/* An entry's sums come first, and then each bucket of its histogram. */
#define SUMS 4

struct figure {
	size_t entry;
	uint64_t place;
	uint64_t later, earlier;
};

struct table {
	ARRAY(struct figure) figures;
	ARRAY(struct span) names; /* each entry's function and actor, as they are sent */
	struct set known;
};

static size_t read_name(struct table *table, struct cursor *cursor)
{
	struct span name = { cursor->at, cursor->left };
	size_t entry;

	cursor_uint(cursor); /* section */
	cursor_uint(cursor); /* offset */
	cursor_uint(cursor); /* context */
	cursor_string(cursor); /* task */
	name.size -= cursor->left;
	entry = set_intern(&table->known, name)->index;
	if (entry == table->names.count)
		*append(table->names) = name;
	return entry;
}

static void add_figure(struct table *table, size_t entry, uint64_t place, uint64_t value,
		       bool later)
{
	*append(table->figures) =
		(struct figure){ entry, place, later ? value : 0, later ? 0 : value };
}

static void read_entries(struct table *table, struct cursor *cursor, bool later)
{
	while (cursor->left) {
		size_t entry = read_name(table, cursor);
		uint64_t place, calls;

		for (place = 0; place < SUMS; place++)
			add_figure(table, entry, place, cursor_uint(cursor), later);
		while ((calls = cursor_uint(cursor))) {
			place = add_saturating(place, cursor_uint(cursor));
			add_figure(table, entry, place, calls, later);
		}
	}
}

static int by_entry(const void *left, const void *right)
{
	return cmp_int(((const struct figure *)left)->entry, ((const struct figure *)right)->entry);
}

static int by_place(const void *left, const void *right)
{
	const struct figure *a = left, *b = right;

	return by_entry(a, b) ?: cmp_int(a->place, b->place);
}

static void combine(void *kept, void *other)
{
	struct figure *sum = kept, *figure = other;

	sum->later = add_saturating(sum->later, figure->later);
	sum->earlier = add_saturating(sum->earlier, figure->earlier);
}

/* Every entry stays, so that --task still matches a task that has been idle. */
void subtract_latency(struct buffer *out, struct cursor *later, struct cursor *earlier)
{
	struct table table = {};

	read_entries(&table, later, true);
	read_entries(&table, earlier, false);
	array_merge(table.figures, by_place, combine);
	for_each_run(first, end, table.figures, by_entry) {
		struct span name = table.names.items[first->entry];
		uint64_t previous = SUMS;

		buffer_add(out, name.data, name.size);
		for (const struct figure *figure = first; figure < end; figure++) {
			uint64_t gain = sub_saturating(figure->later, figure->earlier);

			if (figure->place < SUMS) {
				buffer_uint(out, gain);
			} else if (gain) {
				buffer_uint(out, gain);
				buffer_uint(out, figure->place - previous);
				previous = figure->place;
			}
		}
		buffer_uint(out, 0);
	}
	free(table.figures.items);
	free(table.names.items);
	set_free(&table.known);
}
