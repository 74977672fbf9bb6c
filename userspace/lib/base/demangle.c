// SPDX-License-Identifier: GPL-2.0
/*
 * Turns the symbols of C++ functions into the names in the source, with libiberty's demangler.
 * A symbol can refer to its own parts, so a short one can stand for endless text or work.
 */
#include "lib/base/limits.h"

#ifdef TARGET_ONLY

/* The tool for a target shows only kernel modules, which have no C++. */
const char *demangled(const char *name)
{
	return name;
}

const char *demangled_bare(const char *name)
{
	return name;
}

#else

#include <setjmp.h>
#include <sys/time.h>

#define LIBIBERTY_H /* keeps out that header, whose allocators have the names of ours */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#define MICROSECONDS 1000000

struct text {
	char bytes[MAX_STRING];
	size_t size;
};

/* Both are NULL for a name that cannot be demangled. */
struct forms {
	char *full, *bare;
};

static struct {
	struct set names;
	ARRAY(struct forms) forms; /* of each of @names */
	int64_t spent; /* processor time in microseconds, less each name's allowance */
} known;

/* Set while this thread is in the demangler, which holds no lock and no heap memory. */
static _Thread_local sigjmp_buf *volatile escape;

static void give_up(int signal)
{
	if (escape)
		siglongjmp(*escape, 1);
}

static void add_text(const char *piece, size_t size, void *context)
{
	struct text *text = context;

	if (size > sizeof(text->bytes) - text->size)
		give_up(0);
	else
		text->size = (char *)mempcpy(text->bytes + text->size, piece, size) - text->bytes;
}

static bool run_demangler(const char *symbol, int options, struct text *text)
{
	sigjmp_buf here;
	bool good;

	if (sigsetjmp(here, 0)) {
		escape = NULL;
		return false;
	}
	escape = &here;
	good = cplus_demangle_v3_callback(symbol, options, add_text, text);
	escape = NULL;
	return good;
}

static int64_t processor_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * (int64_t)MICROSECONDS + now.tv_nsec / 1000;
}

/* Some symbols keep the demangler busy without any output, so only a timer can stop it. */
static bool run_in_time(const char *symbol, int options, struct text *text)
{
	const struct sigaction action = { .sa_handler = give_up,
					  .sa_flags = SA_NODEFER | SA_RESTART };
	const struct timeval limit = { MAX_DEMANGLING_SECONDS };
	int64_t start = processor_time();
	bool good;

	if (known.spent >= limit.tv_sec * MICROSECONDS) {
		diag_note("some C++ names stay mangled, because others took too long to demangle");
		return false;
	}
	sigaction(SIGVTALRM, &action, NULL);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ limit, limit }, NULL);
	good = run_demangler(symbol, options, text);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){}, NULL);
	known.spent += processor_time() - start - DEMANGLING_MICROSECONDS_PER_NAME;
	return good;
}

/* What follows an '@' tells equal names apart, and is no part of the symbol. */
static char *demangle(const char *name, int options)
{
	const char *suffix = strchrnul(name, '@');
	AUTO_FREE char *symbol = xstrndup(name, suffix - name);
	struct text text;
	bool deleting;

	text.size = 0;
	if (!run_in_time(symbol, options, &text))
		return NULL;
	/* A virtual destructor is two functions, one of which calls the other. */
	deleting = options & DMGL_PARAMS && strstr(symbol, "D0") &&
		   is_gnu_v3_mangled_dtor(symbol) == gnu_v3_deleting_dtor;
	return xasprintf("%.*s%s%s", (int)text.size, text.bytes, deleting ? " [deleting]" : "",
			 suffix);
}

/* GCC adds a tag such as "[abi:cxx11]" that the source does not have. @name may be NULL. */
static char *drop_abi_tags(char *name)
{
	char *tag = name, *end;

	while (tag && (tag = strstr(tag, "[abi:")) && (end = strchr(tag, ']')))
		memmove(tag, end + 1, strlen(end + 1) + 1);
	return name;
}

static struct forms forms_of(const char *name)
{
	size_t index;

	if (!starts_with(name, "_Z"))
		return (struct forms){};
	index = set_intern(&known.names, span_of(name))->index;
	if (index == known.forms.count) {
		char *full = demangle(name, DMGL_PARAMS | DMGL_ANSI);
		char *bare = full ? demangle(name, DMGL_ANSI) : NULL;

		*append(known.forms) = (struct forms){ full, drop_abi_tags(bare) };
	}
	return known.forms.items[index];
}

const char *demangled(const char *name)
{
	return forms_of(name).full ?: name;
}

const char *demangled_bare(const char *name)
{
	return forms_of(name).bare ?: name;
}

void demangled_free(void)
{
	for_each(forms, known.forms) {
		free(forms->full);
		free(forms->bare);
	}
	free(known.forms.items);
	set_free(&known.names);
	memset(&known, 0, sizeof(known));
}

#endif
