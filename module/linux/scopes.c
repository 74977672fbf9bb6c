// SPDX-License-Identifier: GPL-2.0
/*
 * PROFBUF_SCOPE() in modules. Their anchors lead to their sites, so a hook has
 * nothing to register and touches only its own timer.
 */
#define PROFBUF_SCOPES

#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "anchor.h"
#include "scopes.h"
#include "times.h"

/**
 * struct profbuf_kept_scope - what outlives a site
 * @live: the module's own times, or NULL while it is not loaded
 * @name: a copy of the site's
 * @file: likewise
 * @line: likewise
 * @whole: the times of the recording
 * @open: those since the last mark
 */
struct profbuf_kept_scope {
	struct profbuf_times *live;
	char *name;
	char *file;
	u32 line;
	struct profbuf_times whole;
	struct profbuf_times open;
};

static const struct profbuf_callbacks __rcu *callbacks;
static u64 cost;

/* In a driver of the idle loop, nothing would keep their module from going. */
static __always_inline const struct profbuf_callbacks *current_callbacks(void)
{
	return rcu_access_pointer(callbacks) && rcu_is_watching() ?
		       rcu_dereference_sched(callbacks) :
		       NULL;
}

u64 notrace profbuf_scope_enter(const struct profbuf_site *site)
{
	const struct profbuf_callbacks *call;

	rcu_read_lock_sched_notrace();
	call = current_callbacks();
	if (call && call->enter && site->name)
		call->enter(site->name, &site->timer->data);
	rcu_read_unlock_sched_notrace();
	return ktime_get_mono_fast_ns();
}

void notrace profbuf_scope_exit(const struct profbuf_scope *scope)
{
	u64 ticks = profbuf_ticks_since(scope->start, ktime_get_mono_fast_ns());
	const struct profbuf_site *site = scope->site;
	const struct profbuf_callbacks *call;

	profbuf_times_add(&site->timer->times, ticks);
	rcu_read_lock_sched_notrace();
	call = current_callbacks();
	if (call && call->exit && site->name)
		call->exit(site->name, &site->timer->data, ticks);
	rcu_read_unlock_sched_notrace();
}

void profbuf_scope_callbacks(const struct profbuf_callbacks *new)
{
	rcu_assign_pointer(callbacks, new);
	synchronize_rcu();
}

void profbuf_scopes_forget(const struct module *mod)
{
	const struct profbuf_callbacks *call;
	bool owned;

	rcu_read_lock();
	call = rcu_dereference(callbacks);
	owned = call && (within_module((unsigned long)call, mod) ||
			 within_module((unsigned long)call->enter, mod) ||
			 within_module((unsigned long)call->exit, mod));
	rcu_read_unlock();
	if (owned && cmpxchg(&callbacks, RCU_INITIALIZER(call), NULL))
		synchronize_rcu();
}

/* With no name, it is kept from the callbacks. */
static void empty_scope(void)
{
	static struct profbuf_timer timer;
	static const struct profbuf_site site = { .timer = &timer };
	const struct profbuf_scope scope = { &site, profbuf_scope_enter(&site) };

	profbuf_scope_exit(&scope);
}

static u32 count_sites(const struct profbuf_load *load)
{
	const struct profbuf_anchor *anchor;
	u32 count = 0;

	for_each_anchor(anchor, load)
		count += anchor->sites_end - anchor->sites;
	return count;
}

bool profbuf_scopes_in(const struct profbuf_load *load)
{
	return count_sites(load);
}

static int keep(struct profbuf_kept_scope *kept, const struct profbuf_site *site)
{
	kept->name = kept->name ?: kstrndup(site->name, PATH_MAX - 1, GFP_KERNEL);
	kept->file = kept->file ?: kstrndup(site->file, PATH_MAX - 1, GFP_KERNEL);
	kept->line = site->line;
	if (!kept->name || !kept->file)
		return -ENOMEM;
	/* A panic that finds this set finds the names. */
	smp_store_release(&kept->live, &site->timer->times);
	return 0;
}

