// SPDX-License-Identifier: GPL-2.0
/*
 * Gives each arc its true caller. A direct call of the callee needs only a look at the call
 * instruction. For any other arc this caches what tail_calls.c found, and checks that against the
 * other arcs with the same return address.
 */
#include <linux/hashtable.h>

#include "callers/callers.h"

/*
 * A forwarder is a function that is called through a pointer, and jumps on through another. An
 * entry with this ip is no arc, but says which forwarder its call site has been seen to call.
 */
#define FORWARDERS 0
#define SEVERAL ULONG_MAX

/* A return address and a callee that were seen together. */
struct arc {
	struct hlist_node node;
	unsigned long from;
	unsigned long ip;
	union {
		struct profbuf_call_path path;
		/* The one forwarder's ip, or SEVERAL. */
		unsigned long forwarder;
	};
	/* @path takes account of all the modules that are loaded now. */
	bool valid;
};

/* profbuf.lock protects these. The cache is a hash table so that a panic can walk it. */
static DEFINE_HASHTABLE(arcs, 12);
static unsigned int nr_arcs;

/* An arc found no memory, so some call site may have a forwarder that is not in the cache. */
static bool incomplete;

static struct arc *find_arc(unsigned long from, unsigned long ip)
{
	struct arc *arc;

	hash_for_each_possible(arcs, arc, node, from + 8 * ip) {
		if (arc->from == from && arc->ip == ip)
			return arc;
	}
	return NULL;
}

static struct arc *get_arc(unsigned long from, unsigned long ip)
{
	struct arc *arc = find_arc(from, ip);

	if (arc)
		return arc;
	arc = nr_arcs < PROFBUF_MAX_ADDRESSES ? profbuf_alloc(sizeof(*arc)) : NULL;
	if (!arc) {
		incomplete = true;
		return NULL;
	}
	arc->from = from;
	arc->ip = ip;
	hash_add_rcu(arcs, &arc->node, from + 8 * ip);
	nr_arcs++;
	return arc;
}

/*
 * The callee's ip, or 0 if the arc's return address can be taken as it is. Timed code makes no
 * tail calls, and its arcs for inlined functions have no call instruction.
 */
static unsigned long ip_to_examine(unsigned long from, unsigned long to, bool timed)
{
	struct profbuf_location caller, callee;

	if (!profbuf_locate(&callee, to) || !profbuf_in_image(from - 1))
		return 0;
	if (timed) {
		profbuf_locate(&caller, from - 1);
		to = caller.load == callee.load ? 0 : profbuf_ftrace_ip(to);
	}
	/* A function that is called directly may still be entered again, by a cycle of jumps. */
	if (to && profbuf_is_direct_call(from, to) &&
	    !(callee.load->mod && profbuf_xrefs_have_jump(callee.load, to)))
		return 0;
	return to;
}

/* This must have seen all of a table's slots before the caller of any is asked for. */
void profbuf_callers_learn(const struct profbuf_slot *slot, bool timed)
{
	/* A hook may be claiming the slot, and then one of the two is still 0. */
	unsigned long from = READ_ONCE(slot->from);
	unsigned long ip = ip_to_examine(from, READ_ONCE(slot->to), timed);
	struct arc *arc = ip ? get_arc(from, ip) : NULL, *site;

	if (!arc || arc->valid)
		return;
	arc->path = profbuf_follow_tail_calls(from, ip);
	site = arc->path.forwards ? get_arc(from, FORWARDERS) : NULL;
	if (site)
		site->forwarder = !site->forwarder || site->forwarder == ip ? ip : SEVERAL;
	smp_store_release(&arc->valid, site || !arc->path.forwards); /* last, for a panic */
}

static bool may_be_forwarded(const struct arc *arc)
{
	const struct arc *site = find_arc(arc->from, FORWARDERS);

	return incomplete || (site && site->forwarder != arc->ip);
}

/* Returns the address just after the call or jump that made the arc, or 0 if that is unknown. */
unsigned long profbuf_callers_find(const struct profbuf_slot *slot, bool timed)
{
	unsigned long ip = ip_to_examine(slot->from, slot->to, timed);
	const struct arc *arc;

	if (!ip)
		return slot->from;
	arc = find_arc(slot->from, ip);
	if (!arc || !arc->valid || (arc->path.by_pointer && may_be_forwarded(arc)) ||
	    (arc->path.only_after && !find_arc(arc->from, arc->path.only_after)))
		return 0;
	return arc->path.address;
}

static bool was_unloaded(const struct arc *arc)
{
	unsigned long callee = arc->ip == FORWARDERS ? arc->forwarder : arc->ip;

	return !profbuf_in_image(arc->from - 1) || (callee != SEVERAL && !profbuf_in_image(callee));
}

/* Once all loads have gone, before exit, this empties the cache. */
static void callers_update(void)
{
	struct profbuf_load *load;
	struct hlist_node *next;
	unsigned int bucket;
	struct arc *arc;

	hash_for_each_safe(arcs, bucket, next, arc, node) {
		arc->valid = false;
		if (!was_unloaded(arc))
			continue;
		hash_del_rcu(&arc->node);
		kfree(arc);
		nr_arcs--;
	}
	incomplete = false;

	/* A panic cannot build an index. That of vmlinux takes long, so it waits for an arc. */
	for_each_load(load) {
		if (load->nr_call_hooks)
			profbuf_xrefs_prepare(load);
	}
}

PROFBUF_KIND(callers) = {
	.load_size = sizeof(struct xref_index *),
	.update = callers_update,
	.release = profbuf_xrefs_free,
};
