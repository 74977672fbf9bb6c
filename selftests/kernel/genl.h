/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Generic netlink on a bare socket, so that a test sees each byte and can send
 * what a library would refuse to.
 */
#ifndef SELFTESTS_GENL_H
#define SELFTESTS_GENL_H

#include <linux/genetlink.h>
#include <sys/socket.h>

#include "device.h"
#include "uapi/profbuf_netlink.h"

struct message {
	struct nlmsghdr head;
	struct genlmsghdr genl;
	char attributes[36 * 1024];
};

/**
 * struct link - a socket, and what was last received on it
 * @fd: the socket
 * @family: profbuf's id
 * @group: that of its events
 * @reason: the text of the last extended ack
 * @reply: the last message
 */
struct link {
	int fd;
	__u16 family;
	__u32 group;
	char reason[256];
	struct message reply;
	char datagram[sizeof(struct message)];
	size_t at, size;
};

static inline void put(struct message *message, int type, const void *data, size_t size)
{
	struct nlattr *attr = (struct nlattr *)((char *)message + message->head.nlmsg_len);

	*attr = (struct nlattr){ NLA_HDRLEN + size, type };
	memcpy(attr + 1, data, size);
	message->head.nlmsg_len += NLA_ALIGN(attr->nla_len);
}

static inline void put_text_attr(struct message *message, int type, const char *text)
{
	put(message, type, text, strlen(text) + 1);
}

static inline void put_u32(struct message *message, int type, __u32 value)
{
	put(message, type, &value, sizeof(value));
}

/* The request stays valid until the next one is begun. */
static inline struct message *request(const struct link *link, enum profbuf_cmd command)
{
	bool dump = command == PROFBUF_CMD_STATUS || command == PROFBUF_CMD_SNAPSHOT;
	static struct message message;

	message.head = (struct nlmsghdr){
		.nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN),
		.nlmsg_type = link->family,
		.nlmsg_flags = NLM_F_REQUEST | (dump ? NLM_F_DUMP : NLM_F_ACK),
	};
	message.genl = (struct genlmsghdr){ .cmd = command, .version = PROFBUF_GENL_VERSION };
	return &message;
}

static inline const struct nlattr *find_between(const char *at, const char *end, int type)
{
	while (at < end) {
		const struct nlattr *attr = (const struct nlattr *)at;

		if ((attr->nla_type & NLA_TYPE_MASK) == type)
			return attr;
		at += NLA_ALIGN(attr->nla_len);
	}
	return NULL;
}

static inline const struct nlattr *find_nested(const struct nlattr *nest, int type)
{
	return find_between((const char *)(nest + 1), (const char *)nest + nest->nla_len, type);
}

static inline const char *reply_end(const struct link *link)
{
	return (const char *)&link->reply + link->reply.head.nlmsg_len;
}

static inline const struct nlattr *find(const struct link *link, int type)
{
	return find_between(link->reply.attributes, reply_end(link), type);
}

/* All ones if the attribute is missing. */
static inline __u64 number_of(const struct nlattr *attr)
{
	union {
		__u16 u16;
		__u32 u32;
		__u64 u64;
	} value;
	size_t size = attr ? attr->nla_len - NLA_HDRLEN : 0;

	if (!size || size > sizeof(value))
		return -1;
	memcpy(&value, attr + 1, size);
	if (size == sizeof(value.u16))
		return value.u16;
	return size == sizeof(value.u32) ? value.u32 : value.u64;
}

static inline const char *text_of(const struct nlattr *attr)
{
	return attr ? (const char *)(attr + 1) : "(missing)";
}

/*
 * Returns 1 for a message, 0 for the end of a dump or an ack, or a negative errno.
 * The kernel answers before send() returns, so there is never anything to wait for.
 */
static inline int receive(struct link *link)
{
	const struct nlmsghdr *head;
	const struct nlmsgerr *ack;
	const char *reason;

	if (link->at >= link->size) {
		ssize_t size = recv(link->fd, link->datagram, sizeof(link->datagram), MSG_DONTWAIT);

		if (size < 0)
			return -errno;
		link->at = 0;
		link->size = size;
	}
	head = (const struct nlmsghdr *)(link->datagram + link->at);
	memcpy(&link->reply, head, head->nlmsg_len);
	link->at += NLMSG_ALIGN(head->nlmsg_len);
	if (head->nlmsg_type >= NLMSG_MIN_TYPE)
		return 1;

	ack = NLMSG_DATA(&link->reply.head);
	reason = text_of(find_between((const char *)(ack + 1), reply_end(link), NLMSGERR_ATTR_MSG));
	snprintf(link->reason, sizeof(link->reason), "%s", reason);
	return ack->error;
}

/* Sends a request, and receives the first answer. */
static inline int ask(struct link *link, const struct message *message)
{
	return send(link->fd, message, message->head.nlmsg_len, 0) < 0 ? -errno : receive(link);
}

static inline int set_option(const struct link *link, int option, __u32 value)
{
	return setsockopt(link->fd, SOL_NETLINK, option, &value, sizeof(value)) ? -errno : 0;
}

static inline int subscribe(const struct link *link)
{
	return set_option(link, NETLINK_ADD_MEMBERSHIP, link->group);
}

/* If the family is not found, the socket is open all the same. */
static inline int link_open(struct link *link)
{
	const struct nlattr *group;
	struct message *message;
	int result;

	*link = (struct link){ .fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC),
			       .family = GENL_ID_CTRL };
	/* Not errno, which could pass for the answer that there is no such family. */
	if (link->fd < 0)
		return -EBADF;
	if (set_option(link, NETLINK_EXT_ACK, 1) || set_option(link, NETLINK_CAP_ACK, 1))
		return -errno;
	message = request(link, PROFBUF_CMD_UNSPEC);
	message->genl.cmd = CTRL_CMD_GETFAMILY;
	put_text_attr(message, CTRL_ATTR_FAMILY_NAME, PROFBUF_GENL_NAME);
	result = ask(link, message);
	if (result < 0)
		return result;

	group = find_nested(find(link, CTRL_ATTR_MCAST_GROUPS), 1);
	if (strcmp(text_of(find_nested(group, CTRL_ATTR_MCAST_GRP_NAME)), PROFBUF_GENL_EVENTS) != 0)
		return -EPROTO;
	link->group = number_of(find_nested(group, CTRL_ATTR_MCAST_GRP_ID));
	link->family = number_of(find(link, CTRL_ATTR_FAMILY_ID));
	return receive(link);
}

#endif
