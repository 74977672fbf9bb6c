/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Talks to profbuf.ko on this machine: commands and the status through /dev/profbuf, and
 * snapshots and events through generic netlink.
 */
#ifndef PROFBUF_TARGET_H
#define PROFBUF_TARGET_H

#include <sys/ioctl.h>

#include "lib/base/json.h"
#include "lib/capture/capture.h"
#include "uapi/profbuf.h"

/* device.c: these exit with a message on failure. */

struct module_status {
	struct profbuf_status recording;
	ARRAY(struct profbuf_image_status) images;
};

/* Opens the device, with O_RDONLY or O_WRONLY, and checks that it speaks this tool's ABI. */
int device_open(int mode);

/* The caller frees the images. */
struct module_status device_status(int fd);

/* Makes a @request that has no argument. @verb names it in a message. */
void device_command(int fd, unsigned long request, const char *verb);

/* Closes the open interval. Unlike the others, this returns false after its message. */
bool device_mark(int fd, const char *label);

/* status.c */

void status_print(const struct module_status *status);
json_t *status_json(const struct module_status *status);

/* Says in messages what a recording that has just been started will lack. */
void status_warn(const struct module_status *status);

/* netlink.c: an int that these functions return is 0 or a negative errno. */

/* Starts as all zeros, which is closed. It is of no use once profbuf.ko has been unloaded. */
struct netlink {
	struct nl_sock *requests;
	struct nl_sock *events;
	int family;
};

/**
 * struct snapshot_request - all zeros asks for everything, as the device gives it
 * @follow: have the kernel keep, for this socket, the last snapshot of each recording that ends
 * @recording: if this is still the recording, leave out its closed intervals...
 * @interval: ...up to this one
 * @deliver: takes each record, and is called only once the whole snapshot is in
 * @context: for @deliver
 */
struct snapshot_request {
	bool follow;
	uint64_t recording;
	uint32_t interval;
	void (*deliver)(void *context, const struct record *record);
	void *context;
};

/* The kernel's refusal of a snapshot once the unloading of profbuf.ko has begun. */
#define EUNLOADING EPROTONOSUPPORT

/* @netlink must be closed even if this fails. */
int netlink_open(struct netlink *netlink);
void netlink_close(struct netlink *netlink);

int netlink_snapshot(struct netlink *netlink, const struct snapshot_request *request);

/* The same, on a socket of its own. */
int netlink_snapshot_once(const struct snapshot_request *request);

/*
 * For a follower whose snapshot was refused: delivers the last snapshots of the recordings that
 * have ended, and returns whether there were any. The follower can then ask again.
 */
bool netlink_read_ended(struct netlink *netlink, const struct snapshot_request *request);

/* Joins the multicast group. Returns a descriptor to wait on in place of 0. */
int netlink_subscribe(struct netlink *netlink);

/*
 * Discards the events that are waiting, since each only says that a snapshot would now differ.
 * Returns whether the socket has overrun.
 */
bool netlink_drain_events(struct netlink *netlink);

/* What an error from these functions means, with the way out. */
const char *netlink_problem(int error);

#endif
