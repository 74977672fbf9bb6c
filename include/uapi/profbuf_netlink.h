/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * The generic netlink family of profbuf.ko. It offers what the device offers, and
 * <uapi/profbuf.h> gives the meaning of each value.
 *
 * The family exists in the initial network namespace alone. Every request, and
 * joining the multicast group, takes CAP_SYS_ADMIN in the initial user namespace.
 * A request with an attribute that is not listed for it is refused, and a refusal
 * gives its reason in an extended ack.
 *
 * Older kernels allow less. Where <net/genetlink.h> has no GENL_MCAST_CAP_SYS_ADMIN,
 * joining the group takes CAP_NET_ADMIN instead. Before Linux 6.6, a dump that is
 * refused for lack of privilege has the error number alone.
 *
 * Requests
 * --------
 * PROFBUF_CMD_STATUS, with NLM_F_DUMP
 *	The first reply has RECORDING, FLAGS, FEATURES, RATE, DROPPED_CALLS,
 *	DROPPED_SAMPLES, INTERVAL (the last one closed) and FOLDED. Each further
 *	one has NAME, STATE, WHAT, LOADS, OBJECTS, REFUSED, BUILD_ID, COUNTERS, ARCS,
 *	SAMPLES and UNHOOKED.
 *
 * PROFBUF_CMD_START
 *	Takes WHAT and RATE, both optional, and any number of NAME, GLOB and LATENCY.
 *
 * PROFBUF_CMD_STOP, PROFBUF_CMD_RESET
 *	Take nothing.
 *
 * PROFBUF_CMD_MARK
 *	Takes an optional LABEL.
 *
 * PROFBUF_CMD_SNAPSHOT, with NLM_F_DUMP
 *	Each reply has DATA, and together they are one snapshot in the binary form.
 *	With LIVE, the machine is never stopped, so counts that need that are held back.
 *	With RECORDING and INTERVAL, if that is still the recording, closed
 *	intervals up to that one are left out.
 *	With FOLLOW, the socket follows from now on: when a reset or the unloading of
 *	profbuf.ko ends a recording, its last snapshot is kept for the socket. Until the
 *	socket has read those, this request fails with ESTALE. A reset fails with EBUSY
 *	while more than 64 MiB are unread, and unloading waits for up to five seconds.
 *	Meanwhile, all requests but ENDED fail.
 *
 * PROFBUF_CMD_ENDED
 *	Takes nothing. The reply has DATA: the next bytes of the snapshots that are kept
 *	for this socket, or none once it has read them all.
 *
 * Events
 * ------
 * These go to PROFBUF_GENL_EVENTS, and each has RECORDING:
 *
 * PROFBUF_CMD_MARK	with INTERVAL and LABEL
 * PROFBUF_CMD_RESET	the recording is the new one
 * PROFBUF_CMD_LOAD	with NAME, for a module that is instrumented or was awaited
 * PROFBUF_CMD_UNLOAD	with NAME, for a module of which something was recorded, and
 *			for profbuf.ko itself if a socket follows
 *
 * An event only says that a snapshot would now be different, and the kernel keeps
 * nothing for a listener. One that overruns gets ENOBUFS, and a snapshot brings it
 * up to date.
 *
 * A kernel older than 5.19 may let anyone join the group. Its events have no attributes.
 */
#ifndef _UAPI_PROFBUF_NETLINK_H
#define _UAPI_PROFBUF_NETLINK_H

#define PROFBUF_GENL_NAME "profbuf"
#define PROFBUF_GENL_VERSION 1
#define PROFBUF_GENL_EVENTS "events"

enum profbuf_cmd {
	PROFBUF_CMD_UNSPEC,
	PROFBUF_CMD_STATUS,
	PROFBUF_CMD_START,
	PROFBUF_CMD_STOP,
	PROFBUF_CMD_RESET,
	PROFBUF_CMD_MARK,
	PROFBUF_CMD_SNAPSHOT,
	PROFBUF_CMD_LOAD,
	PROFBUF_CMD_UNLOAD,
	PROFBUF_CMD_ENDED,
};

enum profbuf_attr {
	PROFBUF_A_UNSPEC,
	PROFBUF_A_PAD,
	PROFBUF_A_RECORDING, /* u64 */
	PROFBUF_A_INTERVAL, /* u32 */
	PROFBUF_A_LABEL, /* string */
	PROFBUF_A_LIVE, /* flag */
	PROFBUF_A_DATA, /* binary */
	PROFBUF_A_WHAT, /* u32 */
	PROFBUF_A_RATE, /* u32 */
	PROFBUF_A_NAME, /* string */
	PROFBUF_A_GLOB, /* string */
	PROFBUF_A_FLAGS, /* u32 */
	PROFBUF_A_FEATURES, /* u32 */
	PROFBUF_A_DROPPED_CALLS, /* u64 */
	PROFBUF_A_DROPPED_SAMPLES, /* u64 */
	PROFBUF_A_FOLDED, /* u32 */
	PROFBUF_A_STATE, /* u32 */
	PROFBUF_A_LOADS, /* u32 */
	PROFBUF_A_OBJECTS, /* u32 */
	PROFBUF_A_REFUSED, /* u32 */
	PROFBUF_A_BUILD_ID, /* binary */
	PROFBUF_A_COUNTERS, /* u64 */
	PROFBUF_A_ARCS, /* u64 */
	PROFBUF_A_SAMPLES, /* u64 */
	PROFBUF_A_FOLLOW, /* flag */
	PROFBUF_A_UNHOOKED, /* u32 */
	PROFBUF_A_LATENCY, /* string */
	__PROFBUF_A_END
};

#define PROFBUF_A_MAX (__PROFBUF_A_END - 1)

#endif
