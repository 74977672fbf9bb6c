/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tool's side of /dev/profbuf. These functions exit with a message on failure.
 */
#ifndef PROFBUF_DEVICE_H
#define PROFBUF_DEVICE_H

#include <stdbool.h>

#include "uapi/profbuf.h"

/* Opens the device, with O_RDONLY or O_WRONLY, and checks that it speaks this tool's ABI. */
int device_open(int mode);

/* Fills @status and returns its nr_images lines, which the caller frees. */
struct profbuf_image_status *device_status(int fd, struct profbuf_status *status);

/* A label that is too long is a usage error. */
struct profbuf_mark parse_label(const char *label);

/* Closes the open interval. Unlike the others, this returns false after its message. */
bool device_mark(int fd, const struct profbuf_mark *mark);

/* The whole of a command that has no arguments and is one ioctl. Returns the exit status. */
int device_command(int argc, char **argv, unsigned long request);

/* Takes an image's name, and its count of unhooked functions. */
#define UNHOOKED_FORMAT \
	"%s: ftrace refuses to count the calls of %u stripped functions; strip it with --strip-debug at most"

#endif
