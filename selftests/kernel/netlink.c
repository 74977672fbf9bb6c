// SPDX-License-Identifier: GPL-2.0
/*
 * The generic netlink family, against <uapi/profbuf_netlink.h> and against the device.
 */
#include <linux/capability.h>
#include <profbuf/format.h>
#include <sched.h>

#include "genl.h"

#define NOBODY 65534

/* clang-format off */
FIXTURE(family) {
	struct link link, listener;
	int device;
};
/* clang-format on */

static int order(struct link *link, enum profbuf_cmd command)
{
	return ask(link, request(link, command));
}

static int order_with(struct link *link, enum profbuf_cmd command, int type, const void *data,
		      size_t size)
{
	struct message *message = request(link, command);

	put(message, type, data, size);
	return ask(link, message);
}

static int mark(struct link *link, const char *label)
{
	return order_with(link, PROFBUF_CMD_MARK, PROFBUF_A_LABEL, label, strlen(label) + 1);
}

static struct profbuf_status status_of(int device)
{
	struct profbuf_status status = {};

	ioctl(device, PROFBUF_IOC_STATUS, &status);
	return status;
}

FIXTURE_SETUP(family)
{
	self->device = open(PROFBUF_DEVICE, O_RDWR);
	ASSERT_LE(0, self->device);
	ASSERT_EQ(0, link_open(&self->link));
	ASSERT_EQ(0, link_open(&self->listener));
	unload_pbtest();
	ASSERT_EQ(0, order(&self->link, PROFBUF_CMD_STOP));
	ASSERT_EQ(0, order(&self->link, PROFBUF_CMD_RESET));
}

FIXTURE_TEARDOWN(family)
{
	unload_pbtest();
	put_string(self->device, "stop\nreset\n");
}

TEST_F(family, start_and_stop_show_in_the_status)
{
	struct link *link = &self->link;
	struct message *start = request(link, PROFBUF_CMD_START);

	put_u32(start, PROFBUF_A_WHAT, PROFBUF_SAMPLES);
	put_u32(start, PROFBUF_A_RATE, 50);
	put_text_attr(start, PROFBUF_A_NAME, "pbtest");
	put_text_attr(start, PROFBUF_A_NAME, "absent");
	ASSERT_EQ(0, load_pbtest());
	ASSERT_EQ(0, ask(link, start));
	ASSERT_EQ(0, order(link, PROFBUF_CMD_MARK));

	ASSERT_EQ(1, order(link, PROFBUF_CMD_STATUS));
	EXPECT_EQ(status_of(self->device).recording, number_of(find(link, PROFBUF_A_RECORDING)));
	EXPECT_EQ(status_of(self->device).features, number_of(find(link, PROFBUF_A_FEATURES)));
	EXPECT_EQ(50, number_of(find(link, PROFBUF_A_RATE)));
	EXPECT_EQ(1, number_of(find(link, PROFBUF_A_INTERVAL)));
	EXPECT_EQ(0, number_of(find(link, PROFBUF_A_FOLDED)));
	ASSERT_EQ(1, receive(link));
	EXPECT_STREQ("pbtest", text_of(find(link, PROFBUF_A_NAME)));
	EXPECT_EQ(PROFBUF_SAMPLES, number_of(find(link, PROFBUF_A_WHAT)));
	EXPECT_EQ(1, number_of(find(link, PROFBUF_A_OBJECTS)));
	ASSERT_EQ(1, receive(link));
	EXPECT_STREQ("absent", text_of(find(link, PROFBUF_A_NAME)));
	EXPECT_EQ(PROFBUF_STATE_AWAITED, number_of(find(link, PROFBUF_A_STATE)));
	ASSERT_EQ(0, receive(link));

	ASSERT_EQ(0, order(link, PROFBUF_CMD_STOP));
	EXPECT_EQ(1, status_of(self->device).nr_images);

	/* The rate outlives a reset. */
	ASSERT_EQ(0, put_string(self->device, "reset\nstart --samples --rate 1000 absent\n"));
}

