// SPDX-License-Identifier: GPL-2.0
/*
 * An image's arcs and samples, once their addresses have become offsets. Each keeps its total and
 * its value at the last mark, and the difference is the open interval.
 */
#include "tables/tables.h"

/* Compared word by word, in this order. A sample has no caller. */
union bin_key {
	struct {
		u32 record;
		u32 section;
		u32 offset;
		u32 caller_image;
		u32 caller_section;
		u32 caller_offset;
	};
	u32 words[6];
};

/* A count, and for a timed arc also its self and total times. */
struct bin {
	struct rb_node node;
	union bin_key key;
	struct {
		u64 now;
		u64 marked;
	} values[];
};

#define to_bin(entry) rb_entry_safe(entry, struct bin, node)

#define for_each_bin(bin, image)                                                          \
	for (struct bin *bin = to_bin(rb_first(&profbuf_histogram_of(image)->bins)); bin; \
	     bin = to_bin(rb_next(&bin->node)))

/* In all images. */
static unsigned int nr_bins;

static unsigned int nr_values(const union bin_key *key)
{
	return key->record == PROFBUF_RECORD_TIMES ? 3 : 1;
}

static int compare_key(const void *wanted, const struct rb_node *node)
{
	const union bin_key *a = wanted, *b = &rb_entry(node, struct bin, node)->key;

	for (size_t i = 0; i < ARRAY_SIZE(a->words); i++) {
		if (a->words[i] != b->words[i])
			return a->words[i] < b->words[i] ? -1 : 1;
	}
	return 0;
}

static bool bin_less(struct rb_node *a, const struct rb_node *b)
{
	return compare_key(&rb_entry(a, struct bin, node)->key, b) < 0;
}

static struct bin *get_bin(struct profbuf_histogram *histogram, const union bin_key *key)
{
	struct bin *bin = to_bin(rb_find(key, &histogram->bins, compare_key));

	if (bin || nr_bins == PROFBUF_MAX_ADDRESSES)
		return bin;
	bin = profbuf_alloc(struct_size(bin, values, nr_values(key)));
	if (!bin)
		return NULL;
	bin->key = *key;
	rb_add(&bin->node, &histogram->bins, bin_less);
	histogram->nr_arcs += key->record != PROFBUF_RECORD_SAMPLES;
	nr_bins++;
	return bin;
}

/* Leaves the caller's fields 0 if it is unknown. */
static void set_caller(union bin_key *key, const struct profbuf_slot *slot)
{
	bool timed = key->record == PROFBUF_RECORD_TIMES;
	unsigned long from = PROFBUF_HAVE_DECODER ? profbuf_callers_find(slot, timed) : slot->from;
	struct profbuf_location caller;

	/* After a call that ends a function, the return address is already in the next. */
	if (!from || profbuf_symbols_add(&caller, from - 1))
		return;
	key->caller_image = caller.load->image->number;
	key->caller_section = caller.section;
	key->caller_offset = caller.offset + 1;
}

static int add_slot(enum profbuf_record_type record, const struct profbuf_slot *slot)
{
	const struct profbuf_timed_arc *timed = (const void *)slot;
	union bin_key key = { .record = record };
	struct profbuf_histogram *histogram;
	struct profbuf_location where;
	int err = profbuf_symbols_add(&where, slot->to);
	struct bin *bin;

	if (err)
		return err;
	key.section = where.section;
	key.offset = where.offset;
	if (record != PROFBUF_RECORD_SAMPLES)
		set_caller(&key, slot);
	histogram = profbuf_histogram_of(where.load->image);
	bin = get_bin(histogram, &key);
	if (!bin)
		return -ENOMEM;

	bin->values[0].now += slot->count;
	if (record == PROFBUF_RECORD_SAMPLES)
		histogram->nr_samples += slot->count;
	if (record == PROFBUF_RECORD_TIMES) {
		bin->values[1].now += timed->self;
		bin->values[2].now += timed->total;
	}
	return 0;
}

/* Moves a slot's count into its image, or into the losses. */
void profbuf_histogram_add(const struct profbuf_tables *tables, const struct profbuf_slot *slot)
{
	int err = tables->discard && tables->discard(slot) ? 0 : add_slot(tables->record, slot);

	if (err == -ENOENT && tables->record == PROFBUF_RECORD_SAMPLES)
		profbuf.losses[PROFBUF_LOSS_SAMPLES_OUTSIDE] += slot->count;
	else if (err)
		profbuf.losses[tables->loss] += slot->count;
}

void profbuf_histogram_mark(struct profbuf_image *image)
{
	for_each_bin(bin, image) {
		for (unsigned int i = 0; i < nr_values(&bin->key); i++)
			bin->values[i].marked = bin->values[i].now;
	}
}

void profbuf_histogram_clear(struct profbuf_image *image)
{
	struct profbuf_histogram *histogram = profbuf_histogram_of(image);
	struct bin *bin, *next;

	rbtree_postorder_for_each_entry_safe(bin, next, &histogram->bins, node) {
		kfree(bin);
		nr_bins--;
	}
	profbuf_symbols_free(&histogram->symbols);
	*histogram = (struct profbuf_histogram){};
}

static u32 part_of(const union bin_key *key)
{
	return profbuf_part_of(key->section, key->offset);
}

static u64 value_of(const struct bin *bin, unsigned int index, u32 interval)
{
	return bin->values[index].now - (interval ? bin->values[index].marked : 0);
}

static bool has_values(const struct bin *bin, u32 interval)
{
	for (unsigned int i = 0; i < nr_values(&bin->key); i++) {
		if (value_of(bin, i, interval))
			return true;
	}
	return false;
}

static void put_head(struct profbuf_encoder *enc, u32 record, const struct list_head *all_tables)
{
	const struct profbuf_tables *tables;

	list_for_each_entry(tables, all_tables, node) {
		if (tables->record == record && tables->put_head)
			tables->put_head(enc);
	}
}

/* Bins are in order of record type and address, so those of one record are next to each other. */
void profbuf_histogram_encode(struct profbuf_image *image, struct profbuf_encoder *enc,
			      u32 interval, const struct list_head *all_tables)
{
	const union bin_key *first = NULL;

	for_each_bin(bin, image) {
		const union bin_key *key = &bin->key;

		if (!has_values(bin, interval))
			continue;
		if (!first || first->record != key->record || part_of(first) != part_of(key)) {
			if (first)
				profbuf_record_end(enc);
			first = key;
			profbuf_image_record(enc, image, key->record, interval, part_of(key));
			put_head(enc, key->record, all_tables);
		}
		if (key->record != PROFBUF_RECORD_SAMPLES)
			profbuf_put_caller(enc, key->caller_image, key->caller_section,
					   key->caller_offset);
		profbuf_put_address(enc, key->section, key->offset);
		for (unsigned int i = 0; i < nr_values(key); i++)
			profbuf_put_uint(enc, value_of(bin, i, interval));
	}
	if (first)
		profbuf_record_end(enc);
}
