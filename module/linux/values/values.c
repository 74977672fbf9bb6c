// SPDX-License-Identifier: GPL-2.0
/*
 * The value profiles that are not plain counters: the commonest values at each top-N site, and
 * the order in which functions first ran. The other value profiles are coverage's counters.
 */
#include <linux/bsearch.h>
#include <linux/sort.h>

#include "kind.h"
#include "values.h"

/* Few sites fill their list, so a large module gets this many nodes a site, and the spares. */
#define NODES_PER_SITE 8
#define SPARE_NODES 32768

/* One entry of a VALUES record: a top-N site, or a function's place in the time order. */
struct entry {
	bool is_site;
	/* The object's number. */
	u32 part;
	/* The module's own counters, or NULL while it is not loaded. A site's first points here. */
	u64 *counters;
	struct profile *profile;
	/* For a site: its list, and its events in the latest snapshot. */
	struct profbuf_topn site;
	u64 sent;
	/* For a function: its earliest place in the loads before this one. */
	u64 order;
};

/*
 * The value profiles of one image. The hooks count straight into @pool and the sites, without a
 * lock, so these outlive the module. profbuf.lock protects the rest.
 */
struct profile {
	struct profbuf_pool pool;
	/* The loaded module's functions that can be called indirectly, in order of address. */
	struct profbuf_call_target *targets;
	size_t nr_targets;
	size_t nr_entries;
	struct entry entries[];
};

#define for_each_entry(entry, profile)                 \
	for (struct entry *entry = (profile)->entries; \
	     entry < (profile)->entries + (profile)->nr_entries; entry++)

#define for_each_topn_node(node, site)                                                \
	for (const struct profbuf_node *node = profbuf_node_at(&(site)->first); node; \
	     node = profbuf_node_at(&node->next))

extern struct profbuf_kind profbuf_values_kind;

/* During a pause: the counters were read before it, so its events are the new recording's. */
static bool count_while_paused;

/* The data in each image. It is NULL unless the module has value profiles. */
static struct profile **profile_of(const struct profbuf_image *image)
{
	return profbuf_image_data(image, &profbuf_values_kind);
}

static int by_address(const void *a, const void *b)
{
	const struct profbuf_call_target *x = a, *y = b;

	return (x->address > y->address) - (x->address < y->address);
}

static void count_value(struct entry *entry, u64 value)
{
	/* Pairs with the stores in values_pause() and profbuf_unpause(). */
	if (smp_load_acquire(&profbuf.paused)) {
		if (READ_ONCE(count_while_paused))
			profbuf_port_add(&entry->site.others, 1);
		return;
	}
	if (rcu_is_watching()) {
		profbuf_topn_count(&entry->site, &entry->profile->pool, value);
		return;
	}
	/* No reset waits for a driver of the idle loop, so it must stay off the list. */
	profbuf_port_add(&entry->site.others, 1);
	profbuf_port_add(&entry->profile->pool.dropped, 1);
}

/*
 * NULL for a site that is not recorded. Unloading and resetting wait for the caller's RCU section.
 */
static struct entry *entry_at(const u64 *counters)
{
	return (void *)(uintptr_t)READ_ONCE(*counters);
}

void profbuf_value_topn(u64 *counters, u64 value)
{
	struct entry *entry;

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
	struct entry *entry;

	rcu_read_lock_sched_notrace();
	entry = entry_at(counters);
	if (entry)
		target = __inline_bsearch(&key, entry->profile->targets, entry->profile->nr_targets,
					  sizeof(key), by_address);
	if (target)
		count_value(entry, target->id);
	rcu_read_unlock_sched_notrace();
}

struct sizes {
	u32 objects;
	size_t entries;
	size_t sites;
	size_t targets;
};

/* Counts what the module has. With a @profile, it also fills in its entries and targets. */
static struct sizes scan(const struct module *mod, struct profile *profile)
{
	const struct profbuf_anchor *anchor;
	struct sizes sizes = {};

	for_each_anchor(anchor, mod) {
		size_t nr_targets = anchor->targets_end - anchor->targets;
		struct profbuf_cursor cursor = {};
		struct profbuf_object object;
		u64 *counters;
		u32 index = 0;

		if (!profbuf_anchor_open(anchor, &object))
			continue;
		if (profile && nr_targets)
			memcpy(profile->targets + sizes.targets, anchor->targets,
			       nr_targets * sizeof(*profile->targets));
		sizes.targets += nr_targets;

		while (profbuf_object_has_values(&object) &&
		       (counters = profbuf_values_next(&object, &cursor, &index))) {
			struct entry *entry = profile ? &profile->entries[sizes.entries] : NULL;
			bool is_site = cursor.kind - 1 != PROFBUF_GCC_TIME_PROFILE;

			sizes.entries++;
			sizes.sites += is_site;
			if (!entry)
				continue;
			entry->is_site = is_site;
			entry->part = sizes.objects;
			entry->profile = profile;
			entry->counters = counters;
		}
		sizes.objects++;
	}
	return sizes;
}

static struct profile *alloc_profile(const struct sizes *sizes)
{
	size_t values = sizes->sites * PROFBUF_MAX_SITE_VALUES;
	size_t spares = min_t(size_t, SPARE_NODES, values);
	struct profile *profile =
		kvzalloc(struct_size(profile, entries, sizes->entries), GFP_KERNEL);

