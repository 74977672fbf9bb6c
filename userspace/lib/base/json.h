/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Builds and prints JSON with Jansson. Each json_add function gives an object a field called
 * @key or, if @key is NULL, gives an array one more item.
 */
#ifndef PROFBUF_BASE_JSON_H
#define PROFBUF_BASE_JSON_H

#include <jansson.h>

#include "lib/base/base.h"

/* These three return what they added, which then belongs to @parent. */
json_t *json_add(json_t *parent, const char *key, json_t *value);
json_t *json_add_object(json_t *parent, const char *key);
json_t *json_add_array(json_t *parent, const char *key);

void json_add_bool(json_t *parent, const char *key, bool value);
void json_add_count(json_t *parent, const char *key, uint64_t count);

/* These two add null for a value that is not @known, and for a @text that is NULL. */
void json_add_optional(json_t *parent, const char *key, bool known, uint64_t count);
void json_add_text(json_t *parent, const char *key, const char *text);

/*
 * Prints @json as ASCII, which no terminal acts on, and releases it. If it holds any C++ symbols,
 * it gets the field "demangled", which maps them to their names.
 */
void json_print(json_t *json, FILE *out);

#endif
