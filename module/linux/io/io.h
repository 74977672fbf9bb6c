/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's three ways out: the device, netlink, and the console in a panic. The first two also
 * carry commands in.
 */
#ifndef PROFBUF_IO_H
#define PROFBUF_IO_H

#include "recording.h"

int profbuf_device_init(void);
void profbuf_device_uninit(void);

int profbuf_panic_init(void);
void profbuf_panic_uninit(void);

#ifdef CONFIG_NET
int profbuf_netlink_init(void);
void profbuf_netlink_open(void);
void profbuf_netlink_uninit(void);
#else
#define profbuf_netlink_init() 0
#define profbuf_netlink_open() ((void)0)
#define profbuf_netlink_uninit() ((void)0)
#endif

/* command.c */
int profbuf_run_line(char *line);

/* subscribers.c */
int profbuf_subscribe(u32 portid);
int profbuf_subscriber_read(u32 portid, int (*send)(void *context, const u8 *data, size_t size),
			    void *context);
bool profbuf_subscribers_exist(void);
int profbuf_subscribers_save(void);
void profbuf_subscribers_wait(void);
int profbuf_subscribers_init(void);
void profbuf_subscribers_uninit(void);

#endif
