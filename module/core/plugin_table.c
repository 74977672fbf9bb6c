// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Reads the table that profbuf's plugin emits for an object. In firmware, such an object names a
 * function here, to take this file out of the library's archive.
 */
#include "object.h"

bool profbuf_plugin_table_open(struct profbuf_object *object, const void *table)
{
	const struct profbuf_plugin_table *own = table;

	object->path = own->path;
	object->counters.count = (size_t)(own->counters_end - own->counters) >> own->width_order;
	object->counters.values = (void *)own->counters;
	object->width = 1 << own->width_order;
	object->kinds = 1 << PROFBUF_GCC_ARCS | 1 << PROFBUF_KIND_BIT_SETS;
	return true;
}

const struct profbuf_counters *profbuf_plugin_table_next(const struct profbuf_object *object,
							 struct profbuf_cursor *cursor)
{
	const struct profbuf_plugin_table *table = object->table;

	if (cursor->slot == 2)
		return NULL;
	cursor->kind = 1 + cursor->slot * PROFBUF_KIND_BIT_SETS;
	return cursor->slot++ ? &table->bits : &object->counters;
}

/* The plugin has written the fields already, and cursor->function counts their bytes. */
bool profbuf_plugin_table_layout(struct profbuf_encoder *enc, const struct profbuf_object *object,
				 struct profbuf_cursor *cursor)
{
	const struct profbuf_plugin_table *table = object->table;
	const uint8_t *next = table->fields + cursor->function;

	if (next == table->fields_end)
		return false;
	if (!cursor->function++) {
		profbuf_put_byte(enc, PROFBUF_COMPILER_PLUGIN);
		profbuf_put_word(enc, object->counters.count);
	}
	profbuf_put_byte(enc, *next);
	return true;
}
