// SPDX-License-Identifier: GPL-2.0
/*
 * files SECONDS [COMMAND]: keeps the current folder's file system busy, and then runs COMMAND. It
 * prints the nanoseconds that all that took, and the number of equal rounds of work.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define FILES 12

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static const char *name_of(int number)
{
	static char name[64];

	snprintf(name, sizeof(name), "folder/A long name for file %d.txt", number);
	return name;
}

/* Every other file goes to the disk, and is read back from there. */
static void write_and_read(int number)
{
	static char data[FILES * 1000];
	int fd = open(name_of(number), O_RDWR | O_CREAT, 0644);
	ssize_t size = 1000 * (number + 1);

	if (fd < 0 || write(fd, data, size) != size ||
	    (number % 2 && (fsync(fd) || posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED))) ||
	    pread(fd, data, size, 0) != size || close(fd))
		err(1, "%s", name_of(number));
}

static void work(void)
{
	if (mkdir("folder", 0755))
		err(1, "mkdir");
	for (int i = 0; i < FILES; i++)
		write_and_read(i);
	for (int i = 0; i < FILES; i++) {
		if (rename(name_of(i), "moved") || truncate("moved", 100) || unlink("moved"))
			err(1, "%s", name_of(i));
	}
	if (rmdir("folder"))
		err(1, "rmdir");
}

int main(int argc, char **argv)
{
	long long start = now(), rounds = 0;

	if (argc < 2)
		errx(2, "usage: files SECONDS [COMMAND]");
	for (; now() - start < strtod(argv[1], NULL) * 1e9; rounds++)
		work();
	if (argc > 2 && system(argv[2]))
		errx(1, "'%s' failed", argv[2]);
	printf("%lld %lld\n", now() - start, rounds);
	return 0;
}
