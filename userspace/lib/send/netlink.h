/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The client of profbuf.ko's generic netlink family. Functions that can fail
 * return 0 or a negative errno.
 */
#ifndef PROFBUF_NETLINK_H
#define PROFBUF_NETLINK_H

#include "lib/stream/frame.h"

/* Starts as all zeros, which is closed. It is of no use once profbuf.ko has been unloaded. */
struct netlink {
	struct nl_sock *requests;
	struct nl_sock *events;
	int family;
};

/**
 * struct snapshot_request - all zeros asks for everything, as the device gives it
 * @follow: have the last snapshot of each recording that ends kept for this socket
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

enum netlink_news {
	NEWS_NONE,
	NEWS_EVENTS,
	NEWS_OVERRUN,
};

int netlink_open(struct netlink *netlink);
void netlink_close(struct netlink *netlink);

int netlink_snapshot(struct netlink *netlink, const struct snapshot_request *request);

/*
 * For a follower whose snapshot has failed: delivers the last snapshots of the recordings that
 * have ended, and returns whether there were any. It can then ask again.
 */
bool netlink_read_ended(struct netlink *netlink, const struct snapshot_request *request);

/* Joins the multicast group. Returns a descriptor to wait on, or a negative errno. */
int netlink_subscribe(struct netlink *netlink);

/* Takes the events that are waiting. Each only says that a snapshot would now differ. */
enum netlink_news netlink_news(struct netlink *netlink);

/* What an error from these functions means, with the way out. */
const char *netlink_problem(int error);

#endif
