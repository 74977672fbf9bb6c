// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/files.h"

#define MAX_READ (1L << 30)

int read_regular(int fd, struct buffer *contents)
{
	struct stat status;

	if (fstat(fd, &status))
		return -errno;
	if (!S_ISREG(status.st_mode))
		return -EINVAL;
	if (status.st_size > MAX_READ)
		return -EFBIG;

	contents->size = 0;
	buffer_extend(contents, status.st_size);
	for (size_t done = 0; done < contents->size;) {
		ssize_t size = read(fd, contents->data + done, contents->size - done);

		if (size <= 0)
			return size ? -errno : -EIO;
		done += size;
	}
	return 0;
}

const char *read_file(const char *path, struct buffer *contents)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	int error = fd < 0 ? -errno : read_regular(fd, contents);

	if (fd >= 0)
		close(fd);
	if (error == -EINVAL)
		return "it is not a regular file";
	if (error == -EFBIG)
		return "it is larger than 1 GiB";
	return error ? strerror(-error) : NULL;
}

int write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(fd, (const char *)data + done, size - done);

		if (written >= 0)
			done += written;
		else if (errno != EINTR)
			return -errno;
	}
	return 0;
}

int create_file(int folder, const char *name, const void *data, size_t size)
{
	int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	int error;

	if (fd < 0)
		return -errno;
	error = write_all(fd, data, size);
	if (close(fd) && !error)
		error = -errno;
	if (error)
		unlinkat(folder, name, 0);
	return error;
}

int replace_file(const char *path, const void *data, size_t size)
{
	const char *slash = strrchr(path, '/');
	uint64_t unique;
	char *draft;
	int error;

	if (getentropy(&unique, sizeof(unique)))
		return -errno;
	draft = xasprintf("%.*s.profbuf-%016" PRIx64, slash ? (int)(slash + 1 - path) : 0, path,
			  unique);
	error = create_file(AT_FDCWD, draft, data, size);
	if (!error && rename(draft, path)) {
		error = -errno;
		unlink(draft);
	}
	free(draft);
	return error;
}

int open_folder(const char *folder)
{
	char *path = must(strdup(folder));
	int error = 0, fd;

	for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = 0;
		mkdir(path, 0777); /* a failure that matters shows below */
		*slash = '/';
	}
	free(path);
	if (mkdir(folder, 0777) && errno != EEXIST)
		error = -errno;
	fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return error ? error : -errno;
	return fd;
}
