// SPDX-License-Identifier: GPL-2.0
/*
 * Parses a unified diff. A hunk's header says how many lines follow, so a mail's text, or an added
 * line that looks like a header, cannot mislead it. Colours and carriage returns are ignored.
 */
#include <profbuf/notes.h>

#include "lib/format/diff.h"

struct diff_parser {
	struct diff *diff;
	unsigned long old_left, new_left; /* lines of the present hunk */
	unsigned long number; /* of its next new line */
	bool recognised; /* some line was that of a diff */
};

/* The result is terminated, but a source's line may have a NUL of its own. */
static void clean_line(struct buffer *clean, struct span line)
{
	clean->size = 0;
	for (size_t i = 0; i < line.size; i++) {
		size_t end = i + 2;

		if (line.data[i] == '\033' && end < line.size && line.data[i + 1] == '[') {
			while (end < line.size &&
			       (isdigit(line.data[end]) || line.data[end] == ';'))
				end++;
			if (end < line.size && line.data[end] == 'm') {
				i = end;
				continue;
			}
		}
		if (line.data[i] != '\r')
			buffer_add(clean, &line.data[i], 1);
	}
	buffer_add(clean, "", 1);
}

/* A name is quoted as in C if it has special characters. Otherwise a tab ends it. */
static char *read_name(const char *text)
{
	static const char letters[] = "abtnvfr";
	struct buffer name = {};

	if (*text != '"')
		return xstrndup(text, strcspn(text, "\t"));
	for (text++; *text && *text != '"'; text++) {
		char character = *text;

		if (character == '\\' && strspn(text + 1, "01234567") >= 3) {
			character = (char)((text[1] - '0') << 6 | (text[2] - '0') << 3 |
					   (text[3] - '0'));
			text += 3;
		} else if (character == '\\' && text[1]) {
			const char *letter = strchr(letters, *++text);

			character = (char)(letter ? '\a' + (letter - letters) : *text);
		}
		buffer_add(&name, &character, 1);
	}
	buffer_add(&name, "", 1);
	return (char *)name.data;
}

/* Reads such as " -12,3", in which the count is 1 if it is left out. */
static bool read_range(const char **text, char sign, unsigned long *first, unsigned long *count)
{
	char *end;

	if ((*text)[0] != ' ' || (*text)[1] != sign || !isdigit((unsigned char)(*text)[2]))
		return false;
	*first = strtoul(*text + 2, &end, 10);
	*count = *end == ',' ? strtoul(end + 1, &end, 10) : 1;
	*text = end;
	return *first <= INT32_MAX && *count <= INT32_MAX;
}

static const char *read_hunk_line(struct diff_parser *parser, const char *line, size_t size)
{
	/* Mail programs strip the blank from an empty line of context. */
	bool in_old = !*line || strchr(" -", *line), in_new = !*line || strchr(" +", *line);

	if (*line == '\\') /* "\ No newline at end of file" */
		return NULL;
	if ((!in_old && !in_new) || (in_old && !parser->old_left) || (in_new && !parser->new_left))
		return "this line does not fit its hunk; was the diff wrapped or edited?";
	if (*line == '+')
		*append(array_last(*parser->diff)->lines) =
			(struct added_line){ parser->number,
					     profbuf_text_checksum(line + 1, size - 1) };
	parser->old_left -= in_old;
	parser->new_left -= in_new;
	parser->number += in_new;
	return NULL;
}

static const char *read_line(struct diff_parser *parser, const char *line, size_t size)
{
	unsigned long old_first;

	if (parser->old_left || parser->new_left)
		return read_hunk_line(parser, line, size);
	parser->recognised |= starts_with(line, "diff ") || starts_with(line, "+++ ");
	if (starts_with(line, "+++ "))
		*append(*parser->diff) = (struct diff_file){ read_name(line + strlen("+++ ")) };
	if (starts_with(line, "@@@ -"))
		return "this is the combined diff of a merge; compare with one parent";
	if (!starts_with(line, "@@ -") || !parser->diff->count)
		return NULL;
	line += strlen("@@");
	if (!read_range(&line, '-', &old_first, &parser->old_left) ||
	    !read_range(&line, '+', &parser->number, &parser->new_left))
		return "this is no hunk's header";
	return NULL;
}

char *diff_parse(struct diff *diff, struct span text)
{
	struct diff_parser parser = { diff };
	AUTO_FREE struct buffer clean = {};
	bool blank = true;
	struct span line;

	*diff = (struct diff){};
	for (size_t number = 1; span_next_line(&text, &line); number++) {
		const char *problem;

		clean_line(&clean, line);
		blank &= clean.size == 1;
		problem = read_line(&parser, (char *)clean.data, clean.size - 1);
		if (problem)
			return xasprintf("line %zu: %s", number, problem);
	}
	if (parser.old_left || parser.new_left)
		return xstrdup("it ends in the middle of a hunk");
	return blank || parser.recognised ? NULL : xstrdup("it is not a unified diff");
}

void diff_free(struct diff *diff)
{
	for_each(file, *diff) {
		free(file->name);
		free(file->lines.items);
	}
	free(diff->items);
}
