/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whole files in and out. An int that they return is 0 or a negative errno.
 */
#ifndef PROFBUF_FILES_H
#define PROFBUF_FILES_H

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "lib/base/buffer.h"

/* Replaces @contents. Refuses what is not a regular file, or is over 1 GiB. */
int read_regular(int fd, struct buffer *contents);

/* The same, by name. Returns NULL, or the reason why it failed. */
const char *read_file(const char *path, struct buffer *contents);

int write_all(int fd, const void *data, size_t size);

/* Makes a file that must not exist yet. If that fails, it leaves none. */
int create_file(int folder, const char *name, const void *data, size_t size);

/* Marks a regular file as an input of this command, under any name. Ignores all else. */
void protect_path(const char *path);
void protect_fd(int fd);
bool is_protected(const struct stat *status);

/* The error of a write that would have replaced such a file. */
#define EPROTECTED ETXTBSY

/* strerror() for the negative @error of a write. */
const char *write_problem(int error);

/* Replaces one file, whole or not at all. A symbolic link is replaced, not followed. */
int replace_file(const char *path, const void *data, size_t size);

struct replacement {
	char *path;
	struct buffer contents;
};

/* The same for several, none of which changes until all are written. Sets @culprit on failure. */
int replace_files(const struct replacement *list, size_t count, const char **culprit);

/* Keeps Ctrl-C and its like from ending a change of several files. Returns the old mask. */
sigset_t hold_signals(void);

/* Makes the folder and its parents if need be. Returns a descriptor in place of 0. */
int open_folder(const char *folder);

/* Adds a regular file to @seen, a tree for tdestroy() and free(). Returns whether it was there. */
bool file_is_repeated(void **seen, const struct stat *status);

#endif