TEST_F(family, latency_takes_globs_beside_the_images)
{
	bool possible = status_of(self->device).features & PROFBUF_LATENCY;
	struct link *link = &self->link;
	struct message *start = request(link, PROFBUF_CMD_START);

	put_u32(start, PROFBUF_A_WHAT, PROFBUF_LATENCY);
	put_text_attr(start, PROFBUF_A_LATENCY, "pbtest_tar*");
	put_text_attr(start, PROFBUF_A_NAME, "pbtest");
	ASSERT_EQ(0, load_pbtest());
	ASSERT_EQ(possible ? 0 : -EOPNOTSUPP, ask(link, start));

	ASSERT_EQ(1, order(link, PROFBUF_CMD_STATUS));
	ASSERT_EQ(1, receive(link));
	EXPECT_EQ(possible ? PROFBUF_LATENCY : 0, number_of(find(link, PROFBUF_A_WHAT)));
	ASSERT_EQ(0, receive(link));
}

/* Counts the frames of a snapshot, and those that hold @text. */
static int count_frames(struct link *link, const struct message *message, const char *text,
			int *holding)
{
	static char stream[256 * 1024];
	int result, frames = 0;
	size_t size = 0;

	for (result = ask(link, message); result == 1; result = receive(link)) {
		const struct nlattr *data = find(link, PROFBUF_A_DATA);

		if (!data || size + data->nla_len > sizeof(stream))
			return -EPROTO;
		memcpy(stream + size, data + 1, data->nla_len - NLA_HDRLEN);
		size += data->nla_len - NLA_HDRLEN;
	}
	*holding = 0;
	for (char *at = stream, *end; at < stream + size; at = end + 1, frames++) {
		end = memchr(at, '\n', stream + size - at);
		if (!end || *at != (char)PROFBUF_BINARY_START)
			return -EPROTO;
		*holding += !!memmem(at, end - at, text, strlen(text));
	}
	return result ? result : frames;
}

TEST_F(family, snapshot_spans_messages_and_leaves_out_what_is_known)
{
	__u64 recording = status_of(self->device).recording;
	char label[PROFBUF_LABEL_SIZE] = "";
	struct link *link = &self->link;
	struct message *message;
	int seals;

	memset(label, 'x', sizeof(label) - 1);
	for (int i = 0; i < 300; i++)
		ASSERT_EQ(0, mark(link, label));
	EXPECT_LT(300, count_frames(link, request(link, PROFBUF_CMD_SNAPSHOT), label, &seals));
	EXPECT_EQ(300, seals);

	for (int other = 0; other < 2; other++, recording++) {
		message = request(link, PROFBUF_CMD_SNAPSHOT);
		put(message, PROFBUF_A_LIVE, "", 0);
		put(message, PROFBUF_A_RECORDING, &recording, sizeof(recording));
		put_u32(message, PROFBUF_A_INTERVAL, 290);
		EXPECT_LT(0, count_frames(link, message, label, &seals));
		EXPECT_EQ(other ? 300 : 10, seals);
	}
}

TEST_F(family, stalled_dump_holds_up_nobody)
{
	char label[PROFBUF_LABEL_SIZE] = "";

	memset(label, 'x', sizeof(label) - 1);
	for (int i = 0; i < 500; i++)
		ASSERT_EQ(0, mark(&self->link, label));
	ASSERT_EQ(1, order(&self->listener, PROFBUF_CMD_SNAPSHOT));
	EXPECT_EQ(0, order(&self->link, PROFBUF_CMD_RESET));
	EXPECT_EQ(0, load_pbtest());
	EXPECT_EQ(0, close(self->listener.fd));
}

#define EXPECT_REFUSAL(error, words, call)                   \
	do {                                                 \
		EXPECT_EQ(-(error), call);                   \
		EXPECT_NE(NULL, strstr(link->reason, words)) \
		TH_LOG("the reason is '%s'", link->reason);  \
	} while (0)

