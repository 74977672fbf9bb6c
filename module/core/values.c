// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The hooks for value profiles that Linux and firmware share, and the lists of top-N sites.
 */
#include "values.h"

/* One counter for each of @steps values, then one for those above and one for those below. */
PROFBUF_HOOK void profbuf_value_interval(uint64_t *counters, int64_t value, int start,
					 unsigned int steps)
{
	uint64_t step = (uint64_t)value - start;

	if (value < start)
		step = steps + 1;
	else if (step > steps)
		step = steps;
	profbuf_port_add(&counters[step], 1);
}

PROFBUF_HOOK void profbuf_value_pow2(uint64_t *counters, uint64_t value)
{
	profbuf_port_add(&counters[value && !(value & (value - 1))], 1);
}

PROFBUF_HOOK void profbuf_value_average(uint64_t *counters, uint64_t value)
{
	profbuf_port_add(&counters[0], value);
	profbuf_port_add(&counters[1], 1);
}

/* GCC looks only for the lowest bit that is set, which gives the alignment. */
PROFBUF_HOOK void profbuf_value_bits(uint64_t *counters, uint64_t address)
{
#ifdef PROFBUF_PORT_MAX_ALIGNMENT
	address = (address & (PROFBUF_PORT_MAX_ALIGNMENT - 1)) | PROFBUF_PORT_MAX_ALIGNMENT;
#endif
	profbuf_port_or(counters, address);
}

static PROFBUF_HOOK struct profbuf_node *take_node(struct profbuf_pool *pool)
{
	for (uint32_t i = PROFBUF_ONCE(pool->hint); i < pool->size; i++) {
		if (profbuf_port_publish(&pool->nodes[i].taken, 1)) {
			PROFBUF_ONCE(pool->hint) = i + 1;
			return &pool->nodes[i];
		}
	}
	PROFBUF_ONCE(pool->hint) = pool->size;
	profbuf_port_add(&pool->dropped, 1);
	return NULL;
}

/* Whoever loses a race for the last link goes on from the winner's node, and may waste its own. */
PROFBUF_HOOK void profbuf_topn_count(struct profbuf_topn *site, struct profbuf_pool *pool,
				     uint64_t value)
{
	struct profbuf_node *spare = NULL;
	uintptr_t *link = &site->first;

	for (int place = 0; place < PROFBUF_MAX_SITE_VALUES; place++) {
		struct profbuf_node *node = profbuf_node_at(link);

		if (!node) {
			if (!spare && pool)
				spare = take_node(pool);
			if (!spare)
				break;
			spare->value = value;
			if (profbuf_port_publish(link, (uintptr_t)spare))
				node = spare;
			else
				node = profbuf_node_at(link);
		}
		if (node->value == value) {
			profbuf_port_add(&node->count, 1);
			return;
		}
		link = &node->next;
	}
	profbuf_port_add(&site->others, 1);
}

/* The counters that one entry of a VALUES record stands for; 0 if the kind has none. */
static unsigned int entry_size(unsigned int kind)
{
	if (kind == PROFBUF_GCC_TOPN || kind == PROFBUF_GCC_INDIRECT_CALL)
		return PROFBUF_SITE_COUNTERS;
	return kind == PROFBUF_GCC_TIME_PROFILE;
}

uint64_t *profbuf_values_next(const struct profbuf_object *object, struct profbuf_cursor *cursor,
			      uint32_t *index)
{
	for (; cursor->function < object->nr_functions; cursor->function++) {
		const struct profbuf_function *function =
			profbuf_object_function(object, cursor->function);

		while (function) {
			unsigned int size = cursor->kind ? entry_size(cursor->kind - 1) : 0;

			if (size && object->kinds >> (cursor->kind - 1) & 1) {
				const struct profbuf_counters *counters =
					&function->counters[cursor->slot - 1];

				if (*index * size < counters->count)
					return counters->values + (size_t)(*index)++ * size;
			}
			*index = 0;
			if (!(object->kinds >> cursor->kind))
				break;
			cursor->slot += object->kinds >> cursor->kind++ & 1;
		}
		cursor->kind = 0;
		cursor->slot = 0;
	}
	return NULL;
}
