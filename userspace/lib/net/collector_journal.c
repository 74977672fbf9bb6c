// SPDX-License-Identifier: GPL-2.0
/*
 * A capture file of the collector's. It grows by whole binary frames, others may read it
 * at any time, and it is compacted by writing a new file and renaming that.
 */
#include "lib/net/collector.h"

#define READ_SIZE 65536

/* Bounds a compaction's memory where records are tiny. */
#define MAX_COMPACTED_RECORDS (1 << 20)

#define OPEN_FLAGS (O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

/* Shortens *@size to the end of the file's last whole line. */
static int find_end(int fd, off_t *size)
{
	char block[READ_SIZE];

	while (*size) {
		off_t start = *size > READ_SIZE ? *size - READ_SIZE : 0;
		ssize_t got = pread(fd, block, *size - start, start);
		const char *newline;

		if (got < 0)
			return -1;
		newline = memrchr(block, '\n', got);
		*size = newline ? start + (newline + 1 - block) : start;
		if (newline)
			break;
	}
	return 0;
}

static const char *check_file(struct journal *journal, int fd)
{
	struct stat status;

	if (fstat(fd, &status))
		return strerror(errno);
	if (!S_ISREG(status.st_mode))
		return "it is not a regular file";
	if (journal->inode) {
		/* An update is of no use without what came before it. */
		if (status.st_ino != journal->inode || (uint64_t)status.st_size != journal->size)
			return "another program has moved or changed it";
		return NULL;
	}
	if (find_end(fd, &status.st_size) || ftruncate(fd, status.st_size) ||
	    fsync(journal->folder))
		return strerror(errno);
	journal->inode = status.st_ino;
	journal->size = status.st_size;
	return NULL;
}

static const char *write_durably(int fd, const struct buffer *frames)
{
	int error = write_all(fd, frames->data, frames->size);

	if (!error && fdatasync(fd))
		error = -errno;
	return error ? strerror(-error) : NULL;
}

const char *journal_append(struct journal *journal, const struct buffer *frames)
{
	AUTO_CLOSE int fd = openat(journal->folder, journal->name,
				   O_RDWR | O_APPEND | O_CREAT | OPEN_FLAGS, 0666);
	const char *problem;

	if (fd < 0)
		return errno == ELOOP ? "it is a symbolic link" : strerror(errno);
	problem = check_file(journal, fd);
	if (problem)
		return problem;
	problem = write_durably(fd, frames);
	if (!problem)
		journal->size += frames->size;
	else if (ftruncate(fd, journal->size))
		problem = strerror(errno);
	return problem;
}

static const char *read_current_records(int fd, struct buffer *frames)
{
	CLEANUP(capture_free) struct capture capture = {};
	const char *problem = NULL;
	char block[READ_SIZE];
	struct reader reader;
	ssize_t size;

	reader_init(&reader, &capture);
	while (!problem && (size = read(fd, block, sizeof(block)))) {
		if (size < 0)
			problem = strerror(errno);
		else if (capture.records.count > MAX_COMPACTED_RECORDS)
			problem = "it has over a million records";
		else
			reader_feed(&reader, block, size);
	}
	reader_end(&reader);
	if (reader.decoder.later)
		problem = "it has frames of a later format version";
	if (!problem)
		capture_write(&capture, frames, PROFBUF_BINARY);
	return problem;
}

static const char *replace(struct journal *journal, int old, const struct buffer *frames)
{
	int folder = journal->folder;
	AUTO_CLOSE int fd =
		openat(folder, JOURNAL_DRAFT, O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, 0600);
	struct stat before, after;
	const char *problem;

	if (fd < 0)
		return strerror(errno);
	problem = write_durably(fd, frames);
	if (!problem && !fstat(old, &before) && !fchmod(fd, before.st_mode & 0777) &&
	    !fstat(fd, &after) && !renameat(folder, JOURNAL_DRAFT, folder, journal->name)) {
		journal->size = frames->size;
		/* No append may count as stored before the new name is. */
		journal->inode = fsync(folder) ? 0 : after.st_ino;
	} else {
		problem = problem ?: strerror(errno);
		unlinkat(folder, JOURNAL_DRAFT, 0);
	}
	return problem;
}

const char *journal_compact(struct journal *journal)
{
	AUTO_CLOSE int fd = openat(journal->folder, journal->name, O_RDWR | OPEN_FLAGS);
	AUTO_FREE struct buffer frames = {};
	const char *problem;

	if (fd < 0)
		return strerror(errno);
	problem = check_file(journal, fd) ?: read_current_records(fd, &frames);
	return problem ?: replace(journal, fd, &frames);
}
