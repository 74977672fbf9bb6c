/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_FOLLOWERS_H
#define PROFBUF_FOLLOWERS_H

#include "buffer.h"

#ifdef CONFIG_NET

/* Makes a netlink socket a follower. Returns -ESTALE while it has a last snapshot to read. */
int profbuf_follower_attach(u32 portid);

/* Offers @send the socket's next bytes, or none if it has read all, and moves on if that works. */
int profbuf_follower_read(u32 portid, int (*send)(void *context, const u8 *data, size_t size),
			  void *context);

bool profbuf_followers_exist(void);

/* Keeps the last snapshot of a recording for every follower. It may empty @snapshot. */
int profbuf_followers_keep(struct profbuf_buffer *snapshot);

/* Gives them a few seconds to read all that is kept. */
void profbuf_followers_wait(void);

int profbuf_followers_init(void);
void profbuf_followers_uninit(void);

#else

static inline bool profbuf_followers_exist(void)
{
	return false;
}

static inline int profbuf_followers_keep(struct profbuf_buffer *snapshot)
{
	return 0;
}

#endif

#endif
