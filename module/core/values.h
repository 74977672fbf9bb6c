/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Value profiles: the hooks that the GCC plugin calls, and the lists of values that
 * top-N sites keep. Any number of CPUs and interrupts may be in a hook at once.
 *
 * A list only grows, by one atomic write of a finished node to its last link, and a
 * node never changes its value. So each event adds one to exactly one count, and
 * that count is never another value's.
 */
#ifndef PROFBUF_VALUES_H
#define PROFBUF_VALUES_H

#include "object.h"

struct profbuf_node {
	_Alignas(8) uint64_t value;
	uint64_t count;
	uintptr_t next;
	uintptr_t taken;
};

/* Zeroed nodes, for the sites of one image. */
struct profbuf_pool {
	struct profbuf_node *nodes;
	uint32_t size;
	/* The nodes before this one are taken. It may lag. */
	uint32_t hint;
	/*
	 * Events whose site had room for their value, when the pool had none or could not be used.
	 */
	_Alignas(8) uint64_t dropped;
};

/* One top-N site. It fits in the counters that GCC gives a site. */
struct profbuf_topn {
	/* Events whose value is not in the list. */
	_Alignas(8) uint64_t others;
	/* The list's first node. */
	uintptr_t first;
};

/* The plugin lists these in the section "profbuf_targets". */
struct profbuf_call_target {
	uintptr_t address;
	uintptr_t id;
};

/* Follows a link. What the node was given before it was linked is visible. */
PROFBUF_INLINE struct profbuf_node *profbuf_node_at(const uintptr_t *link)
{
	return (struct profbuf_node *)profbuf_port_follow(link);
}

/* With no @pool, a value that is new counts among the others. */
void profbuf_topn_count(struct profbuf_topn *site, struct profbuf_pool *pool, uint64_t value);

/* Every object of a training build has a time profile, and no other object has. */
static inline bool profbuf_object_has_values(const struct profbuf_object *object)
{
	return object->kinds >> PROFBUF_GCC_TIME_PROFILE & 1;
}

/*
 * For such an object: the counters of the next site or time order that belongs in a VALUES
 * record, or NULL at the end. @index starts at 0. The kind is then one less than @cursor's.
 */
uint64_t *profbuf_values_next(const struct profbuf_object *object, struct profbuf_cursor *cursor,
			      uint32_t *index);

/* The arguments are GCC's. Linux and firmware each have their own _topn() and _call(). */
void profbuf_value_interval(uint64_t *counters, int64_t value, int start, unsigned int steps);
void profbuf_value_pow2(uint64_t *counters, uint64_t value);
void profbuf_value_average(uint64_t *counters, uint64_t value);
void profbuf_value_bits(uint64_t *counters, uint64_t address);
void profbuf_value_topn(uint64_t *counters, uint64_t value);
void profbuf_value_call(uint64_t *counters, uintptr_t target);

#endif
