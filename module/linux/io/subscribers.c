// SPDX-License-Identifier: GPL-2.0
/*
 * A subscriber is a netlink socket that has asked for PROFBUF_A_FOLLOW, and must see every count.
 * When a recording ends, its last snapshot is kept here until each subscriber has read it.
 */
#include "compat/netlink.h"
#include "io/io.h"

#define MAX_KEPT_BYTES SZ_64M
#define READ_SIZE SZ_16K
#define UNLOAD_WAIT (5 * HZ)

struct last_snapshot {
	struct list_head node;
	struct profbuf_buffer frames;
	unsigned int readers; /* subscribers that have yet to finish it */
};

struct subscriber {
	struct list_head node;
	u32 portid;
	struct last_snapshot *next; /* it still has to read this one and all later ones */
	size_t done; /* bytes of @next */
};

/*
 * Protects all of the below, and nests inside profbuf.lock. It is a lock of its own because
 * every generic netlink socket takes it as it closes.
 */
static DEFINE_MUTEX(subscribers_lock);
static LIST_HEAD(subscribers);
static LIST_HEAD(snapshots);
static size_t kept_bytes;
static DECLARE_WAIT_QUEUE_HEAD(all_read);

static struct subscriber *find(u32 portid)
{
	struct subscriber *subscriber;

	lockdep_assert_held(&subscribers_lock);
	list_for_each_entry(subscriber, &subscribers, node) {
		if (subscriber->portid == portid)
			return subscriber;
	}
	return NULL;
}

static void finish_snapshot(struct subscriber *subscriber)
{
	struct last_snapshot *snapshot = subscriber->next;

	subscriber->next =
		list_is_last(&snapshot->node, &snapshots) ? NULL : list_next_entry(snapshot, node);
	subscriber->done = 0;
	if (--snapshot->readers)
		return;
	list_del(&snapshot->node);
	WRITE_ONCE(kept_bytes, kept_bytes - snapshot->frames.capacity);
	profbuf_buffer_free(&snapshot->frames);
	kfree(snapshot);
	wake_up(&all_read);
}

static void forget(struct subscriber *subscriber)
{
	while (subscriber->next)
		finish_snapshot(subscriber);
	list_del(&subscriber->node);
	kfree(subscriber);
}

/* Returns -ESTALE while the socket has a last snapshot to read. */
int profbuf_subscribe(u32 portid)
{
	struct subscriber *subscriber;

	guard(mutex)(&subscribers_lock);
	subscriber = find(portid);
	if (subscriber)
		return subscriber->next ? -ESTALE : 0;
	subscriber = kzalloc(sizeof(*subscriber), GFP_KERNEL);
	if (!subscriber)
		return -ENOMEM;
	subscriber->portid = portid;
	list_add(&subscriber->node, &subscribers);
	return 0;
}

/* Offers @send the socket's next bytes, or none if it has read all, and moves on if that works. */
int profbuf_subscriber_read(u32 portid, int (*send)(void *context, const u8 *data, size_t size),
			    void *context)
{
	const struct profbuf_buffer *frames;
	struct subscriber *subscriber;
	size_t size;
	int err;

	guard(mutex)(&subscribers_lock);
	subscriber = find(portid);
	if (!subscriber || !subscriber->next)
		return send(context, NULL, 0);
	frames = &subscriber->next->frames;
	size = min_t(size_t, frames->size - subscriber->done, READ_SIZE);
	err = send(context, frames->data + subscriber->done, size);
	if (err)
		return err;
	subscriber->done += size;
	if (subscriber->done == frames->size)
		finish_snapshot(subscriber);
	return 0;
}

bool profbuf_subscribers_exist(void)
{
	guard(mutex)(&subscribers_lock);
	return !list_empty(&subscribers);
}

/* This takes over @frames, unless it fails or the last subscriber has just gone. */
static int keep(struct profbuf_buffer *frames)
{
	struct last_snapshot *snapshot;
	struct subscriber *subscriber;

	guard(mutex)(&subscribers_lock);
	if (kept_bytes > MAX_KEPT_BYTES) {
		pr_warn_ratelimited(
			"a profbuf stream process has unread snapshots; resume it, or end it\n");
		return -EBUSY;
	}
	if (list_empty(&subscribers))
		return 0;
	snapshot = kzalloc(sizeof(*snapshot), GFP_KERNEL);
	if (!snapshot)
		return -ENOMEM;
	list_for_each_entry(subscriber, &subscribers, node) {
		subscriber->next = subscriber->next ?: snapshot;
		snapshot->readers++;
	}
	swap(snapshot->frames, *frames);
	WRITE_ONCE(kept_bytes, kept_bytes + snapshot->frames.capacity);
	list_add_tail(&snapshot->node, &snapshots);
	return 0;
}

/* Keeps a last snapshot for every subscriber. Returns 1 if it took one, and 0 if there is none. */
int profbuf_subscribers_save(void)
{
	struct profbuf_buffer frames = {};
	int err;

	if (!profbuf_subscribers_exist())
		return 0;
	err = profbuf_snapshot(&frames, (struct profbuf_snapshot_options){}) ?: keep(&frames);
	profbuf_buffer_free(&frames);
	return err ?: 1;
}

/* Gives the subscribers a few seconds to read all that is kept. */
void profbuf_subscribers_wait(void)
{
	if (!wait_event_timeout(all_read, !READ_ONCE(kept_bytes), UNLOAD_WAIT))
		pr_warn("a stream did not read the last snapshot in time\n");
}

static int socket_closed(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *socket = data;
	struct subscriber *subscriber;

	if (event != NETLINK_URELEASE || socket->protocol != NETLINK_GENERIC ||
	    !net_eq(socket->net, &init_net))
		return NOTIFY_DONE;
	guard(mutex)(&subscribers_lock);
	subscriber = find(socket->portid);
	if (subscriber)
		forget(subscriber);
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = socket_closed };

int __init profbuf_subscribers_init(void)
{
	return netlink_register_notifier(&notifier);
}

/* No request can come any more. */
void profbuf_subscribers_uninit(void)
{
	netlink_unregister_notifier(&notifier);
	while (!list_empty(&subscribers))
		forget(list_first_entry(&subscribers, struct subscriber, node));
}
