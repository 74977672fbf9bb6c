// SPDX-License-Identifier: GPL-2.0
/*
 * Gives each arc its true caller. A direct call of the callee needs no more than a look. For any
 * other arc this keeps what routes.c found, and weighs it against the other arcs of that site.
 */
#include <linux/hashtable.h>
#include <linux/slab.h>

#include "callers.h"
#include "code.h"
#include "panic.h"
#include "references.h"
#include "routes.h"
#include "sites.h"
#include "symbols.h"

/* As @hook, it marks a site's record of the functions that it calls and that jump on. */
#define FORWARDERS 0
#define SEVERAL ULONG_MAX

/**
 * struct arc - a return address and a callee that were seen together
 * @node: in arcs
 * @from: the return address
 * @hook: the callee's, or FORWARDERS
 * @route: how the one led to the other
 * @forwarder: instead, the hook of the one callee that jumps on through a pointer, or SEVERAL
 * @current_route: @route takes account of all the modules that are loaded now
 */
struct arc {
	struct hlist_node node;
	unsigned long from;
	unsigned long hook;
	union {
		struct profbuf_route route;
		unsigned long forwarder;
	};
	bool current_route;
};

/* Under profbuf_lock. Unlike a tree, a panic can walk it at any point of a change. */
static DEFINE_HASHTABLE(arcs, 12);
static unsigned int nr_arcs;

/* An arc found no memory, so some site may have a forwarder that is not on record. */
static bool incomplete;

static struct arc *find_arc(unsigned long from, unsigned long hook)
{
	struct arc *arc;

	hash_for_each_possible(arcs, arc, node, from + 8 * hook) {
		if (arc->from == from && arc->hook == hook)
			return arc;
	}
	return NULL;
}

static struct arc *get_arc(unsigned long from, unsigned long hook)
{
	struct arc *arc = find_arc(from, hook);

	if (arc)
		return arc;
	arc = nr_arcs < PROFBUF_MAX_SITES ? profbuf_alloc(sizeof(*arc)) : NULL;
	if (!arc) {
		incomplete = true;
		return NULL;
	}
	arc->from = from;
	arc->hook = hook;
	hash_add_rcu(arcs, &arc->node, from + 8 * hook);
	nr_arcs++;
	return arc;
}

static void remove_arc(struct arc *arc)
{
	hash_del_rcu(&arc->node);
	kfree(arc);
	nr_arcs--;
}

/*
 * The callee's hook, or 0 if the slot's return address can be taken as it is. Timed code makes
 * no tail calls, and its arcs for inlined functions have no call instruction.
 */
static unsigned long hook_to_examine(enum profbuf_source source, unsigned long from,
				     unsigned long to)
{
	struct profbuf_place caller, callee;

	if (!profbuf_load_locate(&callee, to) || !profbuf_symbols_in_image(from - 1))
		return 0;
	if (source == PROFBUF_SOURCE_TIMING) {
		profbuf_load_locate(&caller, from - 1);
		to = caller.load == callee.load ? 0 : profbuf_code_hook(to);
	}
	/* A function that is called directly may still be entered again, by a cycle of jumps. */
	if (to && profbuf_code_calls(from, to) &&
	    !(callee.load->mod && profbuf_references_have_jump(callee.load, to)))
		return 0;
	return to;
}

void profbuf_callers_learn(enum profbuf_source source, const struct profbuf_slot *slot,
			   bool may_sleep)
{
	/* A hook may be claiming the slot, and then one of the two is still 0. */
	unsigned long from = READ_ONCE(slot->from);
	unsigned long hook = hook_to_examine(source, from, READ_ONCE(slot->to));
	struct arc *arc = hook ? get_arc(from, hook) : NULL, *site;

	if (!arc || arc->current_route)
		return;
	arc->route = profbuf_route_find(from, hook, may_sleep);
	site = arc->route.forwards ? get_arc(from, FORWARDERS) : NULL;
	if (site)
		site->forwarder = !site->forwarder || site->forwarder == hook ? hook : SEVERAL;
	smp_store_release(&arc->current_route, site || !arc->route.forwards); /* for a panic */
}

static bool may_be_forwarded(const struct arc *arc)
{
	const struct arc *site = find_arc(arc->from, FORWARDERS);

	return incomplete || (site && site->forwarder != arc->hook);
}

unsigned long profbuf_callers_find(enum profbuf_source source, const struct profbuf_slot *slot)
{
	unsigned long hook = hook_to_examine(source, slot->from, slot->to);
	const struct arc *arc;

	if (!hook)
		return slot->from;
	arc = find_arc(slot->from, hook);
	if (!arc || !arc->current_route || (arc->route.by_pointer && may_be_forwarded(arc)) ||
	    (arc->route.witness && !find_arc(arc->from, arc->route.witness)))
		return 0;
	return arc->route.caller;
}

static bool has_gone(const struct arc *arc)
{
	unsigned long callee = arc->hook == FORWARDERS ? arc->forwarder : arc->hook;

	return !profbuf_symbols_in_image(arc->from - 1) ||
	       (callee != SEVERAL && !profbuf_symbols_in_image(callee));
}

void profbuf_callers_update(void)
{
	struct profbuf_load *load;
	struct hlist_node *next;
	unsigned int bucket;
	struct arc *arc;

	hash_for_each_safe(arcs, bucket, next, arc, node) {
		arc->current_route = false;
		if (has_gone(arc))
			remove_arc(arc);
	}
	incomplete = false;

	/* Now, because a panic cannot. vmlinux takes long, and waits until an arc needs it. */
	for_each_load(load) {
		if (profbuf_load_hooked(load) || profbuf_load_timed(load))
			profbuf_references_prepare(load);
	}
}

void profbuf_callers_uninit(void)
{
	struct hlist_node *next;
	unsigned int bucket;
	struct arc *arc;

	hash_for_each_safe(arcs, bucket, next, arc, node)
		remove_arc(arc);
}
