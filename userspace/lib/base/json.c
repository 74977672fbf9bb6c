// SPDX-License-Identifier: GPL-2.0
/*
 * Builds and prints JSON with Jansson, for values that Jansson would refuse: counts of
 * 64 bits, and names that are not UTF-8.
 */
#include "lib/base/json.h"

json_t *json_add(json_t *parent, const char *key, json_t *value)
{
	int error = key ? json_object_set_new(parent, key, value) :
			  json_array_append_new(parent, value);

	return must(error ? NULL : value);
}

json_t *json_add_object(json_t *parent, const char *key)
{
	return json_add(parent, key, json_object());
}

json_t *json_add_array(json_t *parent, const char *key)
{
	return json_add(parent, key, json_array());
}

void json_add_bool(json_t *parent, const char *key, bool value)
{
	json_add(parent, key, json_boolean(value));
}

void json_add_count(json_t *parent, const char *key, uint64_t count)
{
	json_add_optional(parent, key, true, count);
}

/* Jansson's integers are signed, so greater counts stop at its limit. */
void json_add_optional(json_t *parent, const char *key, bool known, uint64_t count)
{
	json_add(parent, key, known ? json_integer(MIN(count, INT64_MAX)) : json_null());
}

/* JSON has no way to write bytes that are not UTF-8, so such text goes as it does to a terminal. */
void json_add_text(json_t *parent, const char *key, const char *text)
{
	json_t *json = text ? json_string(text) : json_null();
	AUTO_FREE char *escaped = json ? NULL : printable_text(text);

	json_add(parent, key, json ?: json_string(escaped));
}

/* NOLINTNEXTLINE(misc-no-recursion): profbuf's own documents are only a few levels deep */
static void find_symbols(json_t *json, json_t *names)
{
	const char *text = json_string_value(json), *key;
	json_t *item;
	size_t index;

	if (text && demangled(text) != text && !json_object_get(names, text))
		json_add_text(names, text, demangled(text));
	json_array_foreach(json, index, item)
		find_symbols(item, names);
	json_object_foreach(json, key, item) find_symbols(item, names);
}

void json_print(json_t *json, FILE *out)
{
	json_auto_t *names = must(json_object());

	find_symbols(must(json), names);
	if (json_object_size(names) && json_is_object(json))
		json_add(json, "demangled", json_incref(names));
	json_dumpf(json, out, JSON_INDENT(2) | JSON_ENSURE_ASCII);
	fputc('\n', out);
	json_decref(json);
}
