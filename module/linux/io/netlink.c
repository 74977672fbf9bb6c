// SPDX-License-Identifier: GPL-2.0
/*
 * The generic netlink family, which offers what the device does and also sends events.
 * include/uapi/profbuf_netlink.h is its specification.
 */
#include "compat/netlink.h"
#include "io/io.h"

static const struct nla_policy start_policy[] = {
	[PROFBUF_A_WHAT] = NLA_POLICY_MASK(NLA_U32, PROFBUF_ALL_FLAGS),
	[PROFBUF_A_RATE] = NLA_POLICY_MAX(NLA_U32, PROFBUF_MAX_RATE),
	[PROFBUF_A_NAME] = { .type = NLA_NUL_STRING, .len = PROFBUF_NAME_SIZE - 1 },
	[PROFBUF_A_GLOB] = { .type = NLA_NUL_STRING, .len = PROFBUF_NAME_SIZE - 1 },
	[PROFBUF_A_LATENCY] = { .type = NLA_NUL_STRING, .len = PROFBUF_NAME_SIZE - 1 },
};

static const struct nla_policy mark_policy[] = {
	[PROFBUF_A_LABEL] = { .type = NLA_NUL_STRING, .len = PROFBUF_MAX_LABEL },
};

static const struct nla_policy snapshot_policy[] = {
	[PROFBUF_A_RECORDING] = { .type = NLA_U64 },
	[PROFBUF_A_INTERVAL] = { .type = NLA_U32 },
	[PROFBUF_A_LIVE] = { .type = NLA_FLAG },
	[PROFBUF_A_FOLLOW] = { .type = NLA_FLAG },
};

/* Without a policy, attributes would go unchecked. */
static const struct nla_policy empty_policy[PROFBUF_A_PAD + 1];

static struct genl_family family;

/* The last snapshot has been taken, so nothing more would reach anyone. */
static bool is_ending;

/* A dump in progress: a snapshot, or the status and its lines. They were fixed at its start. */
struct dump {
	struct profbuf_buffer snapshot;
	struct profbuf_status status;
	struct profbuf_image_status *lines;
	/* Bytes, or messages, sent so far. */
	size_t done;
};

static struct dump *dump_of(const struct netlink_callback *cb)
{
	return (struct dump *)cb->args[0];
}

/* GENL_ADMIN_PERM would ask for CAP_NET_ADMIN, which is not the device's rule. */
static int permit(const struct sk_buff *skb, struct netlink_ext_ack *extack)
{
	if (netlink_capable(skb, CAP_SYS_ADMIN))
		return READ_ONCE(profbuf.listener) ? 0 : -EAGAIN;
	NL_SET_ERR_MSG(extack, "profile data takes CAP_SYS_ADMIN in the initial user namespace");
	return -EPERM;
}

static int add_names(struct profbuf_request *request, const struct genl_info *info)
{
	const struct nlattr *attr;
	int err = 0, left;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		u32 flags = (nla_type(attr) == PROFBUF_A_GLOB ? PROFBUF_NAME_GLOB : 0) |
			    (nla_type(attr) == PROFBUF_A_LATENCY ? PROFBUF_NAME_LATENCY : 0);

		if (!err && (flags || nla_type(attr) == PROFBUF_A_NAME))
			err = profbuf_request_add(request, flags, nla_data(attr),
						  strlen(nla_data(attr)));
	}
	return err;
}

static int do_start(struct genl_info *info)
{
	struct profbuf_request *request __free(kfree) = kzalloc(sizeof(*request), GFP_KERNEL);
	int err;

	if (!request)
		return -ENOMEM;
	if (info->attrs[PROFBUF_A_WHAT])
		request->what = nla_get_u32(info->attrs[PROFBUF_A_WHAT]);
	if (info->attrs[PROFBUF_A_RATE])
		request->rate = nla_get_u32(info->attrs[PROFBUF_A_RATE]);
	err = add_names(request, info) ?: profbuf_command_start(request);
	/* The ack is built after the request is freed, so it takes the fixed wording. */
	if (err)
		info->extack->_msg = request->reason;
	return err;
}

