// SPDX-License-Identifier: GPL-2.0
/*
 * Reads files into a capture, as people save them: compressed, in an archive, as raw SWO, or as
 * the parts of a rotated log in any order.
 */
#include <archive.h>

#include "lib/capture/capture.h"

#define BLOCK (64 << 10)

/* The search for SWO's packets is slower than that for frames, so it ends after this much. */
#define SWO_SEARCH (64 << 20)

struct log_file {
	const char *path;
	struct file_ends ends;
	bool regular; /* so it can be read again */
	bool continues; /* another file */
	struct log_file *next; /* the file that continues it */
};

NAMED_ARRAY(log_files, struct log_file);

struct log_reader {
	struct reader reader;
	struct log_lines lines;
	struct swo swo;
	uint64_t frames_before, bytes_before; /* the decoder's counts when the file began */
	bool typed; /* the file is a terminal, whose echo progress would spoil */
};

static void feed(void *reader, const void *data, size_t size)
{
	reader_feed(reader, data, size);
}

/* A file is tried as raw SWO too, until it has shown what it is. */
static void take_block(struct log_reader *log, const void *block, size_t size)
{
	const struct decoder *decoder = &log->reader.decoder;

	if (log->swo.found || (decoder->frames == log->frames_before &&
			       decoder->bytes - log->bytes_before < SWO_SEARCH))
		swo_feed(&log->swo, block, size);
	if (!log->swo.found)
		log_lines_feed(&log->lines, block, size);
}

/* Earlier blocks were taken for text, so this first ends any line that they left open. */
static void feed_from_swo(void *context, const void *line, size_t size)
{
	struct log_reader *log = context;

	log_lines_flush(&log->lines);
	reader_feed(&log->reader, "\n", 1);
	reader_feed(&log->reader, line, size);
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
static const char *read_member(struct log_reader *log, struct archive *archive, const char *name,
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

		take_block(log, block, got);
		refusal = reader_refusal(&log->reader);
		if (refusal)
			die("cannot read %s: %s", name, refusal);
		if (log->reader.decoder.bytes - log->reader.last_frame > MAX_BYTES_BETWEEN_FRAMES)
			return "it has 16 GiB with no intact frame; cut a longer log down with grep -a @pb";
		if (size)
			progress("read %" PRIu64 "%% of %s", 100 * bytes / size, name);
		else if (!log->typed)
			progress("read %" PRIu64 " KiB of %s", bytes >> 10, name);
	}
	return result == ARCHIVE_EOF ? NULL : archive_error_string(archive) ?: "it is damaged";
}

static const char *read_members(struct log_reader *log, struct archive *archive, const char *name,
				off_t size)
{
	struct archive_entry *entry;
	const char *problem = NULL;
	int result;

	while (!problem && (result = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF) {
		if (result < ARCHIVE_WARN)
			return archive_error_string(archive) ?: "it is damaged";
		log->swo = (struct swo){ .pass = feed_from_swo, .context = log };
		log->frames_before = log->reader.decoder.frames;
		log->bytes_before = log->reader.decoder.bytes;
		problem = read_member(log, archive, name, size);
		log_lines_flush(&log->lines);
		reader_pause(&log->reader);
	}
	return problem;
}

static void read_log(struct log_reader *log, struct log_file *file)
{
	bool standard = streq(file->path, "-");
	const char *name = standard ? "standard input" : file->path, *problem;
	AUTO_CLOSE int fd =
		standard ? dup(STDIN_FILENO) : open(file->path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
	struct archive *archive = new_archive();
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		die("cannot open %s: %s", name, strerror(errno));
	log->typed = isatty(fd);
	if (standard && log->typed)
		message("log a capture from the terminal; end it with Ctrl-D");
	file->regular = !standard && S_ISREG(status.st_mode);
	if (archive_read_open_fd(archive, fd, BLOCK))
		die("cannot read %s: %s", name,
		    archive_errno(archive) > 0 && archive_errno(archive) != EILSEQ ?
			    strerror(archive_errno(archive)) :
			    archive_error_string(archive));

	problem = read_members(log, archive, name, S_ISREG(status.st_mode) ? status.st_size : 0);
	if (problem)
		diag_error("cannot read all of %s: %s", name, problem);
	file->ends = reader_end_file(&log->reader, name);
	archive_read_free(archive);
}

/* Reads each file that continues no other, and after it those that continue it. */
static void read_files(struct capture *capture, struct log_files files)
{
	struct log_reader log = { .lines = { .pass = feed, .context = &log.reader } };

	reader_init(&log.reader, capture);
	for_each(first, files)
		for (struct log_file *file = first; file && !first->continues; file = file->next)
			read_log(&log, file);
	reader_end(&log.reader);
}

static void link_files(struct log_file *before, struct log_file *after)
{
	if (before->next || after->continues || !file_needs(&after->ends, &before->ends))
		return;
	before->next = after;
	after->continues = true;
}

/*
 * A shell lists a rotated log's files newest first, or with 10 before 2. Links each file to
 * the one that continues it, and returns whether that changes their order.
 */
static bool mend_order(struct log_files files)
{
	struct log_file *list = files.items;
	size_t placed = 0;
	bool changed = false;

	for_each(file, files)
		if (!file->regular || files.count > MAX_ROTATED_FILES)
			return false;
	for (size_t distance = 1; distance < files.count; distance++) {
		for (size_t i = distance; i < files.count; i++)
			link_files(&list[i - distance], &list[i]);
		for (size_t i = distance; i < files.count; i++)
			link_files(&list[i], &list[i - distance]);
	}
	for_each(first, files)
		for (struct log_file *file = first; file && !first->continues; file = file->next)
			changed |= file != &list[placed++];
	return changed && placed == files.count;
}

void capture_read_files(struct capture *capture, struct words paths)
{
	struct diagnostics before = diagnostics_begin();
	const struct capture initial = *capture;
	CLEANUP(set_free) struct set seen = {};
	AUTO_FREE struct log_files files = {};
	struct stat status;

	/* A file that is named twice would count twice, if it has no recording id. */
	for_each_value(path, paths)
		if (streq(path, "-") || stat(path, &status) || !file_is_repeated(&seen, &status))
			*append(files) = (struct log_file){ .path = path };
	read_files(capture, files);
	if (!initial.arrivals && mend_order(files)) {
		capture_free(capture);
		capture->spool_at = initial.spool_at;
		diagnostics_clear();
		read_files(capture, files);
	}
	diagnostics_end(before, "");
}
