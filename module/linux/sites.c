// SPDX-License-Identifier: GPL-2.0
/*
 * Arcs and samples, once their addresses have become offsets into images.
 */
#include <linux/slab.h>

#include "callers.h"
#include "compat/compat.h"
#include "image.h"
#include "panic.h"
#include "symbols.h"
#include "timing.h"

/* Compared word by word, in this order. A sample has no caller. */
union site_key {
	struct {
		u32 type;
		u32 section;
		u32 offset;
		u32 caller_image;
		u32 caller_section;
		u32 caller_offset;
	};
	u32 words[6];
};

/* A count, and for a timed arc its self and total times. */
struct site {
	struct rb_node node;
	union site_key key;
	struct {
		u64 now;
		u64 marked;
	} values[];
};

static unsigned int nr_values(const union site_key *key)
{
	return key->type == PROFBUF_RECORD_TIMES ? 3 : 1;
}

#define to_site(entry) rb_entry(entry, struct site, node)

static unsigned int nr_sites;

static int compare_key(const void *wanted, const struct rb_node *node)
{
	const union site_key *a = wanted, *b = &to_site(node)->key;

	for (size_t i = 0; i < ARRAY_SIZE(a->words); i++) {
		if (a->words[i] != b->words[i])
			return a->words[i] < b->words[i] ? -1 : 1;
	}
	return 0;
}

static bool site_less(struct rb_node *a, const struct rb_node *b)
{
	return compare_key(&to_site(a)->key, b) < 0;
}

static int add_count(struct profbuf_sites *sites, const union site_key *key,
		     const struct profbuf_slot *slot)
{
	const struct profbuf_timed_arc *timed = (const void *)slot;
	struct rb_node *node = rb_find(key, &sites->counts, compare_key);
	struct site *site;

	if (node) {
		site = to_site(node);
	} else {
		if (nr_sites == PROFBUF_MAX_SITES)
			return -ENOMEM;
		site = profbuf_alloc(struct_size(site, values, nr_values(key)));
		if (!site)
			return -ENOMEM;
		site->key = *key;
		rb_add(&site->node, &sites->counts, site_less);
		sites->nr_arcs += key->type != PROFBUF_RECORD_SAMPLES;
		nr_sites++;
	}
	site->values[0].now += slot->count;
	if (key->type == PROFBUF_RECORD_SAMPLES)
		sites->samples += slot->count;
	if (key->type == PROFBUF_RECORD_TIMES) {
		site->values[1].now += timed->self;
		site->values[2].now += timed->total;
	}
	return 0;
}

static int add_sample(const struct profbuf_slot *slot)
{
	union site_key key = { .type = PROFBUF_RECORD_SAMPLES };
	struct profbuf_place place;
	int err = profbuf_symbols_resolve(&place, slot->to);

	if (err)
		return err;
	key.section = place.section;
	key.offset = place.offset;
	return add_count(&place.load->image->sites, &key, slot);
}

static int add_arc(enum profbuf_source source, const struct profbuf_slot *slot)
{
	union site_key key = { .type = source == PROFBUF_SOURCE_TIMING ? PROFBUF_RECORD_TIMES :
									 PROFBUF_RECORD_ARCS };
	unsigned long from = profbuf_callers_find(source, slot);
	struct profbuf_place callee, caller;
	int err = profbuf_symbols_resolve(&callee, slot->to);

	if (err)
		return err;
	key.section = callee.section;
	key.offset = callee.offset;

	/* After a call that ends a function, the return address is already in the next. */
	if (from && !profbuf_symbols_resolve(&caller, from - 1)) {
		key.caller_image = caller.load->image->number;
		key.caller_section = caller.section;
		key.caller_offset = caller.offset + 1;
	}
	return add_count(&callee.load->image->sites, &key, slot);
}