int profbuf_scopes_attach(struct profbuf_scopes *scopes, const struct profbuf_load *load)
{
	const struct profbuf_anchor *anchor;
	u32 count = count_sites(load), index = 0;
	int err = 0;

	if (!count)
		return 0;
	if (!scopes->list) {
		scopes->list = kvcalloc(count, sizeof(*scopes->list), GFP_KERNEL);
		if (!scopes->list)
			return -ENOMEM;
		smp_store_release(&scopes->count, count); /* after the list, for a panic */
	}
	/* Without a build id, another build can pass for a reload. */
	if (count != scopes->count)
		return -ESTALE;

	cost = cost ?: profbuf_cost_of(empty_scope, ktime_get_mono_fast_ns);
	for_each_anchor(anchor, load) {
		for (const struct profbuf_site *site = anchor->sites; site < anchor->sites_end;
		     site++)
			err = keep(&scopes->list[index++], site) ?: err;
	}
	return err;
}

#define for_each_scope(kept, scopes) \
	for (kept = (scopes)->list; kept < (scopes)->list + (scopes)->count; kept++)

void profbuf_scopes_retire(struct profbuf_scopes *scopes)
{
	struct profbuf_kept_scope *kept;

	profbuf_scopes_drain(scopes);
	for_each_scope(kept, scopes)
		WRITE_ONCE(kept->live, NULL);
}

void profbuf_scopes_uninit(struct profbuf_scopes *scopes)
{
	struct profbuf_kept_scope *kept;

	for_each_scope(kept, scopes) {
		kfree(kept->name);
		kfree(kept->file);
	}
	kvfree(scopes->list);
}

static void combine(struct profbuf_times *sum, const struct profbuf_times *part)
{
	sum->total += part->total;
	sum->least_inverted = max(sum->least_inverted, part->least_inverted);
	sum->greatest = max(sum->greatest, part->greatest);
	for (int i = 0; i < PROFBUF_BUCKETS; i++)
		sum->buckets[i] += part->buckets[i];
}

void profbuf_scopes_drain(struct profbuf_scopes *scopes)
{
	struct profbuf_kept_scope *kept;

	for_each_scope(kept, scopes) {
		struct profbuf_times taken, *live = kept->live;

		if (!live || !profbuf_times_any(live))
			continue;
		for (int i = 0; i < PROFBUF_BUCKETS; i++)
			taken.buckets[i] = profbuf_port_take(&live->buckets[i]);
		taken.total = profbuf_port_take(&live->total);
		taken.least_inverted = profbuf_port_take(&live->least_inverted);
		taken.greatest = profbuf_port_take(&live->greatest);
		combine(&kept->whole, &taken);
		combine(&kept->open, &taken);
	}
}

void profbuf_scopes_mark(struct profbuf_scopes *scopes)
{
	struct profbuf_kept_scope *kept;

	for_each_scope(kept, scopes)
		kept->open = (struct profbuf_times){};
}

void profbuf_scopes_reset(struct profbuf_scopes *scopes)
{
	struct profbuf_kept_scope *kept;

	profbuf_scopes_mark(scopes);
	for_each_scope(kept, scopes)
		kept->whole = (struct profbuf_times){};
}

void profbuf_scopes_put(struct profbuf_encoder *enc, const struct profbuf_scopes *scopes, u32 image,
			u32 interval)
{
	const struct profbuf_kept_scope *kept;

	for_each_scope(kept, scopes) {
		const struct profbuf_times *times = interval ? &kept->open : &kept->whole;

		if (!profbuf_times_any(times))
			continue;
		profbuf_record_begin(enc, PROFBUF_RECORD_SCOPE | (interval ? PROFBUF_DETAIL : 0),
				     image, interval, kept - scopes->list);
		profbuf_put_uint(enc, NSEC_PER_SEC);
		profbuf_put_uint(enc, cost);
		profbuf_put_string(enc, kept->name);
		profbuf_put_string(enc, kept->file);
		profbuf_put_uint(enc, kept->line);
		profbuf_put_uint(enc, times->total);
		profbuf_put_uint(enc, ~times->least_inverted);
		profbuf_put_uint(enc, times->greatest);
		for (int i = 0; i < PROFBUF_BUCKETS; i++)
			profbuf_put_uint(enc, times->buckets[i]);
		profbuf_record_end(enc);
	}
}