static int reply_with_data(void *info, const u8 *data, size_t size)
{
	struct sk_buff *skb = genlmsg_new(nla_total_size(size), GFP_KERNEL);
	void *header = skb ? genlmsg_put_reply(skb, info, &family, 0, PROFBUF_CMD_ENDED) : NULL;

	if (!header || (size && nla_put(skb, PROFBUF_A_DATA, size, data))) {
		nlmsg_free(skb);
		return -ENOMEM;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

static int do_request(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *label;
	int err = permit(skb, info->extack);

	if (err)
		return err;
	if (READ_ONCE(is_ending) && info->genlhdr->cmd != PROFBUF_CMD_ENDED) {
		NL_SET_ERR_MSG(info->extack, "profbuf.ko is being unloaded");
		return -ENODEV;
	}
	switch (info->genlhdr->cmd) {
	case PROFBUF_CMD_START:
		return do_start(info);
	case PROFBUF_CMD_MARK:
		label = info->attrs[PROFBUF_A_LABEL];
		return profbuf_command_mark(label ? nla_data(label) : "");
	case PROFBUF_CMD_STOP:
		profbuf_command_stop();
		return 0;
	case PROFBUF_CMD_RESET:
		return profbuf_command_reset();
	case PROFBUF_CMD_ENDED:
		return profbuf_subscriber_read(info->snd_portid, reply_with_data, info);
	default:
		return -EOPNOTSUPP;
	}
}

static int end_dump(struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);

	profbuf_snapshot_put(&dump->snapshot);
	kvfree(dump->lines);
	kfree(dump);
	return 0;
}

static int fill_snapshot(struct dump *dump, struct nlattr **attrs, u32 portid)
{
	bool follows = attrs[PROFBUF_A_FOLLOW];
	int err = follows ? profbuf_subscribe(portid) : 0;
	struct profbuf_snapshot_options options = { .no_stop = attrs[PROFBUF_A_LIVE] };

	if (attrs[PROFBUF_A_RECORDING] && attrs[PROFBUF_A_INTERVAL]) {
		options.recording = nla_get_u64(attrs[PROFBUF_A_RECORDING]);
		options.interval = nla_get_u32(attrs[PROFBUF_A_INTERVAL]);
	}
	err = err ?: profbuf_snapshot_get(&dump->snapshot, options);
	/* A reset may have come in between, and a subscriber gets the recordings in their order. */
	return follows && !err ? profbuf_subscribe(portid) : err;
}

static int begin_dump(struct netlink_callback *cb)
{
	const struct genlmsghdr *header = nlmsg_data(cb->nlh);
	int err = permit(cb->skb, cb->extack);
	struct dump *dump;

	if (err)
		return err;
	dump = kzalloc(sizeof(*dump), GFP_KERNEL);
	if (!dump)
		return -ENOMEM;
	cb->args[0] = (long)dump;

	if (header->cmd == PROFBUF_CMD_SNAPSHOT) {
		err = fill_snapshot(dump, genl_dump_attrs(cb), NETLINK_CB(cb->skb).portid);
	} else {
		dump->lines = profbuf_command_status(&dump->status);
		err = dump->lines ? 0 : -ENOMEM;
	}
	if (err)
		end_dump(cb);
	return err;
}

static void *begin_reply(struct sk_buff *skb, const struct netlink_callback *cb, u8 command)
{
	return genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, &family,
			   NLM_F_MULTI, command);
}