/* ftrace lets a glob match in modules too, whose own hooks would count the call again. */
static bool strayed(const struct profbuf_slot *slot)
{
	struct profbuf_place place;

	if (!profbuf_load_locate(&place, slot->to) || !place.load->mod)
		return false;
	if (!place.load->counted)
		profbuf_recording.losses[PROFBUF_LOSS_GLOB_IN_MODULE] += slot->count;
	return true;
}

/* Moves a slot's count into its image, or into the losses. */
void profbuf_sites_add(enum profbuf_source source, const struct profbuf_slot *slot)
{
	u64 *losses = profbuf_recording.losses;
	int err;

	if (source == PROFBUF_SOURCE_SAMPLES) {
		err = add_sample(slot);
		if (err == -ENOENT)
			losses[PROFBUF_LOSS_SAMPLES_OUTSIDE] += slot->count;
		else if (err)
			losses[PROFBUF_LOSS_SAMPLES] += slot->count;
		return;
	}

	if (source == PROFBUF_SOURCE_GLOBS && strayed(slot))
		return;
	if (slot->to == PROFBUF_TRIAL)
		return;
	if (add_arc(source, slot))
		losses[PROFBUF_LOSS_CALLS] += slot->count;
}

void profbuf_sites_mark(struct profbuf_sites *sites)
{
	for (struct rb_node *node = rb_first(&sites->counts); node; node = rb_next(node)) {
		struct site *site = to_site(node);

		for (unsigned int i = 0; i < nr_values(&site->key); i++)
			site->values[i].marked = site->values[i].now;
	}
}

void profbuf_sites_clear(struct profbuf_sites *sites)
{
	struct site *site, *next;

	rbtree_postorder_for_each_entry_safe(site, next, &sites->counts, node) {
		kfree(site);
		nr_sites--;
	}
	profbuf_symbols_clear(&sites->symbols);
	*sites = (struct profbuf_sites){};
}

static u32 part_of(const struct site *site)
{
	return profbuf_part_of(site->key.section, site->key.offset);
}

static u64 value_of(const struct site *site, unsigned int index, u32 interval)
{
	return site->values[index].now - (interval ? site->values[index].marked : 0);
}

static bool has_values(const struct site *site, u32 interval)
{
	for (unsigned int i = 0; i < nr_values(&site->key); i++) {
		if (value_of(site, i, interval))
			return true;
	}
	return false;
}

static void put_site(struct profbuf_encoder *enc, const struct site *site, u32 interval)
{
	const union site_key *key = &site->key;

	if (key->type != PROFBUF_RECORD_SAMPLES) {
		profbuf_put_uint(enc, key->caller_image);
		profbuf_put_uint(enc, key->caller_section);
		profbuf_put_uint(enc, key->caller_offset);
	}
	profbuf_put_uint(enc, key->section);
	profbuf_put_uint(enc, key->offset);
	for (unsigned int i = 0; i < nr_values(key); i++)
		profbuf_put_uint(enc, value_of(site, i, interval));
}

void profbuf_sites_put(struct profbuf_encoder *enc, const struct profbuf_sites *sites, u32 image,
		       u32 interval)
{
	unsigned int flags = interval ? PROFBUF_DETAIL : 0;
	const struct site *first = NULL;

	if (!interval)
		profbuf_symbols_put(enc, &sites->symbols, image);
	for (struct rb_node *node = rb_first(&sites->counts); node; node = rb_next(node)) {
		const struct site *site = to_site(node);

		if (!has_values(site, interval))
			continue;
		if (!first || first->key.type != site->key.type ||
		    part_of(first) != part_of(site)) {
			if (first)
				profbuf_record_end(enc);
			first = site;
			profbuf_record_begin(enc, site->key.type | flags, image, interval,
					     part_of(site));
			if (site->key.type == PROFBUF_RECORD_SAMPLES)
				profbuf_put_uint(enc, profbuf_recording.rate);
			if (site->key.type == PROFBUF_RECORD_TIMES)
				profbuf_timing_put_head(enc);
		}
		put_site(enc, site, interval);
	}
	if (first)
		profbuf_record_end(enc);
}
