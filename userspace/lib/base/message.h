/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Text for people. Names come from captures and command lines, so control and
 * format characters, and bytes that are no character in the locale, appear as \xNN.
 */
#ifndef PROFBUF_MESSAGE_H
#define PROFBUF_MESSAGE_H

#include <stdarg.h>
#include <stdio.h>

/* Writes @text with nothing in it that a terminal would act on. */
void put_text(FILE *out, const char *text);

/* The same, cut to @columns of a terminal. Returns how many it took. @out may be NULL. */
int put_fitted(FILE *out, const char *text, int columns);

/* If set, this runs before the functions below print, to take its own text off the terminal. */
extern void (*before_line)(void);

/* The same as a string, which the caller frees. */
char *printable_text(const char *text);

/* Formats one line and writes it as put_text() does, with a newline. */
void print_line(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* One line on standard error, after "profbuf: ". */
void message(const char *format, ...) __attribute__((format(printf, 1, 2)));
void vmessage(const char *format, va_list args) __attribute__((format(printf, 1, 0)));

/* A message, then exit status 1. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