static int dump_snapshot(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);
	size_t size = dump->snapshot.size - dump->done;
	void *reply;

	if (!size)
		return 0;
	reply = begin_reply(skb, cb, PROFBUF_CMD_SNAPSHOT);
	if (!reply)
		return -EMSGSIZE;
	size = min_t(size_t, size, ALIGN_DOWN(skb_tailroom(skb) - NLA_HDRLEN, NLA_ALIGNTO));
	size = min_t(size_t, size, SZ_32K);
	if (nla_put(skb, PROFBUF_A_DATA, size, dump->snapshot.data + dump->done)) {
		genlmsg_cancel(skb, reply);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, reply);
	dump->done += size;
	return skb->len;
}

static int put_u64(struct sk_buff *skb, enum profbuf_attr type, u64 value)
{
	return nla_put_u64_64bit(skb, type, value, PROFBUF_A_PAD);
}

static bool put_status(struct sk_buff *skb, const struct profbuf_status *status)
{
	return !(put_u64(skb, PROFBUF_A_RECORDING, status->recording) ||
		 nla_put_u32(skb, PROFBUF_A_FLAGS, status->flags) ||
		 nla_put_u32(skb, PROFBUF_A_FEATURES, status->features) ||
		 nla_put_u32(skb, PROFBUF_A_RATE, status->rate) ||
		 put_u64(skb, PROFBUF_A_DROPPED_CALLS, status->dropped_calls) ||
		 put_u64(skb, PROFBUF_A_DROPPED_SAMPLES, status->dropped_samples) ||
		 nla_put_u32(skb, PROFBUF_A_INTERVAL, status->intervals) ||
		 nla_put_u32(skb, PROFBUF_A_FOLDED, status->folded));
}

static bool put_line(struct sk_buff *skb, const struct profbuf_image_status *line)
{
	return !(nla_put_string(skb, PROFBUF_A_NAME, line->name) ||
		 nla_put_u32(skb, PROFBUF_A_STATE, line->state) ||
		 nla_put_u32(skb, PROFBUF_A_WHAT, line->what) ||
		 nla_put_u32(skb, PROFBUF_A_LOADS, line->loads) ||
		 nla_put_u32(skb, PROFBUF_A_OBJECTS, line->objects) ||
		 nla_put_u32(skb, PROFBUF_A_REFUSED, line->refused) ||
		 nla_put(skb, PROFBUF_A_BUILD_ID, line->build_id_size, line->build_id) ||
		 put_u64(skb, PROFBUF_A_COUNTERS, line->counters) ||
		 put_u64(skb, PROFBUF_A_ARCS, line->arcs) ||
		 put_u64(skb, PROFBUF_A_SAMPLES, line->samples) ||
		 nla_put_u32(skb, PROFBUF_A_UNHOOKED, line->unhooked));
}

static int dump_status(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);

	for (; dump->done <= dump->status.nr_images; dump->done++) {
		void *reply = begin_reply(skb, cb, PROFBUF_CMD_STATUS);

		if (!reply)
			break;
		if (dump->done ? !put_line(skb, &dump->lines[dump->done - 1]) :
				 !put_status(skb, &dump->status)) {
			genlmsg_cancel(skb, reply);
			break;
		}
		genlmsg_end(skb, reply);
	}
	return skb->len;
}

static bool put_event(struct sk_buff *skb, enum profbuf_cmd event, const char *text)
{
	bool mark = event == PROFBUF_CMD_MARK;

	if (GENL_GROUPS_ARE_PUBLIC)
		return true;
	return !(put_u64(skb, PROFBUF_A_RECORDING, profbuf.id) ||
		 (mark && nla_put_u32(skb, PROFBUF_A_INTERVAL, profbuf.last_interval)) ||
		 (text && nla_put_string(skb, mark ? PROFBUF_A_LABEL : PROFBUF_A_NAME, text)));
}

