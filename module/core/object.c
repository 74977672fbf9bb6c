// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Hands an object's table to its reader, which is plugin_table.c or gcc_table.c. A firmware links
 * a reader only if it has such an object.
 */
#include "object.h"

#ifdef PROFBUF_BARE_H
#pragma weak profbuf_plugin_table_open
#pragma weak profbuf_plugin_table_next
#pragma weak profbuf_plugin_table_layout
#pragma weak profbuf_gcc_table_open
#pragma weak profbuf_gcc_table_next
#pragma weak profbuf_gcc_table_layout
#define HAS_GCC_READER profbuf_gcc_table_open
#else
#define HAS_GCC_READER true
#endif

bool profbuf_object_open(struct profbuf_object *object, const void *table)
{
	object->table = table;
	if (profbuf_is_from_plugin(table))
		return profbuf_plugin_table_open(object, table);
	if (!HAS_GCC_READER)
		return false;
	return profbuf_gcc_table_open(object, table);
}

const struct profbuf_counters *profbuf_object_next(const struct profbuf_object *object,
						   struct profbuf_cursor *cursor)
{
	if (profbuf_is_from_plugin(object->table))
		return profbuf_plugin_table_next(object, cursor);
	return profbuf_gcc_table_next(object, cursor);
}

bool profbuf_put_layout(struct profbuf_encoder *enc, const struct profbuf_object *object,
			struct profbuf_cursor *cursor)
{
	if (profbuf_is_from_plugin(object->table))
		return profbuf_plugin_table_layout(enc, object, cursor);
	return profbuf_gcc_table_layout(enc, object, cursor);
}
