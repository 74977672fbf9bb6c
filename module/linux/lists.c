// SPDX-License-Identifier: GPL-2.0
/*
 * The value profiles that are not plain counters: top-N lists and time order.
 */
#include <linux/bsearch.h>
#include <linux/err.h>
#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "anchor.h"
#include "clang.h"
#include "lists.h"

/* Few sites fill their list, so a large module gets this many nodes a site, and the spares. */
#define NODES_PER_SITE 8
#define SPARE_NODES 32768

/**
 * struct profbuf_entry - a top-N site, or a function's place in the time order
 * @site: for the former
 * @sent: the site's events in the latest snapshot
 * @order: for the latter, the least of earlier loads
 * @counters: the module's own, or NULL while it is not loaded. A site's first one
 *            points here, and is 0 if the module is not followed.
 * @lists: the owner
 * @part: the object's number
 * @is_site: which it is
 */
struct profbuf_entry {
	struct profbuf_topn site;
	u64 sent;
	u64 order;
	u64 *counters;
	struct profbuf_lists *lists;
	u32 part;
	bool is_site;
};

static int by_address(const void *a, const void *b)
{
	const struct profbuf_call_target *x = a, *y = b;

	return (x->address > y->address) - (x->address < y->address);
}

static void count_value(struct profbuf_entry *entry, u64 value)
{
	/* Pairs with the stores that begin and end a pause. */
	if (smp_load_acquire(&entry->lists->paused)) {
		if (READ_ONCE(entry->lists->carries))
			profbuf_port_add(&entry->site.others, 1);
		return;
	}
	if (rcu_is_watching()) {
		profbuf_topn_count(&entry->site, &entry->lists->pool, value);
		return;
	}
	/* No reset waits for a driver of the idle loop, so it must stay off the list. */
	profbuf_port_add(&entry->site.others, 1);
	profbuf_port_add(&entry->lists->pool.dropped, 1);
}

/* The caller is in a read-side section, which retiring and resetting wait for. */
static struct profbuf_entry *entry_at(const u64 *counters)
{
	return (void *)(uintptr_t)READ_ONCE(*counters);
}

void profbuf_value_topn(u64 *counters, u64 value)
{
	struct profbuf_entry *entry;

	rcu_read_lock_sched_notrace();
	entry = entry_at(counters);
	if (entry)
		count_value(entry, value);
	rcu_read_unlock_sched_notrace();
}

/* Only ids are kept. They hold for every load, and give away no address. */
void profbuf_value_call(u64 *counters, uintptr_t address)
{
	const struct profbuf_call_target key = { .address = address }, *target = NULL;
	struct profbuf_entry *entry;

	rcu_read_lock_sched_notrace();
	entry = entry_at(counters);
	if (entry)
		target = __inline_bsearch(&key, entry->lists->targets, entry->lists->nr_targets,
					  sizeof(key), by_address);
	if (target)
		count_value(entry, target->id);
	rcu_read_unlock_sched_notrace();
}

/* Counts the entries and targets, and fills those arrays that exist. Returns the sites. */
static size_t gather(struct profbuf_lists *lists, const struct profbuf_load *load)
{
	const struct profbuf_anchor *anchor;
	size_t sites = 0;
	u32 part = 0;

	lists->nr_entries = 0;
	lists->nr_targets = 0;
	for_each_anchor(anchor, load) {
		size_t nr_targets = anchor->targets_end - anchor->targets;
		struct profbuf_cursor cursor = {};
		struct profbuf_object object;
		u64 *counters;
		u32 index = 0;

		if (anchor->begin == anchor->end || !*anchor->begin)
			continue;
		/* Objects are numbered as in coverage.c, which takes Clang's too. */
		if (!profbuf_object_open(&object, *anchor->begin)) {
			part += profbuf_is_clang(*anchor->begin);
			continue;
		}
		if (lists->targets && nr_targets)
			memcpy(lists->targets + lists->nr_targets, anchor->targets,
			       nr_targets * sizeof(*lists->targets));
		lists->nr_targets += nr_targets;

		while ((counters = profbuf_values_next(&object, &cursor, &index))) {
			struct profbuf_entry entry = { .counters = counters, .lists = lists };

			entry.part = part;
			entry.is_site = cursor.kind - 1 != PROFBUF_KIND_TIME;
			sites += entry.is_site;
			if (lists->entries)
				lists->entries[lists->nr_entries] = entry;
			lists->nr_entries++;
		}
		part++;
	}
	return sites;
}

/* None of the module's code has run yet. */
static void attach(struct profbuf_entry *entry)
{
	if (entry->is_site)
		*entry->counters = (uintptr_t)entry;
}

static void detach(struct profbuf_entry *entry)
{
	u64 *counters = xchg(&entry->counters, NULL);

	if (counters && entry->is_site)
		WRITE_ONCE(*counters, 0);
}

struct profbuf_lists *profbuf_lists_alloc(const struct profbuf_load *load)
{
	struct profbuf_lists sizes = {}, *lists;
	size_t sites = gather(&sizes, load);
	size_t max_values = sites * PROFBUF_MAX_SITE_VALUES;