TEST_F(family, policies_are_strict)
{
	const __u32 one = 1, unknown = 0x80, fast = PROFBUF_MAX_RATE + 1;
	char text[PROFBUF_LABEL_SIZE + 1] = "";
	struct link *link = &self->link;

	for (int command = PROFBUF_CMD_STATUS; command <= PROFBUF_CMD_SNAPSHOT; command++) {
		EXPECT_REFUSAL(EINVAL, "attribute",
			       order_with(link, command, PROFBUF_A_DATA, "", 1));
		EXPECT_REFUSAL(EINVAL, "attribute",
			       order_with(link, command, PROFBUF_A_PAD, "", 0));
		EXPECT_REFUSAL(EINVAL, "attribute",
			       order_with(link, command, PROFBUF_A_MAX + 1, &one, sizeof(one)));
	}
	EXPECT_REFUSAL(
		EINVAL, "reserved bit",
		order_with(link, PROFBUF_CMD_START, PROFBUF_A_WHAT, &unknown, sizeof(unknown)));
	EXPECT_REFUSAL(ERANGE, "out of range",
		       order_with(link, PROFBUF_CMD_START, PROFBUF_A_RATE, &fast, sizeof(fast)));
	EXPECT_GT(0,
		  order_with(link, PROFBUF_CMD_SNAPSHOT, PROFBUF_A_RECORDING, &one, sizeof(one)));
	EXPECT_REFUSAL(EINVAL, "policy",
		       order_with(link, PROFBUF_CMD_MARK, PROFBUF_A_LABEL, "ab", 2));
	memset(text, 'x', sizeof(text) - 1);
	EXPECT_REFUSAL(EINVAL, "policy", mark(link, text));
	EXPECT_EQ(-EOPNOTSUPP, order(link, PROFBUF_CMD_LOAD));
	EXPECT_EQ(-EOPNOTSUPP, order(link, PROFBUF_CMD_ENDED + 1));
	EXPECT_EQ(0, status_of(self->device).intervals);
}

TEST_F(family, refused_start_says_why)
{
	struct link *link = &self->link;
	struct message *start;

	EXPECT_REFUSAL(EINVAL, "needs a module", order(link, PROFBUF_CMD_START));
	start = request(link, PROFBUF_CMD_START);
	put_u32(start, PROFBUF_A_WHAT, PROFBUF_SAMPLES);
	put_text_attr(start, PROFBUF_A_NAME, "pbtest.ko");
	EXPECT_REFUSAL(EINVAL, "lsmod", ask(link, start));
	EXPECT_REFUSAL(ENOENT, "matches no function",
		       order_with(link, PROFBUF_CMD_START, PROFBUF_A_GLOB, "no_such_*", 10));

	start = request(link, PROFBUF_CMD_START);
	for (int i = 0; i <= PROFBUF_MAX_NAMES; i++)
		put_text_attr(start, PROFBUF_A_NAME, "absent");
	EXPECT_REFUSAL(E2BIG, "at most", ask(link, start));
	EXPECT_EQ(0, status_of(self->device).nr_images);
}

static int next_event(struct link *listener)
{
	int result = receive(listener);

	return result == 1 ? listener->reply.genl.cmd : result;
}

TEST_F(family, events_come_in_order_from_every_interface)
{
	struct link *listener = &self->listener;

	ASSERT_EQ(0, subscribe(listener));
	ASSERT_EQ(0, load_pbtest());
	ASSERT_EQ(0, mark(&self->link, "first"));
	ASSERT_EQ(0, put_string(self->device, "mark the second\n"));
	ASSERT_EQ(0, unload_pbtest());
	ASSERT_EQ(0, ioctl(self->device, PROFBUF_IOC_RESET, 0UL));

	ASSERT_EQ(PROFBUF_CMD_LOAD, next_event(listener));
	EXPECT_STREQ("pbtest", text_of(find(listener, PROFBUF_A_NAME)));
	for (int i = 1; i <= 2; i++) {
		ASSERT_EQ(PROFBUF_CMD_MARK, next_event(listener));
		EXPECT_EQ(i, number_of(find(listener, PROFBUF_A_INTERVAL)));
		EXPECT_STREQ(i == 1 ? "first" : "the second",
			     text_of(find(listener, PROFBUF_A_LABEL)));
	}
	ASSERT_EQ(PROFBUF_CMD_UNLOAD, next_event(listener));
	EXPECT_STREQ("pbtest", text_of(find(listener, PROFBUF_A_NAME)));
	ASSERT_EQ(PROFBUF_CMD_RESET, next_event(listener));
	EXPECT_EQ(status_of(self->device).recording,
		  number_of(find(listener, PROFBUF_A_RECORDING)));
	EXPECT_EQ(-EAGAIN, next_event(listener));
}

TEST_F(family, overrun_is_reported_and_loses_nothing)
{
	struct link *link = &self->link;
	int least = 0, seals;

	ASSERT_EQ(0, setsockopt(self->listener.fd, SOL_SOCKET, SO_RCVBUF, &least, sizeof(least)));
	ASSERT_EQ(0, subscribe(&self->listener));
	for (int i = 0; i < 50; i++)
		ASSERT_EQ(0, mark(link, "flooded"));
	EXPECT_EQ(-ENOBUFS, next_event(&self->listener));
	EXPECT_LT(0, count_frames(link, request(link, PROFBUF_CMD_SNAPSHOT), "flooded", &seals));
	EXPECT_EQ(50, seals);
}