static void send_event(enum profbuf_cmd event, const char *text)
{
	struct sk_buff *skb;
	void *header;

	if (!genl_has_listeners(&family, &init_net, 0))
		return;

	skb = genlmsg_new(2 * PROFBUF_MAX_LABEL, GFP_KERNEL);
	header = skb ? genlmsg_put(skb, 0, 0, &family, 0, event) : NULL;
	if (!header || !put_event(skb, event, text)) {
		nlmsg_free(skb);
		genl_set_err(&family, &init_net, 0, 0, -ENOBUFS);
		return;
	}
	genlmsg_end(skb, header);
	genlmsg_multicast(&family, skb, 0, 0, GFP_KERNEL);
}

#define POLICY(table) .policy = (table), .maxattr = ARRAY_SIZE(table) - 1
#define DUMP(function) .start = begin_dump, .dumpit = (function), .done = end_dump

static const struct genl_ops ops[] = {
	{ .cmd = PROFBUF_CMD_STATUS, POLICY(empty_policy), DUMP(dump_status) },
	{ .cmd = PROFBUF_CMD_START, POLICY(start_policy), .doit = do_request },
	{ .cmd = PROFBUF_CMD_STOP, POLICY(empty_policy), .doit = do_request },
	{ .cmd = PROFBUF_CMD_RESET, POLICY(empty_policy), .doit = do_request },
	{ .cmd = PROFBUF_CMD_MARK, POLICY(mark_policy), .doit = do_request },
	{ .cmd = PROFBUF_CMD_ENDED, POLICY(empty_policy), .doit = do_request },
	{ .cmd = PROFBUF_CMD_SNAPSHOT, POLICY(snapshot_policy), DUMP(dump_snapshot) },
};

static const struct genl_multicast_group groups[] = {
	{ .name = PROFBUF_GENL_EVENTS, GENL_GROUP_PRIVILEGE },
};

static struct genl_family family __ro_after_init = {
	.name = PROFBUF_GENL_NAME,
	.version = PROFBUF_GENL_VERSION,
	.module = THIS_MODULE,
	.parallel_ops = true,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

static const struct profbuf_listener listener = {
	.notify = send_event,
	.before_reset = profbuf_subscribers_save,
};

/* Requests are let in only while there is a listener. */
static void set_listener(const struct profbuf_listener *new)
{
	guard(mutex)(&profbuf.lock);
	WRITE_ONCE(profbuf.listener, new);
}

/*
 * Kernels check a listener's privilege when it joins, and older ones let anyone
 * join a group whose number no family has yet. Unregistering a family empties its groups.
 */
static int __init register_family(void)
{
	for (int attempt = 0; attempt < 8; attempt++) {
		int err = genl_register_family(&family);

		if (err || GENL_GROUPS_ARE_PUBLIC || !genl_has_listeners(&family, &init_net, 0))
			return err;
		genl_unregister_family(&family);
	}
	pr_err("a process keeps joining the netlink group before it exists; stop it first\n");
	return -EBUSY;
}

int __init profbuf_netlink_init(void)
{
	int err = profbuf_subscribers_init();

	if (err)
		return err;
	err = register_family();
	if (err)
		profbuf_subscribers_uninit();
	return err;
}

/* A failed init frees the module whatever refers to it, so this waits until nothing can fail. */
void __init profbuf_netlink_open(void)
{
	set_listener(&listener);
}

/* No dump can begin once the module is going, but a subscriber can still ask for what is kept. */
static void send_last_snapshot(void)
{
	if (!profbuf_subscribers_exist())
		return;
	WRITE_ONCE(is_ending, true);
	profbuf_command_stop();
	mutex_lock(&profbuf.lock);
	if (profbuf_subscribers_save() < 0)
		pr_warn("cannot keep the last snapshot for a stream\n");
	profbuf_notify(PROFBUF_CMD_UNLOAD, KBUILD_MODNAME);
	mutex_unlock(&profbuf.lock);
	profbuf_subscribers_wait();
}

void profbuf_netlink_uninit(void)
{
	send_last_snapshot();
	set_listener(NULL);
	genl_unregister_family(&family);
	profbuf_subscribers_uninit();
}
