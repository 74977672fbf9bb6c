/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Named timers, for kernel code, firmware and C++. Documentation/timers.md is the manual.
 *
 * Unless PROFBUF_SCOPES is defined, which the build fragments see to, the macros
 * leave nothing in the program. This header needs no other of profbuf's, so a
 * project can keep a copy for builds without profbuf.
 */
#ifndef PROFBUF_SCOPE_H
#define PROFBUF_SCOPE_H

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stdint.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/**
 * struct profbuf_callbacks - the application's own work at each scope
 * @enter: called before the scope's time starts; may be NULL
 * @exit: called after it has ended, with its length in ticks of the clock; may be NULL
 *
 * Each gets the site's name, and a pointer that is the application's alone. There is
 * one for each site, NULL at first. They run in the scope's own context. In Linux
 * they must not sleep, and a tick is a nanosecond.
 */
struct profbuf_callbacks {
	void (*enter)(const char *name, void **data);
	void (*exit)(const char *name, void **data, uint64_t ticks);
};

#if defined(PROFBUF_SCOPES) || defined(PROFBUF_CALLBACKS)
/**
 * profbuf_scope_callbacks() - replace the callbacks
 * @callbacks: must stay valid until they are replaced; NULL for none
 *
 * In Linux this sleeps until the old ones have returned, and those of a module end
 * with it. In firmware, call it after profbuf_scopes_start().
 */
void profbuf_scope_callbacks(const struct profbuf_callbacks *callbacks);
#else
#define profbuf_scope_callbacks(callbacks) ((void)(callbacks))
#endif

/**
 * PROFBUF_SCOPE() - time the rest of the enclosing block
 * @name: a string constant
 *
 * This is a declaration. The time ends however control leaves the block, except by
 * longjmp(). No goto or case may jump past it into the block.
 */
#ifdef PROFBUF_SCOPES
#define PROFBUF_SCOPE(name) PROFBUF_SCOPE_EXPAND(name, __COUNTER__)
#elif defined(__cplusplus)
#define PROFBUF_SCOPE(name) static_assert(true, "")
#else
#define PROFBUF_SCOPE(name) __extension__ _Static_assert(1, "")
#endif

/**
 * PROFBUF_FUNCTION() - time the rest of the function, under the function's name
 */
#ifdef __cplusplus
#define PROFBUF_FUNCTION() PROFBUF_SCOPE(__PRETTY_FUNCTION__)
#else
#define PROFBUF_FUNCTION() PROFBUF_SCOPE(__func__)
#endif

/* The rest is what the macros expand to. Compiled code depends on these layouts. */

#define PROFBUF_BUCKETS 16

/* Bucket n counts the times below 4^(n + 1) ticks, and the last also all longer ones. */
struct profbuf_times {
	uint64_t total;
	uint64_t least_inverted; /* so that 0 means none, and both extremes only ever rise */
	uint64_t greatest;
	uint64_t buckets[PROFBUF_BUCKETS];
} __attribute__((aligned(8)));

struct profbuf_timer {
	struct profbuf_times times;
#ifndef __KERNEL__
	uint64_t extremes[2]; /* as in @times, but of all intervals */
#endif
	void *data;
	const struct profbuf_site *site; /* set when the timer joins the export's list */
	struct profbuf_timer *next;
};

struct profbuf_site {
	const char *name;
	const char *file;
	uintptr_t line;
	struct profbuf_timer *timer;
};

struct profbuf_scope {
	const struct profbuf_site *site;
	uint64_t start;
};

uint64_t profbuf_scope_enter(const struct profbuf_site *site);
void profbuf_scope_exit(const struct profbuf_scope *scope);

/* Elsewhere a site is found when it first runs: C++ cannot put inline ones in a section. */
#ifdef __KERNEL__
#define PROFBUF_SITE_PLACE __attribute__((section(".profbuf_sites"), aligned(sizeof(void *))))
#else
#define PROFBUF_SITE_PLACE
#endif

/*
 * The statics are not numbered: C++ joins the copies of those in an inline function by
 * name, and each source file would count differently.
 */
#define PROFBUF_SCOPE_EXPAND(name, n) PROFBUF_SCOPE_DECLARE(name, n)
#define PROFBUF_SCOPE_DECLARE(name, n)                                                           \
	const struct profbuf_scope profbuf_scope_##n                                             \
		__attribute__((__cleanup__(profbuf_scope_exit), __unused__)) = __extension__({   \
			static struct profbuf_timer profbuf_own_timer;                           \
			static const struct profbuf_site profbuf_own_site PROFBUF_SITE_PLACE = { \
				name, __FILE__, __LINE__, &profbuf_own_timer                     \
			};                                                                       \
			const struct profbuf_scope profbuf_begun = {                             \
				&profbuf_own_site, profbuf_scope_enter(&profbuf_own_site)        \
			};                                                                       \
			profbuf_begun;                                                           \
		})

#ifdef __cplusplus
}
#endif

#endif
