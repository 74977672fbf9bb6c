// SPDX-License-Identifier: GPL-2.0
/*
 * read_all PATH: reads a file, or each .gcda file below a folder, with as few system
 * calls as can be. Prints the nanoseconds that took, the files and the bytes.
 */
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static size_t files, bytes;
static char buffer[128 << 10];

static int open_in(int folder, const char *name)
{
	int fd = openat(folder, name, O_RDONLY);

	if (fd < 0)
		err(1, "cannot open %s", name);
	return fd;
}

static void read_file(int folder, const char *name)
{
	int fd = open_in(folder, name);
	ssize_t size;

	while ((size = read(fd, buffer, sizeof(buffer))) > 0)
		bytes += size;
	if (size)
		err(1, "cannot read %s", name);
	close(fd);
	files++;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the build folder's path */
static void read_folder(int parent, const char *name)
{
	int fd = open_in(parent, name);
	DIR *folder = fdopendir(fd);
	struct dirent *entry;

	if (!folder)
		err(1, "cannot list %s", name);
	while ((entry = readdir(folder))) {
		if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
		    strcmp(entry->d_name, "..") != 0)
			read_folder(fd, entry->d_name);
		else if (entry->d_type == DT_REG && strstr(entry->d_name, ".gcda"))
			read_file(fd, entry->d_name);
	}
	closedir(folder);
}

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int argc, char **argv)
{
	struct stat status;
	long long start;

	if (argc != 2)
		errx(2, "usage: read_all PATH");
	if (stat(argv[1], &status))
		err(1, "cannot find %s", argv[1]);

	start = now();
	if (S_ISDIR(status.st_mode))
		read_folder(AT_FDCWD, argv[1]);
	else
		read_file(AT_FDCWD, argv[1]);
	printf("%lld %zu %zu\n", now() - start, files, bytes);
	return 0;
}
