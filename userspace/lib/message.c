// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "lib/message.h"

void put_text(FILE *out, const char *text)
{
	size_t left = strlen(text);

	while (left) {
		mbstate_t state = { 0 };
		wchar_t character;
		size_t size = mbrtowc(&character, text, left, &state);

		if (size <= left && iswprint(character)) {
			fwrite(text, 1, size, out);
		} else {
			fprintf(out, "\\x%02x", (unsigned char)*text);
			size = 1;
		}
		text += size;
		left -= size;
	}
}

__attribute__((format(printf, 3, 0))) static void vprint_line(FILE *out, const char *prefix,
							      const char *format, va_list args)
{
	char line[16384]; /* not from the heap: this also reports a lack of memory */

	vsnprintf(line, sizeof(line), format, args);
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
