// SPDX-License-Identifier: GPL-2.0
/*
 * A follower is a netlink socket that must see every count, as that of "profbuf stream".
 * When a recording ends, its last snapshot is kept here until each follower has read it.
 */
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/netlink.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/wait.h>
#include <net/net_namespace.h>

#include "followers.h"

#define MAX_KEPT_BYTES SZ_64M
#define READ_SIZE SZ_16K
#define UNLOAD_WAIT (5 * HZ)

struct last_snapshot {
	struct list_head node;
	struct profbuf_buffer frames;
	unsigned int readers; /* followers that have yet to finish it */
};

struct follower {
	struct list_head node;
	u32 portid;
	struct last_snapshot *next; /* it still has to read this one and all later ones */
	size_t done; /* bytes of @next */
};

/*
 * Protects all of the below, and nests inside profbuf_lock. It is a lock of its own because
 * every generic netlink socket takes it as it closes.
 */
static DEFINE_MUTEX(followers_lock);
static LIST_HEAD(followers);
static LIST_HEAD(snapshots);
static size_t kept_bytes;
static DECLARE_WAIT_QUEUE_HEAD(all_read);

static struct follower *find(u32 portid)
{
	struct follower *follower;

	lockdep_assert_held(&followers_lock);
	list_for_each_entry(follower, &followers, node) {
		if (follower->portid == portid)
			return follower;
	}
	return NULL;
}

static void finish_snapshot(struct follower *follower)
{
	struct last_snapshot *snapshot = follower->next;

	follower->next =
		list_is_last(&snapshot->node, &snapshots) ? NULL : list_next_entry(snapshot, node);
	follower->done = 0;
	if (--snapshot->readers)
		return;
	list_del(&snapshot->node);
	WRITE_ONCE(kept_bytes, kept_bytes - snapshot->frames.capacity);
	profbuf_buffer_free(&snapshot->frames);
	kfree(snapshot);
	wake_up(&all_read);
}

static void forget(struct follower *follower)
{
	while (follower->next)
		finish_snapshot(follower);
	list_del(&follower->node);
	kfree(follower);
}

int profbuf_follower_attach(u32 portid)
{
	struct follower *follower;
	int err;

	mutex_lock(&followers_lock);
	follower = find(portid);
	if (!follower) {
		follower = kzalloc(sizeof(*follower), GFP_KERNEL);
		if (follower) {
			follower->portid = portid;
			list_add(&follower->node, &followers);
		}
	}
	err = !follower ? -ENOMEM : follower->next ? -ESTALE : 0;
	mutex_unlock(&followers_lock);
	return err;
}

int profbuf_follower_read(u32 portid, int (*send)(void *context, const u8 *data, size_t size),
			  void *context)
{
	const struct profbuf_buffer *frames;
	struct follower *follower;
	size_t size;
	int err;

	mutex_lock(&followers_lock);
	follower = find(portid);
	if (!follower || !follower->next) {
		err = send(context, NULL, 0);
		goto out;
	}
	frames = &follower->next->frames;
	size = min_t(size_t, frames->size - follower->done, READ_SIZE);
	err = send(context, frames->data + follower->done, size);
	if (err)
		goto out;
	follower->done += size;
	if (follower->done == frames->size)
		finish_snapshot(follower);
out:
	mutex_unlock(&followers_lock);
	return err;
}

bool profbuf_followers_exist(void)
{
	bool exist;

	mutex_lock(&followers_lock);
	exist = !list_empty(&followers);
	mutex_unlock(&followers_lock);
	return exist;
}

int profbuf_followers_keep(struct profbuf_buffer *frames)
{
	struct last_snapshot *snapshot = kzalloc(sizeof(*snapshot), GFP_KERNEL);
	struct follower *follower;
	int err = 0;

	mutex_lock(&followers_lock);
	if (!snapshot) {
		err = -ENOMEM;
	} else if (kept_bytes > MAX_KEPT_BYTES) {
		pr_warn_ratelimited(
			"a stream has not read the last recordings; resume it, or end it\n");
		err = -EBUSY;
	} else if (!list_empty(&followers)) {
		list_for_each_entry(follower, &followers, node) {
			follower->next = follower->next ?: snapshot;
			snapshot->readers++;
		}
		swap(snapshot->frames, *frames);
		WRITE_ONCE(kept_bytes, kept_bytes + snapshot->frames.capacity);
		list_add_tail(&snapshot->node, &snapshots);
		snapshot = NULL;
	}
	mutex_unlock(&followers_lock);
	kfree(snapshot);
	return err;
}

void profbuf_followers_wait(void)
{
	if (!wait_event_timeout(all_read, !READ_ONCE(kept_bytes), UNLOAD_WAIT))
		pr_warn("a stream did not read the last snapshot in time\n");
}

static int socket_closed(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *socket = data;
	struct follower *follower;

	if (event != NETLINK_URELEASE || socket->protocol != NETLINK_GENERIC ||
	    !net_eq(socket->net, &init_net))
		return NOTIFY_DONE;
	mutex_lock(&followers_lock);
	follower = find(socket->portid);
	if (follower)
		forget(follower);
	mutex_unlock(&followers_lock);
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = socket_closed };

int __init profbuf_followers_init(void)
{
	return netlink_register_notifier(&notifier);
}

/* No request can come any more. */
void profbuf_followers_uninit(void)
{
	netlink_unregister_notifier(&notifier);
	while (!list_empty(&followers))
		forget(list_first_entry(&followers, struct follower, node));
}
