// SPDX-License-Identifier: GPL-2.0
/*
 * The ioctls and the lines of text that control the device.
 */
#include <signal.h>
#include <sys/wait.h>

#include "device.h"

#define BOTH (PROFBUF_CALLS | PROFBUF_SAMPLES)
#define ROOM (4 * PROFBUF_MAX_NAMES)

static struct profbuf_status status;
static struct profbuf_image_status images[ROOM];

static int read_status(int fd, uint32_t room)
{
	status = (struct profbuf_status){ .images = (uintptr_t)images, .nr_images = room };
	return ioctl(fd, PROFBUF_IOC_STATUS, &status);
}

/* What is on for an image or glob; ~0 if the status cannot be read. */
static uint32_t what_is_on(int fd, const char *name)
{
	uint32_t what = 0;

	if (read_status(fd, ROOM) || status.nr_images > ROOM)
		return ~0U;
	for (uint32_t i = 0; i < status.nr_images; i++)
		if (!strcmp(images[i].name, name))
			what |= images[i].what;
	return what;
}

/* A valid request for a module that never loads, which each test then varies. */
FIXTURE(control)
{
	int fd;
	struct profbuf_start start;
	struct profbuf_name names[PROFBUF_MAX_NAMES + 1];
};

FIXTURE_SETUP(control)
{
	self->fd = open(PROFBUF_DEVICE, O_RDWR);
	ASSERT_LE(0, self->fd);
	ASSERT_EQ(0, ioctl(self->fd, PROFBUF_IOC_STOP, 0UL));
	ASSERT_EQ(0, ioctl(self->fd, PROFBUF_IOC_RESET, 0UL));
	for (size_t i = 0; i < ARRAY_SIZE(self->names); i++)
		snprintf(self->names[i].name, PROFBUF_NAME_SIZE, "absent%zu", i);
	self->start.what = PROFBUF_CALLS;
	self->start.names = (uintptr_t)self->names;
	self->start.nr_names = 1;
}

FIXTURE_TEARDOWN(control)
{
	EXPECT_EQ(0, ioctl(self->fd, PROFBUF_IOC_STOP, 0UL));
}

#define START() ioctl(self->fd, PROFBUF_IOC_START, &self->start)
#define EXPECT_ON(what, name) EXPECT_EQ(what, what_is_on(self->fd, name))

/* Makes one @change to the request, which must be refused whole, and takes it back. */
#define EXPECT_START_REFUSED(change)                 \
	do {                                         \
		FIXTURE_DATA(control) valid = *self; \
                                                     \
		self->change;                        \
		EXPECT_ERRNO(EINVAL, START());       \
		EXPECT_ON(0, "absent0");             \
		*self = valid;                       \
	} while (0)

TEST_F(control, version)
{
	EXPECT_EQ(PROFBUF_ABI_VERSION, ioctl(self->fd, PROFBUF_IOC_VERSION, 0UL));
}

TEST_F(control, unknown_ioctls_and_arguments_are_refused)
{
	EXPECT_ERRNO(ENOTTY, ioctl(self->fd, _IO(PROFBUF_IOC_MAGIC, 0xff), 0UL));
	EXPECT_ERRNO(ENOTTY, ioctl(self->fd, _IOWR(PROFBUF_IOC_MAGIC, 1, __u64), &status));
	EXPECT_ERRNO(EINVAL, ioctl(self->fd, PROFBUF_IOC_VERSION, 1UL));
	EXPECT_ERRNO(EINVAL, ioctl(self->fd, PROFBUF_IOC_STOP, 1UL));
	EXPECT_ERRNO(EINVAL, ioctl(self->fd, PROFBUF_IOC_RESET, 1UL));
}

TEST_F(control, bad_addresses_are_refused)
{
	ASSERT_EQ(0, START());
	EXPECT_ERRNO(EFAULT, ioctl(self->fd, PROFBUF_IOC_STATUS, NULL));
	EXPECT_ERRNO(EFAULT, ioctl(self->fd, PROFBUF_IOC_START, NULL));
	status = (struct profbuf_status){ .nr_images = 1 };
	EXPECT_ERRNO(EFAULT, ioctl(self->fd, PROFBUF_IOC_STATUS, &status));
	self->start.names = 0;
	EXPECT_ERRNO(EFAULT, START());
}

TEST_F(control, changes_need_a_file_open_for_writing)
{
	int fd = open(PROFBUF_DEVICE, O_RDONLY);

	EXPECT_EQ(0, read_status(fd, ROOM));
	EXPECT_ERRNO(EBADF, ioctl(fd, PROFBUF_IOC_START, &self->start));
	EXPECT_ERRNO(EBADF, ioctl(fd, PROFBUF_IOC_STOP, 0UL));
	EXPECT_ERRNO(EBADF, ioctl(fd, PROFBUF_IOC_RESET, 0UL));
}

TEST_F(control, invalid_start_is_refused)
{
	EXPECT_START_REFUSED(start.what = BOTH | 1U << 31);
	EXPECT_START_REFUSED(start.rate = PROFBUF_MAX_RATE + 1);
	EXPECT_START_REFUSED(start.reserved = 1);
	EXPECT_START_REFUSED(start.nr_names = 0);
	self->start.nr_names = 2;
	EXPECT_START_REFUSED(names[1].flags = PROFBUF_NAME_LATENCY << 1);
	EXPECT_START_REFUSED(names[1].flags = PROFBUF_NAME_LATENCY);
	EXPECT_START_REFUSED(start.what = PROFBUF_LATENCY);
	EXPECT_START_REFUSED(names[1].reserved = 1);
	EXPECT_START_REFUSED(names[1].name[0] = '\0');
	memset(self->names[1].name, 'x', PROFBUF_NAME_SIZE);
	EXPECT_ERRNO(EINVAL, START());
}

