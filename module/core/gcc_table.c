// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Reads the table that GCC emits for an object that has GCC's own counters.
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

#ifdef PROFBUF_BARE_H

/*
 * Every such table names this function, which is never called. So it takes this file out of the
 * library's archive, and a firmware that has only the plugin's counters does without.
 */
void __gcov_merge_add(void);

__attribute__((weak)) void __gcov_merge_add(void)
{
}

#endif

static PROFBUF_OUT_OF_LINE const struct profbuf_gcc_release *release_of(const void *table)
{
	return profbuf_gcc_release(profbuf_object_version(table));
}

bool profbuf_gcc_table_open(struct profbuf_object *object, const void *table)
{
	const struct profbuf_gcc_release *release = release_of(table);
	const struct table_head *head = table;
	const struct table_tail *tail;
	const void *const *words;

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

const struct profbuf_counters *profbuf_gcc_table_next(const struct profbuf_object *object,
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
	const struct table_head *head = object->table;

	profbuf_put_layout_head(enc, PROFBUF_COMPILER_GCC, head->version, head->stamp,
				release_of(head)->has_checksum ? head->checksum : 0,
				sizeof(uint64_t), object->nr_kinds);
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
bool profbuf_gcc_table_layout(struct profbuf_encoder *enc, const struct profbuf_object *object,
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
