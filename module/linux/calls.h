/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_CALLS_H
#define PROFBUF_CALLS_H

#include "load.h"

#define PROFBUF_HAVE_CALLS (IS_ENABLED(CONFIG_KALLSYMS) && IS_ENABLED(CONFIG_DYNAMIC_FTRACE))

#if PROFBUF_HAVE_CALLS

int profbuf_calls_attach(struct profbuf_load *load);
void profbuf_calls_detach(struct profbuf_load *load);
void profbuf_calls_detach_init(struct profbuf_load *load);

int profbuf_calls_check_glob(const char *glob);
int profbuf_calls_add_glob(const char *glob);
void profbuf_calls_drop_globs(void);

#else

static inline int profbuf_calls_attach(struct profbuf_load *load)
{
	return -EOPNOTSUPP;
}

static inline void profbuf_calls_detach(struct profbuf_load *load)
{
}

static inline void profbuf_calls_detach_init(struct profbuf_load *load)
{
}

static inline int profbuf_calls_check_glob(const char *glob)
{
	return -EOPNOTSUPP;
}

static inline int profbuf_calls_add_glob(const char *glob)
{
	return -EOPNOTSUPP;
}

static inline void profbuf_calls_drop_globs(void)
{
}

#endif

#endif
