/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_SAMPLER_H
#define PROFBUF_SAMPLER_H

#include <linux/hrtimer.h>
#include <uapi/profbuf.h>

#define PROFBUF_HAVE_SAMPLES IS_ENABLED(CONFIG_KALLSYMS)

/* A timer that is asked for more only fires at this rate, and does not say so. */
static inline unsigned int profbuf_sampler_max_rate(void)
{
	return NSEC_PER_SEC / hrtimer_resolution;
}

#if PROFBUF_HAVE_SAMPLES

int profbuf_sampler_start(unsigned int rate);
void profbuf_sampler_stop(void);
void profbuf_sampler_drain(void);

#else

static inline int profbuf_sampler_start(unsigned int rate)
{
	return -EOPNOTSUPP;
}

static inline void profbuf_sampler_stop(void)
{
}

static inline void profbuf_sampler_drain(void)
{
}

#endif

#endif