/* The device was opened before the privilege was dropped, and is the witness. */
static void expect_no_access(struct __test_metadata *_metadata, struct link *link, int device,
			     int error)
{
	__u64 recording = status_of(device).recording;

	for (int command = PROFBUF_CMD_STATUS; command <= PROFBUF_CMD_SNAPSHOT; command++)
		EXPECT_EQ(error, order(link, command));
	EXPECT_EQ(0, status_of(device).intervals);
	EXPECT_EQ(recording, status_of(device).recording);

	/* In a network namespace of one's own there is a group to join, but nothing in it. */
	EXPECT_EQ(error == -EPERM ? -EPERM : 0, subscribe(link));
	ASSERT_EQ(0, put_string(device, "mark private\n"));
	EXPECT_EQ(-EAGAIN, receive(link));
}

TEST_F(family, another_user_is_refused)
{
	struct link *link = &self->link;

	ASSERT_EQ(0, setuid(NOBODY));
	ASSERT_EQ(0, link_open(link));
	expect_no_access(_metadata, link, self->device, -EPERM);
	EXPECT_REFUSAL(EPERM, "CAP_SYS_ADMIN", order(link, PROFBUF_CMD_RESET));
}

TEST_F(family, network_administrator_is_refused)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	ASSERT_EQ(0, syscall(SYS_capget, &header, sets));
	sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
	ASSERT_EQ(0, syscall(SYS_capset, &header, sets));
	expect_no_access(_metadata, &self->link, self->device, -EPERM);
}

TEST_F(family, root_in_a_user_namespace_is_refused)
{
	ASSERT_EQ(0, unshare(CLONE_NEWUSER));
	ASSERT_EQ(0, link_open(&self->link));
	expect_no_access(_metadata, &self->link, self->device, -EPERM);
}

TEST_F(family, root_in_a_container_finds_no_family)
{
	ASSERT_EQ(0, unshare(CLONE_NEWUSER | CLONE_NEWNET));
	ASSERT_EQ(-ENOENT, link_open(&self->link));
	self->link.family = self->listener.family;
	self->link.group = self->listener.group;
	expect_no_access(_metadata, &self->link, self->device, -ENOENT);
}

TEST(joining_before_the_module_loads_gains_nothing)
{
	int module = open("profbuf.ko", O_RDONLY);
	static struct link early, late;
	int joined;

	ASSERT_LE(0, module);
	ASSERT_EQ(0, link_open(&early));
	unload_pbtest();
	ASSERT_EQ(0, syscall(SYS_delete_module, "profbuf", O_NONBLOCK));
	EXPECT_EQ(0, seteuid(NOBODY));
	/* Some kernels refuse this by themselves. */
	joined = subscribe(&early);
	EXPECT_TRUE(!joined || joined == -ENOENT);
	EXPECT_EQ(0, seteuid(0));
	ASSERT_EQ(0, syscall(SYS_finit_module, module, "", 0));

	ASSERT_EQ(0, link_open(&late));
	ASSERT_EQ(early.group, late.group);
	ASSERT_EQ(0, mark(&late, "private"));
	EXPECT_EQ(-EAGAIN, receive(&early));
}

TEST(a_mark_after_the_last_snapshot_is_refused)
{
	int module = open("profbuf.ko", O_RDONLY), seals, status;
	static struct link follower, other;
	struct message *message;
	pid_t child;

	ASSERT_LE(0, module);
	ASSERT_EQ(0, link_open(&follower));
	ASSERT_EQ(0, link_open(&other));
	unload_pbtest();
	message = request(&follower, PROFBUF_CMD_SNAPSHOT);
	put(message, PROFBUF_A_FOLLOW, "", 0);
	ASSERT_LT(0, count_frames(&follower, message, "none", &seals));

	child = fork();
	if (!child) {
		close(follower.fd);
		_exit(syscall(SYS_delete_module, "profbuf", O_NONBLOCK));
	}
	while (!access(PROFBUF_DEVICE, F_OK) && !waitpid(child, &status, WNOHANG))
		usleep(1000);
	usleep(300000);
	EXPECT_GT(0, mark(&other, "late"));
	close(follower.fd);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	ASSERT_EQ(0, syscall(SYS_finit_module, module, "", 0));
}

TEST_HARNESS_MAIN
