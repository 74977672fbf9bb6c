/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_NETLINK_H
#define PROFBUF_NETLINK_H

#include <uapi/profbuf_netlink.h>

#ifdef CONFIG_NET

/* @text is the label or the module's name, if any. The caller holds profbuf_lock. */
void profbuf_netlink_announce(enum profbuf_cmd event, const char *text);

int profbuf_netlink_init(void);
void profbuf_netlink_open(void);
void profbuf_netlink_uninit(void);

#else

static inline void profbuf_netlink_announce(enum profbuf_cmd event, const char *text)
{
}

static inline int profbuf_netlink_init(void)
{
	return 0;
}

static inline void profbuf_netlink_open(void)
{
}

static inline void profbuf_netlink_uninit(void)
{
}

#endif

#endif