	if (!profile)
		return NULL;
	profile->nr_entries = sizes->entries;
	profile->pool.size = sizes->sites * NODES_PER_SITE + spares;
	profile->pool.nodes =
		kvcalloc(profile->pool.size, sizeof(*profile->pool.nodes), GFP_KERNEL);
	if (profile->pool.nodes)
		return profile;
	kvfree(profile);
	return NULL;
}

/*
 * A profile from an earlier load fits, since loads share an image only if their layouts are equal.
 */
static bool attach(const struct profbuf_load *load, const struct sizes *sizes)
{
	struct profbuf_call_target *targets =
		kvcalloc(sizes->targets, sizeof(*targets), GFP_KERNEL);
	struct profile **home = profile_of(load->image);
	struct profile *profile = targets ? *home ?: alloc_profile(sizes) : NULL;

	if (!profile) {
		kvfree(targets);
		return false;
	}
	kvfree(profile->targets);
	profile->targets = targets;
	profile->nr_targets = sizes->targets;
	scan(load->mod, profile);
	sort(targets, sizes->targets, sizeof(*targets), by_address, NULL);
	for_each_entry(entry, profile) {
		if (entry->is_site)
			*entry->counters = (uintptr_t)entry;
	}
	smp_store_release(home, profile); /* a panic must find it complete */
	return true;
}

static int values_load(struct profbuf_load *load)
{
	struct sizes sizes = scan(load->mod, NULL);

	/* If coverage had no room, there may be no image, and no layouts to give values meaning. */
	if (!sizes.entries || load->losses[PROFBUF_LOSS_OBJECTS] || attach(load, &sizes))
		return 0;
	pr_warn("%s: no value profiles: no room for them\n", profbuf_load_name(load));
	profbuf_load_lose(load, PROFBUF_LOSS_UNRECORDED, 1);
	return 0;
}

static u64 order_of(const struct entry *entry)
{
	u64 order = entry->counters ? profbuf_port_read(entry->counters) : 0;

	return min_not_zero(order, entry->order);
}

static void detach(struct profile *profile)
{
	for_each_entry(entry, profile) {
		u64 *counters;

		if (!entry->is_site)
			entry->order = order_of(entry);
		counters = xchg(&entry->counters, NULL);
		if (counters && entry->is_site)
			WRITE_ONCE(*counters, 0);
	}
}

static void values_unload(struct profbuf_load *load)
{
	if (!load->image || !*profile_of(load->image))
		return;
	detach(*profile_of(load->image));
	synchronize_rcu(); /* a parameter's get() may be in a hook */
}

static void values_free(struct profbuf_image *image)
{
	struct profile *profile = *profile_of(image);

	if (!profile)
		return;
	detach(profile); /* from vmlinux, which is never unloaded */
	kvfree(profile->targets);
	kvfree(profile->pool.nodes);
	kvfree(profile);
}

/* Events that came after the latest snapshot stay in the site's total, without their values. */
static void carry_over(struct entry *entry)
{
	u64 listed = 0;

	for_each_topn_node(node, &entry->site)
		listed += node->count;
	profbuf_port_add(&entry->site.others, listed - entry->sent);
	entry->site.first = 0;
}

/* A list cannot be subtracted, so it is emptied while the hooks are kept out. */
static void values_pause(bool was_read)
{
	struct profbuf_image *image;

	WRITE_ONCE(count_while_paused, was_read);
	for_each_image(image) {
		struct profile *profile = *profile_of(image);

		if (!profile)
			continue;
		if (!profbuf.paused) {
			smp_store_release(&profbuf.paused, true); /* pairs with count_value() */
			synchronize_rcu();
		}
		for_each_entry(entry, profile) {
			if (was_read)
				carry_over(entry);
			else
				entry->site = (struct profbuf_topn){};
			entry->order = 0;
			/* The function stamps itself again at its next call. */
			if (entry->counters && !entry->is_site)
				WRITE_ONCE(*entry->counters, 0);
		}
		memset(profile->pool.nodes, 0, profile->pool.size * sizeof(*profile->pool.nodes));
		profile->pool.hint = 0;
		profile->pool.dropped = 0;
	}
}

/* Returns the number of events. */
static u64 put_site(struct profbuf_encoder *enc, const struct profbuf_topn *site)
{
	u64 events = profbuf_port_read(&site->others);

	profbuf_put_uint(enc, events);
	for_each_topn_node(node, site) {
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

/* Intervals have no value profiles. */
static void values_encode(struct profbuf_image *image, struct profbuf_encoder *enc, u32 interval)
{
	struct profile *profile = *profile_of(image);

	if (!profile || interval)
		return;
	for (size_t i = 0; i < profile->nr_entries; i++) {
		struct entry *entry = &profile->entries[i];

		if (!i || entry[-1].part != entry->part)
			profbuf_image_record(enc, image, PROFBUF_RECORD_VALUES, 0, entry->part);
		if (entry->is_site)
			entry->sent = put_site(enc, &entry->site);
		else
			profbuf_put_uint(enc, order_of(entry));
		if (i + 1 == profile->nr_entries || entry[1].part != entry->part)
			profbuf_record_end(enc);
	}
	profbuf_encode_loss(enc, image, 0, PROFBUF_LOSS_VALUES,
			    profbuf_port_read(&profile->pool.dropped));
}

PROFBUF_KIND(values) = {
	.image_size = sizeof(struct profile *),
	.load = values_load,
	.unload = values_unload,
	.encode = values_encode,
	.pause = values_pause,
	.free = values_free,
};
