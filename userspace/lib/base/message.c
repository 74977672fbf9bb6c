// SPDX-License-Identifier: GPL-2.0
/*
 * Prints text for people, with everything escaped that a terminal would act on or
 * that would hide or reorder other text.
 */
#include <locale.h>
#include <wchar.h>
#include <wctype.h>

#include "lib/base/base.h"

#define ESCAPE_COLUMNS 4

/* Unicode's category Cf. The C library calls these printable, but they hide or reorder text. */
static bool is_format_character(wchar_t character)
{
	static const wchar_t ranges[][2] = {
		{ 0xad, 0xad },	      { 0x600, 0x605 },	    { 0x61c, 0x61c },
		{ 0x6dd, 0x6dd },     { 0x70f, 0x70f },	    { 0x890, 0x891 },
		{ 0x8e2, 0x8e2 },     { 0x180e, 0x180e },   { 0x200b, 0x200f },
		{ 0x202a, 0x202e },   { 0x2060, 0x206f },   { 0xfeff, 0xfeff },
		{ 0xfff9, 0xfffb },   { 0x110bd, 0x110bd }, { 0x110cd, 0x110cd },
		{ 0x13430, 0x1343f }, { 0x1bca0, 0x1bca3 }, { 0x1d173, 0x1d17a },
		{ 0xe0001, 0xe007f },
	};

	for (size_t i = 0; i < ARRAY_SIZE(ranges) && character >= ranges[i][0]; i++)
		if (character <= ranges[i][1])
			return true;
	return false;
}

int put_fitted(FILE *out, const char *text, int columns)
{
	size_t left = strlen(text);
	int used = 0;

	while (left) {
		mbstate_t state = { 0 };
		wchar_t character;
		size_t size = mbrtowc(&character, text, left, &state);
		int width = size <= left && iswprint(character) ? wcwidth(character) : -1;
		bool plain = width >= 0 && !is_format_character(character);

		if (!plain) {
			size = 1;
			width = ESCAPE_COLUMNS;
		}
		if (width > columns - used)
			break;
		if (out && plain)
			fwrite(text, 1, size, out);
		else if (out)
			fprintf(out, "\\x%02x", (unsigned char)*text);
		used += width;
		text += size;
		left -= size;
	}
	return used;
}

void put_text(FILE *out, const char *text)
{
	size_t ascii = 0;

	while (text[ascii] >= ' ' && text[ascii] <= '~')
		ascii++;
	fwrite(text, 1, ascii, out);
	put_fitted(out, text + ascii, INT_MAX);
}

char *printable_text(const char *text)
{
	struct buffer printable = {};
	FILE *out = buffer_open(&printable);

	put_text(out, text);
	buffer_close(out);
	return (char *)printable.data;
}

char *printable_utf8(const char *text)
{
	static locale_t utf8;
	locale_t before;
	char *printable;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	before = uselocale(utf8);
	printable = printable_text(text);
	uselocale(before);
	return printable;
}

void put_markup(FILE *out, const char *text)
{
	AUTO_FREE char *printable = printable_utf8(text);

	for (const char *at = printable; *at; at++) {
		if (strchr("<>&\"'", *at))
			fprintf(out, "&#%d;", *at);
		else
			fputc(*at, out);
	}
}

__attribute__((format(printf, 3, 0))) static void vprint_line(FILE *out, const char *prefix,
							      const char *format, va_list args)
{
	char line[16384]; /* not from the heap: this also reports a lack of memory */

	vsnprintf(line, sizeof(line), format, args);
	progress_clear();
	fputs(prefix, out);
	put_text(out, line);
	fputc('\n', out);
}

void print_line(FILE *out, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vprint_line(out, "", format, args);
	va_end(args);
}

void vmessage(const char *format, va_list args)
{
	vprint_line(stderr, "profbuf: ", format, args);
}

void message(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vmessage(format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vmessage(format, args);
	va_end(args);
	exit(EXIT_FAILURE);
}
