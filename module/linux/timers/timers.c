// SPDX-License-Identifier: GPL-2.0
/*
 * The timers' table of operations, and PROFBUF_SCOPE() in modules. A module's anchors lead to its
 * scopes, so a hook has nothing to register and touches only its own timer.
 */
#include "timers/timers.h"

/* What is kept of a PROFBUF_SCOPE(), which outlives its module. */
struct scope {
	/* The module's own times, which the hooks add to; or NULL while it is not loaded. */
	struct profbuf_times *source;
	char *name;
	char *file;
	u32 line;
	/* The times of the recording, and those since the last mark. */
	struct profbuf_times total;
	struct profbuf_times open;
};

/* The data in each image: its scopes, in the module's order. profbuf.lock protects it. */
struct scopes {
	struct scope *list;
	u32 count;
};

extern struct profbuf_kind profbuf_timers_kind;

static struct scopes *scopes_of(const struct profbuf_image *image)
{
	return profbuf_image_data(image, &profbuf_timers_kind);
}

#define for_each_scope(scope, image)                       \
	for (struct scope *scope = scopes_of(image)->list; \
	     scope < scopes_of(image)->list + scopes_of(image)->count; scope++)

static const struct profbuf_callbacks __rcu *callbacks;
static u32 cost;

/* Where RCU is not watching, as in the idle loop, nothing would keep their module from going. */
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

/* Ends the callbacks if they are @mod's. */
static void forget_callbacks(const struct module *mod)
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

/* For measuring the hooks' cost. It has no name, so the callbacks do not see it. */
static void empty_scope(void)
{
	static struct profbuf_timer timer;
	static const struct profbuf_site site = { .timer = &timer };
	const struct profbuf_scope scope = { &site, profbuf_scope_enter(&site) };

	profbuf_scope_exit(&scope);
}

static int attach_scope(struct scope *scope, const struct profbuf_site *site)
{
	scope->name = scope->name ?: kstrndup(site->name, PATH_MAX - 1, GFP_KERNEL);
	scope->file = scope->file ?: kstrndup(site->file, PATH_MAX - 1, GFP_KERNEL);
	scope->line = site->line;
	if (!scope->name || !scope->file)
		return -ENOMEM;
	/* A panic that finds this set finds the names. */
	smp_store_release(&scope->source, &site->timer->times);
	return 0;
}

static int attach_scopes(struct scopes *scopes, const struct module *mod, u32 count)
{
	const struct profbuf_anchor *anchor;
	u32 index = 0;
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
	for_each_anchor(anchor, mod) {
		for (const struct profbuf_site *site = anchor->sites; site < anchor->sites_end;
		     site++)
			err = attach_scope(&scopes->list[index++], site) ?: err;
	}
	return err;
}

/* The data in each load. */
static bool *holds_clock(const struct profbuf_load *load)
{
	return profbuf_load_data(load, &profbuf_timers_kind);
}

static int start_timing(struct profbuf_load *load)
{
	int err = profbuf_functions_prepare() ?: profbuf_clock_get();

	*holds_clock(load) = !err;
	return err;
}

static int timers_load(struct profbuf_load *load)
{
	const struct profbuf_anchor *anchor;
	bool timed = false;
	int err = -ENOMEM;
	u32 count = 0;

	for_each_anchor(anchor, load->mod) {
		count += anchor->sites_end - anchor->sites;
		timed |= anchor->timed;
	}
	if (!timed && !count)
		return 0;
	if (profbuf_image_of(load))
		err = attach_scopes(scopes_of(load->image), load->mod, count);
	if (timed)
		err = start_timing(load) ?: err;
	load->nr_call_hooks += timed;
	if (err) {
		pr_warn("%s: cannot start its timers: %pe\n", profbuf_load_name(load),
			ERR_PTR(err));
		profbuf_load_lose(load, PROFBUF_LOSS_UNRECORDED, 1);
	}
	return 0;
}

