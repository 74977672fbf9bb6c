// SPDX-License-Identifier: GPL-2.0
/*
 * Allocation that ends the program with a message when memory runs out, and the
 * functions that release a variable at the end of its scope.
 */
#include "lib/base/base.h"

void *must(void *pointer)
{
	if (!pointer)
		die("out of memory; give less input at a time, or allow more memory");
	return pointer;
}

void *xcalloc(size_t count, size_t size)
{
	return must(calloc(count ?: 1, size ?: 1));
}

void *xmemdup(const void *data, size_t size)
{
	void *copy = must(malloc(size ?: 1));

	return size ? memcpy(copy, data, size) : copy;
}

char *xstrdup(const char *text)
{
	return must(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return must(strndup(text, length));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return must(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return text;
}

void free_indirect(void *variable)
{
	void *pointer;

	memcpy(&pointer, variable, sizeof(pointer));
	free(pointer);
}

void close_indirect(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}
