// SPDX-License-Identifier: GPL-2.0
/*
 * The client of profbuf.ko's generic netlink family, on libnl. A snapshot comes as a dump,
 * and the events come on a second socket.
 */
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "lib/target/target.h"
#include "uapi/profbuf_netlink.h"

/* The kernel sizes a dump's messages by the reader's buffer, up to 32 KiB. */
#define RECEIVE_SIZE (64 << 10)

/* So that a storm of events cannot keep the caller from its other work */
#define MAX_EVENTS_AT_ONCE 1024

struct netlink_answer {
	struct buffer stream;
	int error;
};

static int errno_of(int libnl_error)
{
	switch (-libnl_error) {
	case NLE_OBJ_NOTFOUND:
		return -ENOENT;
	case NLE_PERM:
	case NLE_NOACCESS:
		return -EPERM;
	case NLE_BUSY:
		return -EBUSY;
	case NLE_NOMEM:
		return -ENOMEM;
	default:
		return -EPROTO;
	}
}

int netlink_open(struct netlink *netlink)
{
	netlink->requests = must(nl_socket_alloc());
	nl_socket_set_msg_buf_size(netlink->requests, RECEIVE_SIZE);
	netlink->family = genl_connect(netlink->requests) ?:
				  genl_ctrl_resolve(netlink->requests, PROFBUF_GENL_NAME);
	nl_socket_disable_auto_ack(netlink->requests);
	return netlink->family < 0 ? errno_of(netlink->family) : 0;
}

void netlink_close(struct netlink *netlink)
{
	nl_socket_free(netlink->requests);
	nl_socket_free(netlink->events);
	*netlink = (struct netlink){};
}

static int take_data(struct nl_msg *reply, void *context)
{
	struct nlattr *data = nlmsg_find_attr(nlmsg_hdr(reply), GENL_HDRLEN, PROFBUF_A_DATA);
	struct netlink_answer *answer = context;

	if (data)
		buffer_add(&answer->stream, nla_data(data), nla_len(data));
	return NL_OK;
}

/* A dump that fails after its start says so in its last message. */
static int take_end(struct nl_msg *reply, void *error)
{
	if (nlmsg_datalen(nlmsg_hdr(reply)) >= (int)sizeof(int))
		memcpy(error, nlmsg_data(nlmsg_hdr(reply)), sizeof(int));
	return NL_STOP;
}

static int take_refusal(struct sockaddr_nl *from, struct nlmsgerr *refusal, void *error)
{
	*(int *)error = refusal->error;
	return NL_STOP;
}

static int ask(struct netlink *netlink, const struct snapshot_request *request)
{
	struct nl_msg *message = must(nlmsg_alloc());
	int result;

	must(genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, netlink->family, 0, NLM_F_DUMP,
			 PROFBUF_CMD_SNAPSHOT, PROFBUF_GENL_VERSION));
	if (nla_put_u64(message, PROFBUF_A_RECORDING, request->recording) ||
	    nla_put_u32(message, PROFBUF_A_INTERVAL, request->interval) ||
	    (request->follow && nla_put_flag(message, PROFBUF_A_FOLLOW)))
		result = -NLE_NOMEM;
	else
		result = nl_send_auto(netlink->requests, message);
	nlmsg_free(message);
	return result;
}

static int receive(struct netlink *netlink, struct netlink_answer *answer)
{
	struct nl_cb *callbacks = must(nl_cb_alloc(NL_CB_DEFAULT));
	int result;

	nl_cb_set(callbacks, NL_CB_VALID, NL_CB_CUSTOM, take_data, answer);
	nl_cb_set(callbacks, NL_CB_FINISH, NL_CB_CUSTOM, take_end, &answer->error);
	nl_cb_err(callbacks, NL_CB_CUSTOM, take_refusal, &answer->error);
	result = nl_recvmsgs(netlink->requests, callbacks);
	nl_cb_put(callbacks);
	return result;
}

static int deliver(const struct snapshot_request *request, const struct buffer *stream)
{
	struct decoder decoder = { .deliver = request->deliver, .context = request->context };

	decoder_feed(&decoder, stream->data, stream->size);
	decoder_finish(&decoder);
	return decoder.damaged || decoder.later || !decoder.frames ? -EBADMSG : 0;
}

int netlink_snapshot(struct netlink *netlink, const struct snapshot_request *request)
{
	AUTO_FREE struct netlink_answer answer = {};
	int result = ask(netlink, request);

	if (result >= 0)
		result = receive(netlink, &answer);
	if (answer.error)
		return answer.error;
	return result < 0 ? errno_of(result) : deliver(request, &answer.stream);
}

int netlink_snapshot_once(const struct snapshot_request *request)
{
	CLEANUP(netlink_close) struct netlink netlink = {};

	return netlink_open(&netlink) ?: netlink_snapshot(&netlink, request);
}

bool netlink_read_ended(struct netlink *netlink, const struct snapshot_request *request)
{
	AUTO_FREE struct netlink_answer answer = {};
	size_t before;

	/* Errors are expected: a profbuf.ko that is unloading goes as soon as all has been read. */
	do {
		before = answer.stream.size;
	} while (genl_send_simple(netlink->requests, netlink->family, PROFBUF_CMD_ENDED,
				  PROFBUF_GENL_VERSION, 0) >= 0 &&
		 receive(netlink, &answer) >= 0 && answer.stream.size > before);
	return !deliver(request, &answer.stream);
}

int netlink_subscribe(struct netlink *netlink)
{
	int group =
		genl_ctrl_resolve_grp(netlink->requests, PROFBUF_GENL_NAME, PROFBUF_GENL_EVENTS);
	int result;

	if (group < 0)
		return errno_of(group);
	netlink->events = must(nl_socket_alloc());
	result = genl_connect(netlink->events) ?: nl_socket_add_membership(netlink->events, group);
	return result ? errno_of(result) : nl_socket_get_fd(netlink->events);
}

bool netlink_drain_events(struct netlink *netlink)
{
	bool overrun = false;

	for (int i = 0; i < MAX_EVENTS_AT_ONCE; i++) {
		if (recv(nl_socket_get_fd(netlink->events), NULL, 0, MSG_DONTWAIT) >= 0)
			continue;
		if (errno != ENOBUFS)
			break;
		overrun = true;
	}
	return overrun;
}

const char *netlink_problem(int error)
{
	switch (-error) {
	case ENOENT:
		return "profbuf.ko is not loaded, or this is not the initial network namespace; load it with 'insmod profbuf.ko'";
	case EUNLOADING:
		return "profbuf.ko is being unloaded";
	case EPERM:
		return "profile data is privileged; run this as root, outside any user namespace";
	case EBADMSG:
		return "this tool cannot read the frames of this profbuf.ko; use both from one release";
	default:
		return strerror(-error);
	}
}
