/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the tests of /dev/profbuf share. They run as root, with profbuf.ko loaded
 * and a pbtest.ko from "profbuf build --coverage" in the current folder, and they
 * discard the recording.
 */
#ifndef SELFTESTS_DEVICE_H
#define SELFTESTS_DEVICE_H

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "uapi/profbuf.h"

/* For a call that must fail, and for one reason. */
#define EXPECT_ERRNO(error, call) EXPECT_EQ(error, (call) < 0 ? errno : 0)

static inline int put_string(int fd, const char *text)
{
	return write(fd, text, strlen(text)) == (ssize_t)strlen(text) ? 0 : -1;
}

/* As "echo" would: a failure at close() counts too. */
static inline int write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	int result;

	if (fd < 0)
		return -1;
	result = put_string(fd, text);
	return close(fd) ? -1 : result;
}

/* From NAME.ko in the current folder. */
static inline int load_module(const char *name, const char *parameters)
{
	char path[64];
	int fd, error;

	snprintf(path, sizeof(path), "%s.ko", name);
	fd = open(path, O_RDONLY);
	if (fd < 0)
		return -1;
	error = syscall(SYS_finit_module, fd, parameters, 0) ? errno : 0;
	close(fd);
	errno = error;
	return error ? -1 : 0;
}

static inline int unload_module(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? -1 : 0;
}

static inline int load_pbtest(void)
{
	return load_module("pbtest", "");
}

static inline int unload_pbtest(void)
{
	return unload_module("pbtest");
}

#endif