	if (!sizes.nr_entries)
		return NULL;
	lists = kzalloc(sizeof(*lists), GFP_KERNEL);
	if (!lists)
		return ERR_PTR(-ENOMEM);
	lists->pool.size = sites * NODES_PER_SITE + min_t(size_t, SPARE_NODES, max_values);
	lists->pool.nodes = kvcalloc(lists->pool.size, sizeof(*lists->pool.nodes), GFP_KERNEL);
	lists->targets = kvcalloc(sizes.nr_targets, sizeof(*lists->targets), GFP_KERNEL);
	lists->entries = kvcalloc(sizes.nr_entries, sizeof(*lists->entries), GFP_KERNEL);
	if (!lists->pool.nodes || !lists->targets || !lists->entries) {
		profbuf_lists_free(lists);
		return ERR_PTR(-ENOMEM);
	}
	gather(lists, load);
	sort(lists->targets, lists->nr_targets, sizeof(*lists->targets), by_address, NULL);
	for (size_t i = 0; i < lists->nr_entries; i++)
		attach(&lists->entries[i]);
	return lists;
}

void profbuf_lists_free(struct profbuf_lists *lists)
{
	if (!lists)
		return;
	for (size_t i = 0; i < lists->nr_entries; i++)
		detach(&lists->entries[i]);
	kvfree(lists->entries);
	kvfree(lists->targets);
	kvfree(lists->pool.nodes);
	kfree(lists);
}

/* Takes the module over from @reloaded, which has the same layouts and is left to be freed. */
void profbuf_lists_resume(struct profbuf_lists *lists, struct profbuf_lists *reloaded)
{
	if (!lists)
		return;
	swap(lists->targets, reloaded->targets);
	swap(lists->nr_targets, reloaded->nr_targets);
	for (size_t i = 0; i < lists->nr_entries; i++) {
		swap(lists->entries[i].counters, reloaded->entries[i].counters);
		attach(&lists->entries[i]);
	}
}

static u64 order_of(const struct profbuf_entry *entry)
{
	u64 order = entry->counters ? profbuf_port_read(entry->counters) : 0;

	return min_not_zero(order, entry->order);
}

void profbuf_lists_retire(struct profbuf_lists *lists)
{
	if (!lists)
		return;
	for (size_t i = 0; i < lists->nr_entries; i++) {
		struct profbuf_entry *entry = &lists->entries[i];

		if (!entry->is_site)
			entry->order = order_of(entry);
		detach(entry);
	}
	synchronize_rcu(); /* a parameter's get() may be in a hook */
}

/* What came after the latest snapshot stays in the site's total, without its values. */
static void carry_over(struct profbuf_entry *entry)
{
	const struct profbuf_node *node;
	u64 listed = 0;

	for (node = profbuf_node_at(&entry->site.first); node; node = profbuf_node_at(&node->next))
		listed += node->count;
	profbuf_port_add(&entry->site.others, listed - entry->sent);
	entry->site.first = 0;
}

/* Leaves them paused. With @carry, the next recording begins at the latest snapshot. */
void profbuf_lists_empty(struct profbuf_lists *lists, bool carry)
{
	if (!lists)
		return;
	WRITE_ONCE(lists->carries, carry);
	smp_store_release(&lists->paused, true); /* pairs with the load in count_value() */
	synchronize_rcu();

	for (size_t i = 0; i < lists->nr_entries; i++) {
		struct profbuf_entry *entry = &lists->entries[i];

		if (carry)
			carry_over(entry);
		else
			entry->site = (struct profbuf_topn){};
		entry->order = 0;
		/* The function stamps itself again at its next call. */
		if (entry->counters && !entry->is_site)
			WRITE_ONCE(*entry->counters, 0);
	}
	memset(lists->pool.nodes, 0, lists->pool.size * sizeof(*lists->pool.nodes));
	lists->pool.hint = 0;
	lists->pool.dropped = 0;
}

void profbuf_lists_unpause(struct profbuf_lists *lists)
{
	if (!lists)
		return;
	/* Pairs with the load in count_value(). */
	smp_store_release(&lists->paused, false);
}

/* Returns the number of events. */
static u64 put_site(struct profbuf_encoder *enc, const struct profbuf_topn *site)
{
	u64 events = profbuf_port_read(&site->others);
	const struct profbuf_node *node;

	profbuf_put_uint(enc, events);
	for (node = profbuf_node_at(&site->first); node; node = profbuf_node_at(&node->next)) {
		u64 count = profbuf_port_read(&node->count);

		if (count) {
			profbuf_put_uint(enc, count);
			profbuf_put_uint(enc, node->value);
		}
		events += count;
	}
	profbuf_put_byte(enc, 0);
	return events;
}

void profbuf_lists_put(struct profbuf_encoder *enc, struct profbuf_lists *lists, u32 image)
{
	if (!lists)
		return;
	for (size_t i = 0; i < lists->nr_entries; i++) {
		struct profbuf_entry *entry = &lists->entries[i];

		if (!i || entry[-1].part != entry->part)
			profbuf_record_begin(enc, PROFBUF_RECORD_VALUES, image, 0, entry->part);
		if (entry->is_site)
			entry->sent = put_site(enc, &entry->site);
		else
			profbuf_put_uint(enc, order_of(entry));
		if (i + 1 == lists->nr_entries || entry[1].part != entry->part)
			profbuf_record_end(enc);
	}
	if (profbuf_port_read(&lists->pool.dropped)) {
		profbuf_record_begin(enc, PROFBUF_RECORD_LOSSES, image, 0, PROFBUF_LOSS_VALUES);
		profbuf_put_uint(enc, PROFBUF_LOSS_VALUES);
		profbuf_put_uint(enc, profbuf_port_read(&lists->pool.dropped));
		profbuf_put_uint(enc, 0);
		profbuf_record_end(enc);
	}
}