TEST_F(control, failed_start_says_why_and_changes_nothing)
{
	self->start.nr_names = 2;
	self->names[1].flags = PROFBUF_NAME_GLOB;
	EXPECT_EQ(-1, START());
	EXPECT_NE(NULL, strstr(self->start.error, "absent1"));
	EXPECT_ON(0, "absent0");
}

TEST_F(control, start_adds_to_what_is_on)
{
	ASSERT_EQ(0, START());
	EXPECT_STREQ("", self->start.error);
	EXPECT_ON(PROFBUF_CALLS, "absent0");
	self->start.what = PROFBUF_SAMPLES;
	self->start.nr_names = 2;
	ASSERT_EQ(0, START());
	EXPECT_ON(BOTH, "absent0");
	EXPECT_ON(PROFBUF_SAMPLES, "absent1");
}

TEST_F(control, names_are_limited_in_all)
{
	self->start.nr_names = PROFBUF_MAX_NAMES + 1;
	EXPECT_ERRNO(E2BIG, START());
	self->start.nr_names = PROFBUF_MAX_NAMES;
	ASSERT_EQ(0, START());
	self->start.names = (uintptr_t)&self->names[1];
	EXPECT_EQ(-1, START());
	EXPECT_STRNE("", self->start.error);
	EXPECT_ON(0, self->names[PROFBUF_MAX_NAMES].name);
}

TEST_F(control, status_writes_no_more_than_fits)
{
	self->start.nr_names = 2;
	ASSERT_EQ(0, START());
	memset(images, 0, sizeof(images));
	ASSERT_EQ(0, read_status(self->fd, 1));
	EXPECT_LE(2, status.nr_images);
	EXPECT_STRNE("", images[0].name);
	EXPECT_STREQ("", images[1].name);
	status.reserved[3] = 1;
	EXPECT_ERRNO(EINVAL, ioctl(self->fd, PROFBUF_IOC_STATUS, &status));
}

TEST_F(control, reset_begins_a_recording_and_leaves_things_on)
{
	uint64_t before;

	ASSERT_EQ(0, START());
	ASSERT_EQ(0, read_status(self->fd, ROOM));
	before = status.recording;
	ASSERT_EQ(0, ioctl(self->fd, PROFBUF_IOC_RESET, 0UL));
	EXPECT_ON(PROFBUF_CALLS, "absent0");
	EXPECT_NE(before, status.recording);
}

TEST_F(control, text_takes_several_lines_and_options)
{
	ASSERT_EQ(0, put_string(self->fd, "start first\nstop\nstart --rate 250 second\n"
					  " start\t--samples  third fourth\n"));
	EXPECT_ON(0, "first");
	EXPECT_ON(BOTH, "second");
	EXPECT_ON(PROFBUF_SAMPLES, "fourth");
	EXPECT_EQ(250, status.rate);
}

TEST_F(control, text_waits_for_a_newline_or_close)
{
	int fd = open(PROFBUF_DEVICE, O_WRONLY);

	ASSERT_EQ(0, put_string(fd, "start --calls fir"));
	EXPECT_ON(0, "fir");
	ASSERT_EQ(0, put_string(fd, "st\nstart --calls second"));
	EXPECT_ON(PROFBUF_CALLS, "first");
	EXPECT_ON(0, "second");
	ASSERT_EQ(0, close(fd));
	EXPECT_ON(PROFBUF_CALLS, "second");
}

TEST_F(control, exit_runs_an_unfinished_line_and_a_kill_does_not)
{
	for (int killed = 1; killed >= 0; killed--) {
		pid_t child = fork();

		if (!child) {
			put_string(open(PROFBUF_DEVICE, O_WRONLY), "start --calls first");
			if (killed)
				raise(SIGKILL);
			_exit(1);
		}
		ASSERT_EQ(child, waitpid(child, NULL, 0));
		EXPECT_ON(killed ? 0 : PROFBUF_CALLS, "first");
	}
}

TEST_F(control, invalid_text_is_refused)
{
	static const char *const lines[] = {
		"begin first\n",
		"start\n",
		"start --fast first\n",
		"start first --rate\n",
		"start --rate ten first\n",
		"start first --functions\n",
		"stop first\n",
		"reset now\n",
		"unfinished",
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		EXPECT_ERRNO(EINVAL, write_file(PROFBUF_DEVICE, lines[i]))
		TH_LOG("for %s", lines[i]);
	}
	EXPECT_ON(0, "first");
}

/* The end of a line that is too long must not be taken for a command. */
TEST_F(control, overlong_text_is_refused_whole)
{
	char line[2 * PROFBUF_MAX_LINE];

	snprintf(line, sizeof(line), "%*s\n", PROFBUF_MAX_LINE + 100, "start first");
	EXPECT_EQ(-1, write_file(PROFBUF_DEVICE, line));
	EXPECT_ON(0, "first");
}

TEST_HARNESS_MAIN
