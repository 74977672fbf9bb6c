/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Paths, whole files in and out, and a folder of results.
 * An int that these functions return is 0 or a negative errno.
 */
#ifndef PROFBUF_BASE_FILES_H
#define PROFBUF_BASE_FILES_H

#include "lib/base/base.h"

/* paths.c: nothing here touches the file system. The caller frees each char * result. */

struct remap {
	const char *from, *to;
	bool used; /* it has fitted a path */
};

NAMED_ARRAY(remaps, struct remap);

/*
 * Gives an object's path its usual form, whatever Windows or -fprofile-dir made of it. Then
 * applies the first remap whose @from is a whole leading part.
 */
char *path_remap(struct span path, const struct remaps *remaps);

/* Resolves "." and ".." as far as the text allows. */
char *path_tidy(const char *path);

/* The same, as if @path began at a root that it cannot leave. The result is relative. */
char *path_confine(const char *path);

/* The tidy path of a source that a compiler in @folder called @name. */
char *path_of_source(const char *folder, const char *name);

/* Undoes -fprofile-dir's spelling of a path as one file name. */
char *path_demangle(const char *file);

/* What follows the last slash. Only glibc has a basename() that leaves its argument alone. */
const char *path_base_name(const char *path);

/* What follows @folder and a slash in @path, or NULL if it lies elsewhere. */
const char *path_within(const char *path, const char *folder);

/* The number of folders in a path that path_confine() gave. */
size_t path_depth(const char *name);

/* The .gcno that goes with a .gcda, or NULL if @path is no .gcda. */
char *path_to_gcno(const char *path);

/* files.c */

/* Replaces @contents. Refuses what is not a regular file, or is over 1 GiB. */
int read_regular(int fd, struct buffer *contents);

/* The same, by name. Returns NULL, or the reason why it failed. */
const char *read_file(const char *path, struct buffer *contents);

int write_all(int fd, const void *data, size_t size);

/* Makes a file that must not exist yet. If that fails, it leaves none. */
int create_file(int folder, const char *name, const void *data, size_t size);

/* Adds a regular file to a set of files, under any name. Returns whether it was there. */
bool file_is_repeated(struct set *seen, const struct stat *status);

/* Marks a regular file as an input of this command, which no output may then replace. */
void protect_path(const char *path);
void protect_fd(int fd);
bool is_protected(const struct stat *status);

/* The error of a write that would have replaced such a file. */
#define EPROTECTED ETXTBSY

/* strerror() for the negative @error of a write. */
const char *write_problem(int error);

struct replacement {
	char *path;
	struct buffer contents;
	bool durable; /* it is on disk before any file of the list takes its place */
};

/*
 * Replaces files, none of which changes until all are written. A symbolic link is replaced,
 * and not followed. Sets @culprit on failure.
 */
int replace_files(const struct replacement *list, size_t count, const char **culprit);

/* Writes to where the user said: "-", a pipe, a device, or a file to replace. Exits on failure. */
void save_output(const char *path, const struct buffer *contents);

/* Keeps Ctrl-C and its like from ending a change of several files. Returns the old mask. */
sigset_t hold_signals(void);

/* 0 if @path is a folder, and otherwise the errno that says why not. */
int folder_error(const char *path);

/* Makes the folder and its parents if need be. Returns a descriptor in place of 0. */
int open_folder(const char *folder);

/*
 * The longest ending of @path that is a regular file in @folder, and that @fits if that is not
 * NULL. Returns its tidy path, which the caller frees, or NULL.
 */
char *find_ending(const char *folder, const char *path,
		  bool (*fits)(const char *candidate, void *context), void *context);

/* The nearest folder above the absolute @path that has an entry @name, or NULL. Likewise freed. */
char *find_above(const char *path, const char *name);

static inline bool is_earlier(struct timespec a, struct timespec b)
{
	return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

/* program.c: runs a program from PATH, and replaces @output. Returns NULL, or why it failed. */
const char *program_run(const char *const *words, struct span input, struct buffer *output);

/* output_folder.c */

struct output;

/* Creates @folder if need be, and waits for other writers. NULL comes with a message. */
struct output *output_open(const char *folder);

/*
 * Adds @name, a path within the folder. The first false has a message, and ends the run.
 * Files with one @key, if that is not NULL, have equal contents and become hard links.
 */
bool output_write(struct output *output, const char *name, const char *key, struct span contents);

/*
 * Puts this run's files in the place of the earlier run's, and frees @output. False comes with
 * a message, and the folder is then as it was.
 */
bool output_commit(struct output *output);

/* Frees @output, and leaves the folder as it was. */
void output_discard(struct output *output);

#endif
