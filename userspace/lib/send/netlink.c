// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/send/netlink.h"
#include "lib/stream/decoder.h"
#include "uapi/profbuf_netlink.h"

/* The kernel sizes a dump's messages by the reader's buffer, up to 32 KiB. */
#define RECEIVE_SIZE (64 << 10)

/* So that a storm of events cannot keep the caller from its other work */
#define MAX_EVENTS_AT_ONCE 1024

struct dump {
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
	int result;

	netlink->requests = must(nl_socket_alloc());
	nl_socket_set_msg_buf_size(netlink->requests, RECEIVE_SIZE);
	result = genl_connect(netlink->requests);
	if (!result)
		result = genl_ctrl_resolve(netlink->requests, PROFBUF_GENL_NAME);
	if (result < 0) {
		netlink_close(netlink);
		return errno_of(result);
	}
	netlink->family = result;
	nl_socket_disable_auto_ack(netlink->requests);
	return 0;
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
	struct dump *dump = context;

	if (data)
		buffer_add(&dump->stream, nla_data(data), nla_len(data));
	return NL_OK;
}

/* A dump that fails after its start says so in its last message. */
static int take_end(struct nl_msg *reply, void *context)
{
	struct nlmsghdr *header = nlmsg_hdr(reply);
	struct dump *dump = context;

	if (nlmsg_datalen(header) >= (int)sizeof(dump->error))
		memcpy(&dump->error, nlmsg_data(header), sizeof(dump->error));
	return NL_STOP;
}

static int take_refusal(struct sockaddr_nl *from, struct nlmsgerr *refusal, void *context)
{
	struct dump *dump = context;

	(void)from;
	dump->error = refusal->error;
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

static int receive(struct netlink *netlink, struct dump *dump)
{
	struct nl_cb *callbacks = must(nl_cb_alloc(NL_CB_DEFAULT));
	int result;

	nl_cb_set(callbacks, NL_CB_VALID, NL_CB_CUSTOM, take_data, dump);
	nl_cb_set(callbacks, NL_CB_FINISH, NL_CB_CUSTOM, take_end, dump);
	nl_cb_err(callbacks, NL_CB_CUSTOM, take_refusal, dump);
	result = nl_recvmsgs(netlink->requests, callbacks);
	nl_cb_put(callbacks);
	return result;
}

/* Frees @stream. */
static int deliver(const struct snapshot_request *request, struct buffer *stream)
{
	struct decoder decoder = { .deliver = request->deliver, .context = request->context };

	decoder_feed(&decoder, stream->data, stream->size);
	decoder_finish(&decoder);
	buffer_free(stream);
	return decoder.damaged || decoder.later || !decoder.frames ? -EBADMSG : 0;
}

int netlink_snapshot(struct netlink *netlink, const struct snapshot_request *request)
{
	struct dump dump = {};
	int result = ask(netlink, request);

	if (result >= 0)
		result = receive(netlink, &dump);
	if (result < 0 && !dump.error)
		dump.error = errno_of(result);
	if (!dump.error)
		return deliver(request, &dump.stream);
	buffer_free(&dump.stream);
	return dump.error;
}

bool netlink_read_ended(struct netlink *netlink, const struct snapshot_request *request)
{
	struct dump dump = {};
	size_t before;

	/* If profbuf.ko is unloading, it goes as soon as all has been read. */
	do {
		before = dump.stream.size;
	} while (genl_send_simple(netlink->requests, netlink->family, PROFBUF_CMD_ENDED,
				  PROFBUF_GENL_VERSION, 0) >= 0 &&
		 receive(netlink, &dump) >= 0 && dump.stream.size > before);
	return !deliver(request, &dump.stream);
}

int netlink_subscribe(struct netlink *netlink)
{
	int group =
		genl_ctrl_resolve_grp(netlink->requests, PROFBUF_GENL_NAME, PROFBUF_GENL_EVENTS);
	int result;

	if (group < 0)
		return errno_of(group);
	netlink->events = must(nl_socket_alloc());
	result = genl_connect(netlink->events);
	if (!result)
		result = nl_socket_add_membership(netlink->events, group);
	return result ? errno_of(result) : nl_socket_get_fd(netlink->events);
}

enum netlink_news netlink_news(struct netlink *netlink)
{
	enum netlink_news news = NEWS_NONE;

	for (int i = 0; i < MAX_EVENTS_AT_ONCE; i++) {
		if (recv(nl_socket_get_fd(netlink->events), NULL, 0, MSG_DONTWAIT) >= 0)
			news = news ?: NEWS_EVENTS;
		else if (errno == ENOBUFS)
			news = NEWS_OVERRUN;
		else
			break;
	}
	return news;
}

const char *netlink_problem(int error)
{
	switch (-error) {
	case ENOENT:
		return "profbuf.ko is not loaded, or this is not the initial network namespace; load it with 'insmod profbuf.ko'";
	case EPERM:
		return "profile data is privileged; run this as root, outside any user namespace";
	case EBADMSG:
		return "this tool cannot read the frames of this profbuf.ko; use both from one release";
	default:
		return strerror(-error);
	}
}
