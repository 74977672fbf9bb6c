// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Top-N sites and time order in a statically linked program. A site lives in its own
 * counters. One for an indirect call lists addresses, which become ids on the way out.
 */
#include "export_source.h"
#include "values.h"

extern const struct profbuf_call_target __start_profbuf_targets[] __attribute__((weak));
extern const struct profbuf_call_target __stop_profbuf_targets[] __attribute__((weak));

enum phase {
	BETWEEN_RECORDS,
	BETWEEN_ENTRIES,
	NODE_COUNT,
	NODE_VALUE,
	LOSS = PROFBUF_PHASE_LOSS,
};

/*
 * The start of the application's memory; the nodes follow. From @object on is the export's cursor.
 */
struct value_source {
	struct profbuf_source source;
	struct profbuf_pool pool;
	struct profbuf_object object;
	struct profbuf_cursor cursor;
	uint32_t index;
	const uintptr_t *link;
	uint64_t value;
};

_Static_assert(sizeof(struct value_source) <= sizeof(uint64_t) * PROFBUF_VALUES_WORDS(0) &&
		       sizeof(struct profbuf_node) <= sizeof(uint64_t) * (PROFBUF_VALUES_WORDS(1) -
									  PROFBUF_VALUES_WORDS(0)),
	       "PROFBUF_VALUES_WORDS() is too small");

PROFBUF_HOOK void profbuf_value_topn(uint64_t *counters, uint64_t value)
{
	struct profbuf_topn *site = (struct profbuf_topn *)counters;

	if (profbuf_hooks_valid())
		profbuf_topn_count(site, profbuf_port_follow(&profbuf_hooks.pool), value);
	else
		profbuf_port_add(&site->others, 1);
}

PROFBUF_HOOK void profbuf_value_call(uint64_t *counters, uintptr_t target)
{
	profbuf_value_topn(counters, target);
}

/* 0 for a function that is not instrumented. */
static uintptr_t id_of(uintptr_t address)
{
	for (const struct profbuf_call_target *target = __start_profbuf_targets;
	     target != __stop_profbuf_targets; target++) {
		if (target->address == address)
			return target->id;
	}
	return 0;
}

static enum phase begin_record(struct value_source *values, struct profbuf_export *ex)
{
	if (__start_profbuf_objects + ex->index == __stop_profbuf_objects)
		return LOSS;
	if (!profbuf_object_open(&values->object, __start_profbuf_objects[ex->index++]) ||
	    !profbuf_object_has_values(&values->object))
		return BETWEEN_RECORDS;
	values->cursor.function = 0;
	profbuf_export_record(ex, PROFBUF_RECORD_VALUES, ex->index - 1);
	return BETWEEN_ENTRIES;
}

static enum phase begin_entry(struct value_source *values, struct profbuf_export *ex)
{
	uint64_t *counters = profbuf_values_next(&values->object, &values->cursor, &values->index);
	struct profbuf_topn *site = (struct profbuf_topn *)counters;

	if (!counters) {
		profbuf_record_end(&ex->enc);
		return BETWEEN_RECORDS;
	}
	if (values->cursor.kind - 1 == PROFBUF_GCC_TIME_PROFILE) {
		profbuf_source_count(ex, counters);
		return BETWEEN_ENTRIES;
	}
	profbuf_source_count(ex, &site->others);
	values->link = &site->first;
	return NODE_COUNT;
}

static enum phase begin_node(struct value_source *values, struct profbuf_export *ex)
{
	struct profbuf_node *node = profbuf_node_at(values->link);
	uint64_t count;

	if (!node) {
		profbuf_put_byte(&ex->enc, 0);
		return BETWEEN_ENTRIES;
	}
	values->link = &node->next;
	values->value = node->value;
	if (values->cursor.kind - 1 == PROFBUF_GCC_INDIRECT_CALL) {
		values->value = id_of(node->value);
		if (!values->value)
			return NODE_COUNT;
	}
	count = profbuf_port_read(&node->count);
	if (!count)
		return NODE_COUNT;
	profbuf_put_uint(&ex->enc, count);
	return NODE_VALUE;
}

static enum phase next_phase(struct value_source *values, struct profbuf_export *ex)
{
	switch (ex->phase) {
	case BETWEEN_RECORDS:
		return begin_record(values, ex);
	case BETWEEN_ENTRIES:
		return begin_entry(values, ex);
	case NODE_COUNT:
		return begin_node(values, ex);
	default:
		profbuf_put_uint(&ex->enc, values->value);
		return NODE_COUNT;
	}
}

static bool values_source_step(struct profbuf_source *source, struct profbuf_export *ex)
{
	struct value_source *values = (struct value_source *)source;

	if (ex->phase >= LOSS)
		return profbuf_source_loss(ex, PROFBUF_LOSS_VALUES, &values->pool.dropped);
	ex->phase = next_phase(values, ex);
	return true;
}

int profbuf_values_start(uint64_t *memory, size_t size)
{
	struct value_source *values = (struct value_source *)memory;

	if (profbuf_hooks.pool)
		return PROFBUF_ERR_BUSY;
	if (size < sizeof(uint64_t) * PROFBUF_VALUES_WORDS(1))
		return PROFBUF_ERR_INVALID;
	profbuf_zero(memory, size / sizeof(uint64_t));
	values->source.step = values_source_step;
	values->pool.nodes = (struct profbuf_node *)(memory + PROFBUF_VALUES_WORDS(0));
	values->pool.size =
		(size - sizeof(uint64_t) * PROFBUF_VALUES_WORDS(0)) / sizeof(struct profbuf_node);
	profbuf_source_add(&values->source);
	profbuf_hooks_start(&profbuf_hooks.pool, &values->pool);
	return 0;
}
