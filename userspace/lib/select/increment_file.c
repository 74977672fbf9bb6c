// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the state of "export --since" in a file, which is a line with a checksum and then frames
 * like those of a capture. The state advances only once the exported change is on disk.
 */
#include <sys/file.h>
#include <zlib.h>

#include "lib/base/files.h"
#include "lib/select/increment.h"

#define STATE_MAGIC "profbuf export state 1 "
#define HEADER_SIZE (sizeof(STATE_MAGIC "12345678\n") - 1)

static char *header_for(struct span frames)
{
	return xasprintf(STATE_MAGIC "%08lx\n", crc32_z(0, frames.data, frames.size));
}

static bool is_intact(struct span file, struct span *frames)
{
	AUTO_FREE char *header = NULL;

	if (file.size < HEADER_SIZE)
		return false;
	*frames = (struct span){ file.data + HEADER_SIZE, file.size - HEADER_SIZE };
	header = header_for(*frames);
	return !memcmp(file.data, header, HEADER_SIZE);
}

static char *folder_of(const char *path)
{
	return xasprintf("%.*s.", (int)(path_base_name(path) - path), path);
}

/* The file itself is replaced, and may not exist yet, so its folder has the lock. */
static void lock_folder(const char *path)
{
	AUTO_FREE char *folder = folder_of(path);
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || flock(fd, LOCK_EX))
		die("cannot use the folder of --since %s: %s", path, strerror(errno));
}

void increment_open(struct increment *increment, const char *state_path, const char *output_path)
{
	AUTO_FREE struct buffer file = {};
	struct timespec now;
	struct span frames;
	struct stat status;
	const char *error;

	*increment = (struct increment){
		.state_path = realpath(state_path, NULL) ?: xstrdup(state_path),
		.output_path = output_path,
	};
	lock_folder(increment->state_path);
	clock_gettime(CLOCK_REALTIME, &now);
	increment->now = now.tv_sec * 1000000000ULL + now.tv_nsec;
	if (!lstat(output_path, &status))
		die("%s exists, and may hold a change that has not been sent; give -o a new file",
		    output_path);
	if (lstat(increment->state_path, &status) && errno == ENOENT)
		return;

	error = read_file(increment->state_path, &file);
	if (error)
		die("cannot use --since %s: %s", state_path, error);
	if (!is_intact(buffer_span(&file), &frames))
		die("cannot use --since %s: it is damaged, or is no state of profbuf's; without it, the next export holds everything again",
		    state_path);
	capture_read_bytes(&increment->before, frames, state_path);
}

/* Neither file need exist, so their folders are compared. */
static bool is_same_place(const char *a, const char *b)
{
	AUTO_FREE char *folder_a = folder_of(a);
	AUTO_FREE char *folder_b = folder_of(b);
	struct stat first, second;

	return streq(path_base_name(a), path_base_name(b)) && !stat(folder_a, &first) &&
	       !stat(folder_b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

void increment_save(struct increment *increment, const struct buffer *output)
{
	/* In this order, a crash between the two repeats a change, and cannot lose it. */
	struct replacement files[] = {
		{ (char *)increment->output_path, *output, .durable = true },
		{ increment->state_path, .durable = true },
	};
	AUTO_FREE struct buffer frames = {};
	AUTO_FREE char *header = NULL;
	const char *culprit;
	int error;

	if (is_same_place(files[0].path, files[1].path))
		die("-o and --since name the same file, %s", increment->output_path);
	capture_write(&increment->after, &frames, PROFBUF_BINARY);
	header = header_for(buffer_span(&frames));
	buffer_add(&files[1].contents, header, HEADER_SIZE);
	buffer_add(&files[1].contents, frames.data, frames.size);
	error = replace_files(files, ARRAY_SIZE(files), &culprit);
	if (error && culprit == increment->state_path)
		unlink(increment->output_path);
	if (error)
		die("cannot write %s: %s", culprit, write_problem(error));
	buffer_free(&files[1].contents);
}
