// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/files.h"
#include "lib/base/message.h"
#include "lib/base/output.h"

/*
 * The list holds names, each ended by a NUL. A name is added before its file is
 * made, so that a run that is killed leaves nothing that the next does not own.
 */
#define LIST ".profbuf-files"
#define DRAFT ".profbuf-draft"

struct owned {
	const char *name;
	bool rewritten;
};

/* The file that was last written under a key of output_share(). */
struct original {
	const char *key;
	char *name;
};

struct output {
	const char *folder;
	int root; /* locked */
	int list;
	struct buffer old_names, new_names;
	struct owned *owned; /* sorted; points into @old_names */
	size_t owned_count;
	char *parent_name; /* the folder last written to, as files come in order */
	int parent;
	void *originals;
	bool failed;
	bool stopped; /* the disk has failed, so what it holds is all there will be */
};

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct owned *)a)->name, ((const struct owned *)b)->name);
}

static int open_child(int folder, const char *name, bool create)
{
	const int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	int fd;

	if (!strcmp(name, ".."))
		return -EINVAL;
	fd = openat(folder, name, flags);
	if (fd < 0 && errno == ENOENT && create && !mkdirat(folder, name, 0777))
		fd = openat(folder, name, flags);
	return fd < 0 ? -errno : fd;
}

static void leave_parent(struct output *output)
{
	if (output->parent_name)
		close(output->parent);
	free(output->parent_name);
	output->parent_name = NULL;
}

/* Opens the folder of @name as @output->parent, one part at a time, and gives the last part. */
static int enter_parent(struct output *output, const char *name, bool create, const char **last)
{
	const char *slash = strrchr(name, '/');
	size_t length = slash ? slash + 1 - name : 0;
	char *parts, *state;
	int fd;

	*last = name + length;
	if (output->parent_name && strlen(output->parent_name) == length &&
	    !strncmp(output->parent_name, name, length))
		return 0;
	leave_parent(output);

	parts = must(strndup(name, length));
	fd = open_child(output->root, ".", false);
	for (char *part = strtok_r(parts, "/", &state); part && fd >= 0;
	     part = strtok_r(NULL, "/", &state)) {
		int child = open_child(fd, part, create);

		close(fd);
		fd = child;
	}
	free(parts);
	if (fd < 0)
		return fd;
	output->parent = fd;
	output->parent_name = must(strndup(name, length));
	return 0;
}

static int publish_draft(const struct output *output, int folder, const char *name)
{
	int error = renameat(output->root, DRAFT, folder, name) ? -errno : 0;

	if (error)
		unlinkat(output->root, DRAFT, 0);
	return error;
}

static int put_file(const struct output *output, int folder, const char *name, const void *data,
		    size_t size)
{
	int error = create_file(output->root, DRAFT, data, size);

	return error ? error : publish_draft(output, folder, name);
}

static int read_list(struct output *output)
{
	struct buffer *names = &output->old_names;
	struct stat status;
	int error;

	output->list = openat(output->root, LIST,
			      O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
	if (output->list < 0 || fstat(output->list, &status))
		return -errno;
	error = read_regular(output->list, names);
	if (error)
		return error;

	/* A full disk can cut the last name short. */
	while (names->size && names->data[names->size - 1])
		names->size--;
	for (size_t at = 0; at < names->size; at += strlen((char *)names->data + at) + 1)
		*append(output->owned, output->owned_count) =
			(struct owned){ (char *)names->data + at, false };
	sort_array(output->owned, output->owned_count, by_name);
	if (status.st_nlink == 1 && (size_t)status.st_size == names->size)
		return 0;

	/* Append only to a list that is whole and that no other folder shares. */
	close(output->list);
	error = put_file(output, output->root, LIST, names->data, names->size);
	output->list = openat(output->root, LIST, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
	return output->list < 0 ? -errno : error;
}

static void free_original(void *pointer)
{
	struct original *original = pointer;

	free((char *)original->key);
	free(original->name);
	free(original);
}

static void output_free(struct output *output)
{
	tdestroy(output->originals, free_original);
	leave_parent(output);
	if (output->list >= 0)
		close(output->list);
	if (output->root >= 0)
		close(output->root);
	buffer_free(&output->old_names);
	buffer_free(&output->new_names);
	free(output->owned);
	free(output);
}

/* Whether @error is about one name, and says nothing of the next. */
static bool is_about_name(int error)
{
	return error == -EEXIST || error == -ENOTDIR || error == -ELOOP || error == -EISDIR ||
	       error == -ENAMETOOLONG || error == -EINVAL || error == -EILSEQ || error == -EACCES ||
	       error == -EPERM;
}

static bool complain(struct output *output, const char *verb, const char *name, int error)
{
	const char *cause = strerror(-error);

	if (error == -EEXIST)
		cause = "profbuf did not make the file that is there; move it, or use another folder";
	if (error == -ENOTDIR || error == -ELOOP)
		cause = "a file or a symbolic link is in the way; move it, or use another folder";
	message("cannot %s %s/%s: %s", verb, output->folder, name, cause);
	output->failed = true;
	output->stopped |= !is_about_name(error);
	return false;
}

struct output *output_open(const char *folder)
{
	struct output *output = xcalloc(1, sizeof(*output));
	int error;

	*output = (struct output){ .folder = folder, .root = open_folder(folder), .list = -1 };
	if (output->root < 0 || flock(output->root, LOCK_EX)) {
		complain(output, "use", "", output->root < 0 ? output->root : -errno);
	} else {
		unlinkat(output->root, DRAFT, 0);
		error = read_list(output);
		if (!error)
			return output;
		complain(output, "use", LIST, error);
	}
	output_free(output);
	return NULL;
}

/* Enters a name that is new to the list, unless the file is someone else's. */
static int claim(const struct output *output, const char *name, const char *last)
{
	struct stat status;

	if (!fstatat(output->parent, last, &status, AT_SYMLINK_NOFOLLOW))
		return -EEXIST;
	return write_all(output->list, name, strlen(name) + 1);
}

/* Replacing a file costs far more than reading it, and most .gcno files stay the same. */
static bool holds_already(int folder, const char *name, const void *data, size_t size)
{
	struct buffer contents = {};
	struct stat status;
	bool same;
	int fd;

	if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode) ||
	    !size || (size_t)status.st_size != size)
		return false;
	fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return false;
	same = !read_regular(fd, &contents) && contents.size == size &&
	       !memcmp(contents.data, data, size);
	close(fd);
	buffer_free(&contents);
	return same;
}