static bool has_calls(const struct profbuf_times *times)
{
	for (int i = 0; i < PROFBUF_BUCKETS; i++) {
		if (profbuf_port_read(&times->buckets[i]))
			return true;
	}
	return false;
}

static void combine(struct profbuf_times *sum, const struct profbuf_times *part)
{
	sum->total += part->total;
	sum->least_inverted = max(sum->least_inverted, part->least_inverted);
	sum->greatest = max(sum->greatest, part->greatest);
	for (int i = 0; i < PROFBUF_BUCKETS; i++)
		sum->buckets[i] += part->buckets[i];
}

/* A scope's times are on their way to its sums, and a panic would miss them. */
static bool in_transit;

static void drain_scope(struct scope *scope)
{
	struct profbuf_times taken, *source = scope->source;

	if (!source || !has_calls(source))
		return;
	smp_store_mb(in_transit, true); /* pairs with timers_drain() in a panic */
	for (int i = 0; i < PROFBUF_BUCKETS; i++)
		taken.buckets[i] = profbuf_port_take(&source->buckets[i]);
	taken.total = profbuf_port_take(&source->total);
	taken.least_inverted = profbuf_port_take(&source->least_inverted);
	taken.greatest = profbuf_port_take(&source->greatest);
	combine(&scope->total, &taken);
	combine(&scope->open, &taken);
	smp_store_release(&in_transit, false); /* likewise */
}

static void timers_drain(void)
{
	struct profbuf_image *image;

	/* Pairs with the stores in drain_scope(). */
	profbuf.losses[PROFBUF_LOSS_UNRECORDED] += smp_load_acquire(&in_transit);
	profbuf_functions_drain();
	for_each_image(image) {
		for_each_scope(scope, image)
			drain_scope(scope);
	}
}

static void timers_unload(struct profbuf_load *load)
{
	forget_callbacks(load->mod);
	if (*holds_clock(load))
		profbuf_clock_put();
	if (!load->image)
		return;
	for_each_scope(scope, load->image) {
		drain_scope(scope);
		WRITE_ONCE(scope->source, NULL);
	}
}

static void timers_encode(struct profbuf_image *image, struct profbuf_encoder *enc, u32 interval)
{
	for_each_scope(scope, image) {
		const struct profbuf_times *times = interval ? &scope->open : &scope->total;

		if (!has_calls(times))
			continue;
		profbuf_image_record(enc, image, PROFBUF_RECORD_SCOPE, interval,
				     scope - scopes_of(image)->list);
		profbuf_put_clock(enc, NSEC_PER_SEC, cost);
		profbuf_put_string(enc, scope->name);
		profbuf_put_string(enc, scope->file);
		profbuf_put_uint(enc, scope->line);
		profbuf_put_uint(enc, times->total);
		profbuf_put_uint(enc, ~times->least_inverted);
		profbuf_put_uint(enc, times->greatest);
		for (int i = 0; i < PROFBUF_BUCKETS; i++)
			profbuf_put_uint(enc, times->buckets[i]);
		profbuf_record_end(enc);
	}
}

static void timers_mark(struct profbuf_image *image)
{
	for_each_scope(scope, image)
		scope->open = (struct profbuf_times){};
}

static void timers_reset(struct profbuf_image *image)
{
	timers_mark(image);
	for_each_scope(scope, image)
		scope->total = (struct profbuf_times){};
}

static void timers_free(struct profbuf_image *image)
{
	for_each_scope(scope, image) {
		kfree(scope->name);
		kfree(scope->file);
	}
	kvfree(scopes_of(image)->list);
}

PROFBUF_KIND(timers) = {
	.image_size = sizeof(struct scopes),
	.load_size = sizeof(bool),
	.exit = profbuf_functions_exit,
	.load = timers_load,
	.unload = timers_unload,
	.drain = timers_drain,
	.encode = timers_encode,
	.mark = timers_mark,
	.reset = timers_reset,
	.free = timers_free,
};
