// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Reads the table that GCC, or profbuf's plugin, emits for an object: its counters and its layout.
 */
#include "object.h"

/*
 * A table is this head, with or without its checksum; the path and a merge
 * function for each kind, NULL if the kind is unused; and the tail.
 */
struct table_head {
	uint32_t version;
	const void *next;
	uint32_t stamp;
	uint32_t checksum;
};

struct table_tail {
	uint32_t nr_functions;
	const struct profbuf_function *const *functions;
};

/* The plugin's table, for every release. Its one function has all arcs, and then all bit sets. */
struct direct_table {
	uint32_t magic;
	uint32_t version;
	uint32_t stamp;
	uint32_t width;
	const struct profbuf_function *function;
	char path[];
};

#define DIRECT_KINDS (1 << PROFBUF_GCC_ARCS | 1 << PROFBUF_KIND_BIT_SETS)

static void open_direct(struct profbuf_object *object, const struct direct_table *table)
{
	object->path = table->path;
	object->functions = &table->function;
	object->nr_functions = 1;
	object->width = table->width;
	object->kinds = DIRECT_KINDS;
	object->nr_kinds = 2;
}

static PROFBUF_OUT_OF_LINE const struct profbuf_gcc_release *release_of(const void *table)
{
	return profbuf_gcc_release(profbuf_object_version(table));
}

bool profbuf_object_open(struct profbuf_object *object, const void *table)
{
	const struct profbuf_gcc_release *release = release_of(table);
	const struct table_head *head = table;
	const struct table_tail *tail;
	const void *const *words;

	object->table = table;
	if (profbuf_is_from_plugin(table)) {
		open_direct(object, table);
		return true;
	}
	if (!release)
		return false;

	/* With 64-bit pointers, the checksum took the place of padding. */
	words = (const void *)(head + 1);
	if (!release->has_checksum && sizeof(void *) <= sizeof(head->checksum))
		words = (const void *)&head->checksum;

	object->path = *words++;
	object->width = sizeof(uint64_t);
	object->kinds = 0;
	object->nr_kinds = 0;
	for (unsigned int kind = 0; kind < release->kinds; kind++) {
		if (*words++) {
			object->kinds |= 1U << kind;
			object->nr_kinds++;
		}
	}
	tail = (const void *)words;
	object->nr_functions = tail->nr_functions;
	object->functions = tail->functions;
	return true;
}

const struct profbuf_counters *profbuf_object_next(const struct profbuf_object *object,
						   struct profbuf_cursor *cursor)
{
	for (; cursor->function < object->nr_functions; cursor->function++) {
		const struct profbuf_function *function =
			profbuf_object_function(object, cursor->function);

		while (function && object->kinds >> cursor->kind) {
			unsigned int kind = cursor->kind++;

			if (!(object->kinds >> kind & 1))
				continue;
			cursor->slot++;
			if (profbuf_gcc_rule(kind) <= PROFBUF_RULE_OR)
				return &function->counters[cursor->slot - 1];
		}
		cursor->kind = 0;
		cursor->slot = 0;
	}
	return NULL;
}

static void put_head(struct profbuf_encoder *enc, const struct profbuf_object *object)
{
	const struct direct_table *direct = object->table;
	const struct table_head *head = object->table;
	const struct profbuf_gcc_release *release = release_of(head);

	profbuf_put_layout_head(enc, release ? PROFBUF_COMPILER_GCC : PROFBUF_COMPILER_PLUGIN,
				release ? head->version : direct->version,
				release ? head->stamp : direct->stamp,
				release && release->has_checksum ? head->checksum : 0,
				object->width, object->nr_kinds);
}

/* Writes the fields of one kind. Returns false after the function's last. */
static bool put_function(struct profbuf_encoder *enc, const struct profbuf_object *object,
			 struct profbuf_cursor *cursor)
{
	const struct profbuf_function *function = profbuf_object_function(object, cursor->function);

	if (!function) {
		profbuf_put_byte(enc, 0);
		return false;
	}
	profbuf_put_word(enc, function->counters[cursor->slot].count + !cursor->slot);
	if (!cursor->slot)
		profbuf_put_function_id(enc, function->ident, function->line_checksum,
					function->graph_checksum);
	return ++cursor->slot < object->nr_kinds;
}

/* Here cursor->kind is 0 before the head, and then one more than the next kind to list. */
bool profbuf_put_layout(struct profbuf_encoder *enc, const struct profbuf_object *object,
			struct profbuf_cursor *cursor)
{
	unsigned int kind = cursor->kind - 1U;

	if (!cursor->kind) {
		put_head(enc, object);
		cursor->kind++;
	} else if (object->kinds >> kind) {
		if (object->kinds >> kind & 1)
			profbuf_put_layout_kind(enc, kind);
		cursor->kind++;
	} else if (cursor->function == object->nr_functions) {
		return false;
	} else if (!put_function(enc, object, cursor)) {
		cursor->function++;
		cursor->slot = 0;
	}
	return true;
}
