/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_JSON_H
#define PROFBUF_JSON_H

#include <jansson.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/base/findings.h"
#include "lib/base/message.h"
#include "lib/model/losses.h"

/* JSON has no way to write bytes that are not UTF-8, so such text goes as it does to a terminal. */
static inline json_t *text_json(const char *text)
{
	json_t *json = json_string(text);
	char *escaped;

	if (json)
		return json;
	escaped = printable_text(text);
	json = json_string(escaped);
	free(escaped);
	return json;
}

/* Jansson's integers are signed, so greater counts stop at its limit. */
static inline json_t *count_json(uint64_t count)
{
	return json_integer(count > INT64_MAX ? INT64_MAX : (json_int_t)count);
}

static inline json_t *finding_json(const struct finding *finding)
{
	static const char *const names[] = {
		[FINDING_NOTE] = "note",
		[FINDING_WARNING] = "warning",
		[FINDING_PARTIAL] = "partial",
	};

	return json_pack("{ss so}", "severity", names[finding->severity], "text",
			 text_json(finding->text));
}

static inline json_t *loss_json(const struct loss *loss)
{
	return json_pack("{so ss so sb}", "cause", count_json(loss->cause), "what",
			 loss_name(loss->cause), "count", count_json(loss->count), "undivided",
			 loss->undivided);
}

/* Prints @json as ASCII, which no terminal acts on, and releases it. */
static inline void write_json(json_t *json, FILE *out)
{
	json_dumpf(must(json), out, JSON_INDENT(2) | JSON_ENSURE_ASCII);
	fputc('\n', out);
	json_decref(json);
}

static inline void print_json(json_t *json)
{
	write_json(json, stdout);
}

#endif
