// SPDX-License-Identifier: GPL-2.0
/*
 * The tool's side of /dev/profbuf: opens it, explains why it cannot be opened,
 * and makes its ioctls.
 */
#include "lib/target/target.h"

static _Noreturn void explain_open_failure(int error)
{
	message("cannot open %s: %s", PROFBUF_DEVICE, strerror(error));
	if (error == EACCES || error == EPERM)
		die("profile data is privileged; run this as root, outside any user namespace");
	if (error != ENOENT && error != ENODEV && error != ENXIO)
		exit(EXIT_FAILURE);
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

struct module_status device_status(int fd)
{
	/* A module can load between two requests, so ask until the answer fits. */
	for (__u32 room = PROFBUF_MAX_NAMES;;) {
		struct profbuf_image_status *images = xcalloc(room, sizeof(*images));
		struct profbuf_status status = { .images = (uintptr_t)images, .nr_images = room };

		if (ioctl(fd, PROFBUF_IOC_STATUS, &status))
			die("cannot read the status of %s: %s", PROFBUF_DEVICE, strerror(errno));
		if (status.nr_images <= room)
			return (struct module_status){ status, { images, status.nr_images } };
		room = status.nr_images;
		free(images);
	}
}

void device_command(int fd, unsigned long request, const char *verb)
{
	if (ioctl(fd, request, 0UL))
		die("%s refused to %s: %s", PROFBUF_DEVICE, verb, strerror(errno));
}

bool device_mark(int fd, const char *label)
{
	struct profbuf_mark mark = {};

	snprintf(mark.label, sizeof(mark.label), "%s", label);
	if (!ioctl(fd, PROFBUF_IOC_MARK, &mark))
		return true;
	message("%s refused to mark: %s; the interval stays open and keeps its counts",
		PROFBUF_DEVICE, strerror(errno));
	return false;
}
