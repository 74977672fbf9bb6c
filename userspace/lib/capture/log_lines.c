// SPDX-License-Identifier: GPL-2.0
/*
 * Takes a console's text out of the lines in which a log service has stored it: JSON,
 * and GitLab's lines with a time. All other bytes pass through as they are.
 */
#include <jansson.h>

#include "lib/capture/capture.h"

#define MAX_LINE (1 << 20)

/* Such as "2026-01-31T12:00:00.123456Z 00O+". A "+" at the end continues the line before. */
static const char gitlab_head[] = "9999-99-99T99:99:99.999999Z ???";
#define GITLAB_HEAD_SIZE sizeof(gitlab_head)

static bool is_from_gitlab(const uint8_t *line, size_t size)
{
	if (size < GITLAB_HEAD_SIZE)
		return false;
	for (size_t i = 0; gitlab_head[i]; i++)
		if (gitlab_head[i] == '9' ?
			    !isdigit(line[i]) :
			    gitlab_head[i] != '?' && gitlab_head[i] != (char)line[i])
			return false;
	return isxdigit(line[GITLAB_HEAD_SIZE - 4]) && isxdigit(line[GITLAB_HEAD_SIZE - 3]) &&
	       (line[GITLAB_HEAD_SIZE - 2] == 'O' || line[GITLAB_HEAD_SIZE - 2] == 'E') &&
	       (line[GITLAB_HEAD_SIZE - 1] == ' ' || line[GITLAB_HEAD_SIZE - 1] == '+');
}

/* Each string is a line. So is each array of numbers: journalctl's form for control characters. */
/* NOLINTNEXTLINE(misc-no-recursion): Jansson limits the depth. */
static void pass_json(struct log_lines *lines, json_t *value)
{
	const char *key;
	json_t *member;
	size_t index;

	if (json_is_string(value))
		lines->pass(lines->context, json_string_value(value), json_string_length(value));
	if (json_is_integer(value)) {
		lines->pass(lines->context, &(uint8_t){ json_integer_value(value) }, 1);
		return;
	}
	json_array_foreach(value, index, member)
		pass_json(lines, member);
	json_object_foreach(value, key, member) if (!json_is_integer(member))
		pass_json(lines, member);
	lines->pass(lines->context, "\n", 1);
}

/* The object that ends the line, or NULL. Most lines of a log are not worth parsing. */
static json_t *find_json(const uint8_t *line, size_t size)
{
	const uint8_t *open;

	while (size && isspace(line[size - 1]))
		size--;
	open = size && line[size - 1] == '}' ? memchr(line, '{', size) : NULL;
	if (!open || *line == PROFBUF_BINARY_START ||
	    !(memmem(line, size, "pb", 2) || memmem(line, size, "112", 3)))
		return NULL;
	return json_loadb((const char *)open, line + size - open, JSON_ALLOW_NUL, NULL);
}

static void pass_plain(struct log_lines *lines, const uint8_t *from, const uint8_t *to)
{
	if (from == to)
		return;
	if (lines->newline_due)
		lines->pass(lines->context, "\n", 1);
	lines->newline_due = false;
	lines->pass(lines->context, from, to - from);
}

/* Takes whole lines, of which the last may lack its newline. Plain ones go on together. */
static void take_lines(struct log_lines *lines, const uint8_t *line, const uint8_t *end)
{
	const uint8_t *plain = line, *next;

	for (; line < end; line = next) {
		const uint8_t *newline = memchr(line, '\n', end - line);
		size_t size = (newline ?: end) - line;
		json_t *json = find_json(line, size);

		next = line + size + !!newline;
		if (!json && !is_from_gitlab(line, size))
			continue;
		pass_plain(lines, plain, line);
		plain = next;
		if (json) {
			pass_json(lines, json);
			json_decref(json);
			continue;
		}
		lines->newline_due &= line[GITLAB_HEAD_SIZE - 1] != '+';
		pass_plain(lines, line + GITLAB_HEAD_SIZE, line + size);
		lines->newline_due |= !!newline;
	}
	pass_plain(lines, plain, end);
}

void log_lines_flush(struct log_lines *lines)
{
	if (lines->start.size)
		take_lines(lines, lines->start.data, lines->start.data + lines->start.size);
	buffer_free(&lines->start);
}

/* Adds to the line that an earlier block began. */
static void continue_line(struct log_lines *lines, const uint8_t *from, const uint8_t *to)
{
	if (!lines->overlong && lines->start.size + (to - from) <= MAX_LINE) {
		buffer_add(&lines->start, from, to - from);
		return;
	}
	lines->overlong = true;
	log_lines_flush(lines);
	pass_plain(lines, from, to);
}

void log_lines_feed(struct log_lines *lines, const uint8_t *data, size_t size)
{
	const uint8_t *first = memchr(data, '\n', size), *rest = data;

	if (first) {
		continue_line(lines, data, first + 1);
		log_lines_flush(lines);
		lines->overlong = false;
		rest = (const uint8_t *)memrchr(data, '\n', size) + 1;
		take_lines(lines, first + 1, rest);
	}
	continue_line(lines, rest, data + size);
}
