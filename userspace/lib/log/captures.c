// SPDX-License-Identifier: GPL-2.0
#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/files.h"
#include "lib/base/limits.h"
#include "lib/base/message.h"
#include "lib/base/progress.h"
#include "lib/log/captures.h"
#include "lib/log/lines.h"
#include "lib/stream/reader.h"

#define BLOCK (64 << 10)

struct log_file {
	const char *path;
	struct file_ends ends;
	bool regular; /* so it can be read again */
	bool continues; /* another file */
	struct log_file *next; /* the file that continues it */
};

struct reading {
	struct reader reader;
	struct log_lines lines;
	struct findings *findings;
	bool typed; /* the file is a terminal, whose echo progress would spoil */
};

static void feed(void *reader, const void *data, size_t size)
{
	reader_feed(reader, data, size);
}

/*
 * Not every filter, because libarchive runs other programs for some. And not tar, which it
 * would also find in a log that begins with zeros: the frames in a tar file are found anyway.
 */
static struct archive *new_archive(void)
{
	struct archive *archive = must(archive_read_new());

	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_lz4(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_format_empty(archive);
	archive_read_support_format_raw(archive);
	archive_read_support_format_zip(archive);
	return archive;
}

/* Returns NULL, or why the rest cannot be read. @size is 0 if it is not known. */
static const char *read_member(struct reading *reading, struct archive *archive, const char *name,
			       off_t size)
{
	const void *block;
	la_int64_t offset;
	size_t got;
	int result;

	/* Unlike archive_read_data(), this does not wait for a slow pipe to fill a block. */
	while ((result = archive_read_data_block(archive, &block, &got, &offset)) == ARCHIVE_OK) {
		uint64_t bytes = archive_filter_bytes(archive, -1);
		const char *refusal;

		log_lines_feed(&reading->lines, block, got);
		refusal = reader_refusal(&reading->reader);
		if (refusal)
			die("cannot read %s: %s", name, refusal);
		if (reader_idle_bytes(&reading->reader) > MAX_BYTES_BETWEEN_FRAMES)
			return "it has 16 GiB with no intact frame; cut a longer log down with grep -a @pb";
		if (size)
			progress("read %" PRIu64 "%% of %s", 100 * bytes / size, name);
		else if (!reading->typed)
			progress("read %" PRIu64 " KiB of %s", bytes >> 10, name);
	}
	return result == ARCHIVE_EOF ? NULL : archive_error_string(archive) ?: "it is damaged";
}

static const char *read_members(struct reading *reading, struct archive *archive, const char *name,
				off_t size)
{
	struct archive_entry *entry;
	const char *problem = NULL;
	int result;

	while (!problem && (result = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF) {
		if (result < ARCHIVE_WARN)
			return archive_error_string(archive) ?: "it is damaged";
		problem = read_member(reading, archive, name, size);
		log_lines_flush(&reading->lines);
		reader_pause(&reading->reader);
	}
	return problem;
}

static void read_log(struct reading *reading, struct log_file *file)
{
	bool standard = !strcmp(file->path, "-");
	const char *name = standard ? "standard input" : file->path, *problem;
	int fd = standard ? STDIN_FILENO : open(file->path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
	struct archive *archive = new_archive();
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		die("cannot open %s: %s", name, strerror(errno));
	reading->typed = isatty(fd);
	if (standard && reading->typed)
		message("reading a capture from the terminal; end it with Ctrl-D");
	file->regular = !standard && S_ISREG(status.st_mode);
	if (archive_read_open_fd(archive, fd, BLOCK))
		die("cannot read %s: %s", name,
		    archive_errno(archive) > 0 && archive_errno(archive) != EILSEQ ?
			    strerror(archive_errno(archive)) :
			    archive_error_string(archive));

	problem =
		read_members(reading, archive, name, S_ISREG(status.st_mode) ? status.st_size : 0);
	if (problem)
		findings_add(reading->findings, FINDING_PARTIAL, "cannot read all of %s: %s", name,
			     problem);
	file->ends = reader_end_file(&reading->reader, name, reading->findings);
	archive_read_free(archive);
	if (!standard)
		close(fd);
}

static void read_files(struct capture *capture, struct log_file **files, size_t count,
		       struct findings *findings)
{
	struct reading reading = { .lines = { .pass = feed, .context = &reading.reader },
				   .findings = findings };

	reader_init(&reading.reader, capture);
	for (size_t i = 0; i < count; i++)
		read_log(&reading, files[i]);
	reader_end(&reading.reader);
}

static void link_files(struct log_file *before, struct log_file *after)
{
	if (before == after || before->next || after->continues ||
	    !file_needs(&after->ends, &before->ends))
		return;
	before->next = after;
	after->continues = true;
}

/*
 * A shell lists a rotated log's files newest first, or with 10 before 2. Puts each file after
 * the one that it continues, and returns whether that changed their order.
 */
static bool mend_order(struct log_file *files, struct log_file **order, size_t count)
{
	size_t placed = 0;
	bool changed = false;

	if (count > MAX_ROTATED_FILES)
		return false;
	for (size_t i = 0; i < count; i++)
		if (!files[i].regular)
			return false;
	for (size_t distance = 1; distance < count; distance++) {
		for (size_t i = distance; i < count; i++)
			link_files(&files[i - distance], &files[i]);
		for (size_t i = distance; i < count; i++)
			link_files(&files[i], &files[i - distance]);
	}
	for (size_t i = 0; i < count; i++)
		for (struct log_file *file = &files[i]; file && !files[i].continues;
		     file = file->next) {
			changed |= file != &files[placed];
			order[placed++] = file;
		}
	return changed && placed == count;
}

/* Leaves out a file that was named before, which would count twice if it has no recording id. */
static size_t list_files(struct log_file *files, struct log_file **order, char **paths,
			 size_t count)
{
	void *seen = NULL;
	size_t listed = 0;
	struct stat status;

	for (size_t i = 0; i < count; i++) {
		if (strcmp(paths[i], "-") != 0 && !stat(paths[i], &status) &&
		    file_is_repeated(&seen, &status))
			continue;
		files[listed].path = paths[i];
		order[listed] = &files[listed];
		listed++;
	}
	tdestroy(seen, free);
	return listed;
}

void captures_read(struct capture *capture, char **paths, size_t count, struct findings *findings)
{
	struct log_file *files = xcalloc(count, sizeof(*files));
	struct log_file **order = xcalloc(count, element_size(order));
	struct findings said = {};
	bool empty = !capture->arrivals;

	count = list_files(files, order, paths, count);
	read_files(capture, order, count, &said);
	if (mend_order(files, order, count) && empty) {
		uint64_t spool_at = capture->spool_at;

		capture_free(capture);
		capture->spool_at = spool_at;
		findings_free(&said);
		read_files(capture, order, count, &said);
	}
	for (size_t i = 0; i < said.count; i++)
		findings_add(findings, said.list[i].severity, "%s", said.list[i].text);
	findings_free(&said);
	free(order);
	free(files);
}
