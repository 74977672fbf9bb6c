// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the raw dumps of a target's memory, and says which addresses they hold and which they lack.
 */
#include "lib/capture/ram_dump.h"

/* A debug probe reads this many more bytes sooner than it answers another request. */
#define SMALL_GAP 64

struct range ram_dump_overlap(const struct ram_dump *dump, struct range range)
{
	uint64_t start = MAX(range.address, dump->address);
	uint64_t end = MIN(range.address + range.size, dump->address + dump->contents.size);

	return (struct range){ start, sub_saturating(end, start) };
}

const char *ram_dumps_add(struct ram_dumps *dumps, const char *path, uint64_t address)
{
	struct ram_dump *dump = append(*dumps);
	const char *error;

	*dump = (struct ram_dump){ .path = path, .address = address };
	protect_path(path);
	error = read_file(path, &dump->contents);
	if (error)
		return error;
	if (!dump->contents.size)
		return "it is empty";
	if (dump->contents.size > UINT64_MAX - address)
		return "it runs past the last address";
	for_each(other, *dumps)
		if (other != dump &&
		    ram_dump_overlap(other, (struct range){ address, dump->contents.size }).size)
			return "it overlaps an earlier one; give the dumps of each run to a 'profbuf merge' of their own";
	return NULL;
}

bool ram_dumps_fetch(struct ram_dumps dumps, struct range range, uint8_t *out)
{
	uint64_t held = 0;

	for_each(dump, dumps) {
		struct range part = ram_dump_overlap(dump, range);

		if (out && part.size)
			memcpy(out + (part.address - range.address),
			       dump->contents.data + (part.address - dump->address), part.size);
		held += part.size;
	}
	return held == range.size;
}

static int by_address(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return cmp_int(a->address, b->address);
}

static struct ranges join_neighbours(struct ranges ranges)
{
	struct ranges joined = {};

	array_sort(ranges, by_address);
	for_each(range, ranges) {
		struct range *last = joined.count ? array_last(joined) : NULL;

		if (!range->size)
			continue;
		if (last && sub_saturating(range->address - last->address, last->size) <= SMALL_GAP)
			last->size = MAX(last->size, range->address - last->address + range->size);
		else
			*append(joined) = *range;
	}
	return joined;
}

/* The lowest part of @range that a dump holds, or else an empty one at its end. */
static struct range first_held(struct ram_dumps dumps, struct range range)
{
	struct range first = { range.address + range.size };

	for_each(dump, dumps) {
		struct range part = ram_dump_overlap(dump, range);

		if (part.size && part.address < first.address)
			first = part;
	}
	return first;
}

struct ranges ram_dumps_gaps(struct ram_dumps dumps, struct ranges wanted)
{
	AUTO_FREE struct ranges joined = join_neighbours(wanted);
	struct ranges gaps = {};

	for_each_value(rest, joined) {
		while (rest.size) {
			struct range held = first_held(dumps, rest);
			uint64_t gap = held.address - rest.address;

			if (gap)
				*append(gaps) = (struct range){ rest.address, gap };
			rest.address += gap + held.size;
			rest.size -= gap + held.size;
		}
	}
	return gaps;
}
