// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/device.h"
#include "lib/base/alloc.h"

static _Noreturn void explain_open_failure(int error)
{
	message("cannot open %s: %s", PROFBUF_DEVICE, strerror(error));
	if (error == EACCES || error == EPERM)
		die("profile data is privileged; run this as root, outside any user namespace");
	if (error != ENOENT && error != ENODEV && error != ENXIO)
		exit(EXIT_FAILED);
	if (access("/sys/module/profbuf", F_OK))
		die("the profbuf module is not loaded; load it with 'insmod profbuf.ko'");
	die("the profbuf module is loaded but has no device file here; mount devtmpfs on /dev");
}

int device_open(int mode)
{
	int fd = open(PROFBUF_DEVICE, mode | O_CLOEXEC);
	int version;

	if (fd < 0)
		explain_open_failure(errno);
	version = ioctl(fd, PROFBUF_IOC_VERSION, 0UL);
	if (version < 0)
		die("%s is not profbuf's device (%s); remove it and load profbuf.ko again",
		    PROFBUF_DEVICE, strerror(errno));
	if (version < PROFBUF_ABI_VERSION)
		die("profbuf.ko has interface version %d and this tool needs %d; load a newer module",
		    version, PROFBUF_ABI_VERSION);
	return fd;
}

struct profbuf_image_status *device_status(int fd, struct profbuf_status *status)
{
	/* A module can load between two requests, so ask until the answer fits. */
	for (__u32 room = PROFBUF_MAX_NAMES;; room = status->nr_images) {
		struct profbuf_image_status *images = xcalloc(room, sizeof(*images));

		*status = (struct profbuf_status){ .images = (uintptr_t)images, .nr_images = room };
		if (ioctl(fd, PROFBUF_IOC_STATUS, status))
			die("cannot read the status of %s: %s", PROFBUF_DEVICE, strerror(errno));
		if (status->nr_images <= room)
			return images;
		free(images);
	}
}

struct profbuf_mark parse_label(const char *label)
{
	struct profbuf_mark mark = {};
	size_t length = strlen(label);

	if (length >= sizeof(mark.label))
		usage_error("a label is at most %zu bytes, and this one has %zu",
			    sizeof(mark.label) - 1, length);
	memcpy(mark.label, label, length + 1);
	return mark;
}

bool device_mark(int fd, const struct profbuf_mark *mark)
{
	if (!ioctl(fd, PROFBUF_IOC_MARK, mark))
		return true;
	message("%s refused to mark: %s; the interval stays open and keeps its counts",
		PROFBUF_DEVICE, strerror(errno));
	return false;
}

int device_command(int argc, char **argv, unsigned long request)
{
	int fd;

	expect_no_arguments(argc, argv);
	fd = device_open(O_WRONLY);
	if (ioctl(fd, request, 0UL))
		die("%s refused to %s: %s", PROFBUF_DEVICE, this_command->name, strerror(errno));
	close(fd);
	return EXIT_DONE;
}
