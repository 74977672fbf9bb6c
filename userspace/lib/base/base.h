/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every file of the tool needs: the C library's common headers, memory, growing arrays,
 * bytes, sets and messages. Each section names the file that implements it.
 */
#ifndef PROFBUF_BASE_H
#define PROFBUF_BASE_H

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* -1, 0 or 1, for comparison functions. */
#define cmp_int(a, b) (((a) > (b)) - ((a) < (b)))

/* A sum that stops at UINT64_MAX. */
static inline uint64_t add_saturating(uint64_t a, uint64_t b)
{
	return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

/* A difference that stops at 0. */
static inline uint64_t sub_saturating(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

static inline bool streq(const char *a, const char *b)
{
	return !strcmp(a, b);
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static inline bool ends_with(const char *text, const char *suffix)
{
	return strlen(text) >= strlen(suffix) && streq(strchr(text, 0) - strlen(suffix), suffix);
}

/* alloc.c: these end the program, with a message, when memory runs out. */

/* Passes on what any allocating function returned, unless that is NULL. */
void *must(void *pointer) __attribute__((returns_nonnull));

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xmemdup(const void *data, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF(1) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list args) __attribute__((format(printf, 1, 0)));

/* Calls @function with a variable's address when the variable goes out of scope. */
#define CLEANUP(function) __attribute__((cleanup(function)))

/* Frees the memory of a pointer, an ARRAY() or a struct buffer in that way. */
#define AUTO_FREE CLEANUP(free_indirect)
void free_indirect(void *variable);

/* Closes a descriptor in that way, unless it is negative. */
#define AUTO_CLOSE CLEANUP(close_indirect)
void close_indirect(const int *fd);

/* array.c: an array that knows its length. It starts as all zeros, and its owner frees @items. */

#define NAMED_ARRAY(name, type)                                       \
	struct name {                                                 \
		type *items; /* NOLINT(bugprone-macro-parentheses) */ \
		size_t count;                                         \
	}
#define ARRAY(type) NAMED_ARRAY(, type)

#define item_type(array) __typeof__(*(array).items)
#define item_size(array) sizeof(item_type(array))
#define array_end(array) ((array).items + (array).count)
#define array_last(array) (&(array).items[(array).count - 1])

/* Adds an item for the caller to fill, and gives its address. Earlier items may move. */
#define append(array)                                                          \
	((array).items = grow((array).items, (array).count, item_size(array)), \
	 &(array).items[(array).count++])

/* Each of these fills an empty array, to which nothing may then be appended. */
#define array_alloc(array, length) \
	((array).count = (length), (array).items = xcalloc((array).count, item_size(array)))
#define array_copy(to, from) \
	((to).count = (from).count, (to).items = xmemdup((from).items, (to).count * item_size(to)))

#define array_sort(array, compare) \
	((array).items ? qsort((array).items, (array).count, item_size(array), compare) : (void)0)

/* The item of a sorted array that equals @key, or NULL. */
#define array_find(array, key, compare) \
	((item_type(array) *)search(key, (array).items, (array).count, item_size(array), compare))

/* Sets @run to the items of a sorted array that equal @key. */
#define array_range(run, array, key, compare)                                                    \
	((run).items = equal_range(key, (array).items, (array).count, item_size(array), compare, \
				   &(run).count))

/* Sorts, and keeps the first of equal items. @merge, if not NULL, adds each other one to it. */
#define array_merge(array, compare, merge) \
	((array).count =                   \
		 merge_equal((array).items, (array).count, item_size(array), compare, merge))

/* Loops with @item as the address of each item. */
#define for_each(item, array)                                                               \
	for (item_type(array) *(item) = (array).items; (item) && (item) < array_end(array); \
	     (item)++)

/* Loops with @item as a copy of each item, which suits an array of pointers. */
#define for_each_value(item, array)                                                    \
	for (item_type(array) *item##_at = (array).items, (item);                      \
	     item##_at && item##_at < array_end(array) && ((item) = *item##_at, true); \
	     item##_at++)

/* Loops over a sorted array, with each run of equal items from @first up to @end. */
#define for_each_run(first, end, array, compare)                                               \
	for (item_type(array) *(first) = (array).items, *(end);                                \
	     (first) && ((end) = run_end(first, array_end(array), item_size(array), compare)); \
	     (first) = (end))

typedef int compare_fn(const void *a, const void *b);

void *grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
void *search(const void *key, const void *items, size_t count, size_t size, compare_fn *compare);
void *equal_range(const void *key, void *items, size_t count, size_t size, compare_fn *compare,
		  size_t *found);
size_t merge_equal(void *items, size_t count, size_t size, compare_fn *compare,
		   void (*merge)(void *kept, void *other));
void *run_end(const void *first, const void *end, size_t size, compare_fn *compare);

NAMED_ARRAY(words, const char *);

/* bytes.c */

/* Bytes that belong to someone else, with no terminator. */
struct span {
	const uint8_t *data;
	size_t size;
};

struct span span_of(const char *text);

/* The bytes of a variable that has no padding, as the key of a set. */
#define span_of_value(variable) ((struct span){ (const uint8_t *)&(variable), sizeof(variable) })

/* A terminated copy, and the same in hex. The caller frees them. */
char *span_text(struct span span);
char *span_hex(struct span span);

/* Orders spans as strcmp() orders strings. */
int span_compare(struct span a, struct span b);

/* Takes the next line, without its newline, from @text. Returns false once that is empty. */
bool span_next_line(struct span *text, struct span *line);

/* Bytes being written. It starts as all zeros. Setting @size to 0 empties it. */
struct buffer {
	uint8_t *data;
	size_t size;
	size_t capacity;
	bool big_endian; /* the order of buffer_number() */
};

struct span buffer_span(const struct buffer *buffer);

/* Adds @size bytes for the caller to fill. */
uint8_t *buffer_extend(struct buffer *buffer, size_t size);
void buffer_add(struct buffer *buffer, const void *data, size_t size);

/* Adds the low @width bytes of @value, 1 to 8. */
void buffer_number(struct buffer *buffer, uint64_t value, unsigned int width);

/* Adds an unsigned LEB128, and bytes after their size in that form. */
void buffer_uint(struct buffer *buffer, uint64_t value);
void buffer_bytes(struct buffer *buffer, struct span bytes);

/* A stream that fills an empty buffer with terminated text, by the time that it is closed. */
FILE *buffer_open(struct buffer *buffer);
void buffer_close(FILE *stream);

void buffer_free(struct buffer *buffer);

/*
 * Reads values from untrusted bytes. A read that fails gives zero, sets @bad and empties
 * the cursor, so a parser checks once, at its end.
 */
struct cursor {
	const uint8_t *at;
	size_t left;
	bool bad;
};

/* The longest string that a cursor reads. */
#define MAX_STRING 4095

struct cursor cursor_of(struct span bytes);

/* Marks the input as bad unless @condition holds. Returns whether all is well so far. */
bool cursor_require(struct cursor *cursor, bool condition);

struct span cursor_take(struct cursor *cursor, uint64_t size);
uint8_t cursor_u8(struct cursor *cursor);
uint32_t cursor_u32(struct cursor *cursor); /* little-endian, as is the next */
uint64_t cursor_u64(struct cursor *cursor);
uint64_t cursor_uint(struct cursor *cursor); /* an unsigned LEB128 */
uint32_t cursor_uint32(struct cursor *cursor); /* one that must fit 32 bits */
struct span cursor_bytes(struct cursor *cursor); /* after their size in that form */
struct span cursor_string(struct cursor *cursor); /* the same, with no NUL among them */

/* set.c: distinct byte strings, each stored once and numbered. It starts as all zeros. */

struct set {
	void *tree;
	size_t count;
};

struct set_entry {
	struct span key; /* the set's copy, with a NUL after it */
	size_t index; /* how many keys were added before it */
};

/* Finds @key, and adds it if it is new. The entry lasts as long as the set. */
const struct set_entry *set_intern(struct set *set, struct span key);

/* The same, but returns whether @key was new. */
bool set_add(struct set *set, struct span key);

bool set_has(const struct set *set, struct span key);
void set_free(struct set *set);

/*
 * message.c: text for people. Names come from captures and command lines, so control and
 * format characters, and bytes that are no character in the locale, appear as \xNN.
 */

/* Writes @text with nothing in it that a terminal would act on. */
void put_text(FILE *out, const char *text);

/* The same, cut to @columns of a terminal. Returns how many it took. @out may be NULL. */
int put_fitted(FILE *out, const char *text, int columns);

/* The same as a string, in the user's locale or always in UTF-8. The caller frees it. */
char *printable_text(const char *text);
char *printable_utf8(const char *text);

/* Writes @text as printable_utf8() gives it, fit for an element or attribute of HTML or XML. */
void put_markup(FILE *out, const char *text);

/* Formats one line and writes it as put_text() does, with a newline. */
void print_line(FILE *out, const char *format, ...) PRINTF(2);

/* One line on standard error, after "profbuf: ". */
void message(const char *format, ...) PRINTF(1);
void vmessage(const char *format, va_list args) __attribute__((format(printf, 1, 0)));

/* A message, then exit status 1. */
_Noreturn void die(const char *format, ...) PRINTF(1);

/* progress.c */

/* Seconds on this machine's clock, which never steps. */
double seconds_now(void);

/* Says how far a long command has got. It is cheap enough for every step of a loop. */
void progress(const char *format, ...) PRINTF(1);

/* Wipes that line. The functions of message.c do so by themselves. */
void progress_clear(void);

/*
 * diagnostics.c: what was wrong with the input. As in a compiler, the library reports a problem
 * and carries on. The command prints the list at its end, and takes its exit status from it.
 */

enum severity {
	DIAG_NOTE, /* worth knowing, and never changes the exit status */
	DIAG_WARNING, /* changes it only under --strict */
	DIAG_ERROR, /* part of the result is missing */
};

struct diagnostic {
	enum severity severity;
	const char *text;
};

struct diagnostics {
	ARRAY(struct diagnostic) list;
	enum severity worst;
	struct set texts;
	size_t bytes; /* of @texts */
};

extern _Thread_local struct diagnostics diagnostics;

/* A repeat is not listed, nor is anything past MAX_DIAGNOSTIC_BYTES. Both count for @worst. */
void diagnose(enum severity severity, const char *format, ...) PRINTF(2);

#define diag_note(...) diagnose(DIAG_NOTE, __VA_ARGS__)
#define diag_warning(...) diagnose(DIAG_WARNING, __VA_ARGS__)
#define diag_error(...) diagnose(DIAG_ERROR, __VA_ARGS__)

/* Sets the list aside, so that the diagnostics of the next step can be treated separately. */
struct diagnostics diagnostics_begin(void);

/* Restores that list. The step's diagnostics follow it with @prefix, or are dropped for NULL. */
void diagnostics_end(struct diagnostics before, const char *prefix);

void diagnostics_clear(void);

/*
 * demangle.c: the model keeps each function's symbol, and these give what a person should read.
 * They return @name itself unless it is a C++ symbol within the limits. Only one thread may call
 * them, and the results last until demangled_free().
 */

/* Such as "int ring::pop<int>(bool)". */
const char *demangled(const char *name);

/* Such as "ring::pop<int>". */
const char *demangled_bare(const char *name);

void demangled_free(void);

/*
 * names.c: whether a word that the user typed means an image, a source file or a function.
 * Every command matches through here, by the rules in Documentation/reference.md.
 */

/* The module's name if @word is the path of its file, or else @word. The caller frees it. */
char *image_name(const char *word);

/* Whether @word is @text, either as it is or as profbuf prints it. */
bool means_text(const char *word, const char *text);

/* Whether @id starts with the hex digits of @word. */
bool means_id(const char *word, const char *id);

bool means_image(const char *word, const char *image);

/* module/glob.mk has the same rule for builds. */
bool means_file(const char *word, const char *path);

/* @name is a symbol, and may have the suffixes that tell equal names apart. @image may be NULL. */
bool means_function(const char *word, const char *name, const char *image);

/* spelling.c. A guess starts with only @typed set. @best stays NULL unless a word comes close. */
struct guess {
	const char *typed;
	const char *best;
	size_t distance;
};

void guess_consider(struct guess *guess, const char *word);

#endif