/* @original, if not NULL, names a file that has these contents. */
static bool write_or_link(struct output *output, const char *name, const char *original,
			  const void *data, size_t size)
{
	struct owned wanted = { .name = name }, *owned = NULL;
	const char *last;
	int error;

	if (output->stopped)
		return false;
	error = enter_parent(output, name, true, &last);
	if (output->owned_count)
		owned = bsearch(&wanted, output->owned, output->owned_count, sizeof(wanted),
				by_name);
	if (!error && !owned)
		error = claim(output, name, last);
	if (!error && !(owned && holds_already(output->parent, last, data, size))) {
		if (original && !linkat(output->root, original, output->root, DRAFT, 0))
			error = publish_draft(output, output->parent, last);
		else
			error = put_file(output, output->parent, last, data, size);
	}
	if (error)
		return complain(output, "write", name, error);
	if (owned)
		owned->rewritten = true;
	buffer_add(&output->new_names, name, strlen(name) + 1);
	return true;
}

bool output_write(struct output *output, const char *name, const void *data, size_t size)
{
	return write_or_link(output, name, NULL, data, size);
}

static int by_key(const void *a, const void *b)
{
	return strcmp(((const struct original *)a)->key, ((const struct original *)b)->key);
}

bool output_share(struct output *output, const char *name, const char *key, const void *data,
		  size_t size)
{
	struct original **node =
		tfind(&(struct original){ .key = key }, &output->originals, by_key);
	struct original *original = node ? *node : NULL;

	if (!write_or_link(output, name, original ? original->name : NULL, data, size))
		return false;
	if (!original) {
		original = xcalloc(1, sizeof(*original));
		original->key = must(strdup(key));
		must(tsearch(original, &output->originals, by_key));
	}
	/* The newest, because a file can have only so many links. */
	free(original->name);
	original->name = must(strdup(name));
	return true;
}

/* Removes a file, and each folder above it that this leaves empty. */
static void remove_stale(struct output *output, const char *name)
{
	char *path = must(strdup(name)), *slash;
	const char *last;
	int error = enter_parent(output, path, false, &last);

	if (!error && unlinkat(output->parent, last, 0) && errno != ENOENT && errno != EISDIR) {
		complain(output, "remove", name, -errno);
		buffer_add(&output->new_names, name, strlen(name) + 1);
	}
	while (!error && (slash = strrchr(path, '/'))) {
		*slash = 0;
		error = enter_parent(output, path, false, &last) ||
			unlinkat(output->parent, last, AT_REMOVEDIR);
	}
	free(path);
}

static void settle_list(struct output *output)
{
	bool keep = false;
	int error;

	for (size_t i = 0; i < output->owned_count; i++) {
		const struct owned *owned = &output->owned[i];

		keep |= owned->rewritten;
		if (i + 1 < output->owned_count && !by_name(owned, owned + 1))
			continue;
		if (!keep)
			remove_stale(output, owned->name);
		keep = false;
	}
	error = put_file(output, output->root, LIST, output->new_names.data,
			 output->new_names.size);
	if (error)
		complain(output, "write", LIST, error);
}

bool output_close(struct output *output)
{
	bool good;

	if (output->stopped)
		message("%s is incomplete, and keeps the files of earlier runs; make room, or use another folder",
			output->folder);
	else
		settle_list(output);
	good = !output->failed;
	output_free(output);
	return good;
}
