// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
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

/* A folder with this run's files until all are written, and then with those that they replace. */
#define DRAFTS ".profbuf-draft"

struct owned {
	const char *name;
	bool kept; /* this run has the same file */
	bool displaced; /* it is among the drafts */
};

struct draft_name {
	char text[sizeof(DRAFTS "/new18446744073709551615")];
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
	char **drafts; /* where each is to go */
	size_t draft_count;
	size_t placed; /* drafts that have gone there */
	char *parent_name; /* the folder last written to, as files come in order */
	int parent;
	void *originals;
	bool failed;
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

static struct draft_name draft_name(const char *kind, size_t number)
{
	struct draft_name name;

	snprintf(name.text, sizeof(name.text), DRAFTS "/%.3s%zu", kind, number);
	return name;
}

static void remove_drafts(const struct output *output)
{
	int fd = open_child(output->root, DRAFTS, false);
	const struct dirent *entry;
	DIR *folder;

	if (fd >= 0) {
		folder = must(fdopendir(fd));
		while ((entry = readdir(folder)))
			unlinkat(fd, entry->d_name, 0);
		closedir(folder);
	}
	unlinkat(output->root, DRAFTS, fd >= 0 ? AT_REMOVEDIR : 0);
}

static int write_list(const struct output *output, const struct buffer *names)
{
	int error = create_file(output->root, DRAFTS "/list", names->data, names->size);

	if (!error && renameat(output->root, DRAFTS "/list", output->root, LIST))
		error = -errno;
	return error;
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
			(struct owned){ .name = (char *)names->data + at };
	sort_array(output->owned, output->owned_count, by_name);
	if (status.st_nlink == 1 && (size_t)status.st_size == names->size)
		return 0;

	/* Append only to a list that is whole and that no other folder shares. */
	close(output->list);
	error = write_list(output, names);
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
	for (size_t i = 0; i < output->draft_count; i++)
		free(output->drafts[i]);
	free(output->drafts);
	free(output->owned);
	free(output);
}

static bool complain(struct output *output, const char *verb, const char *name, int error)
{
	const char *cause = write_problem(error);

	if (error == -EEXIST)
		cause = "profbuf did not make the file that is there; move it, or use another folder";
	if (error == -ENOTDIR || error == -ELOOP)
		cause = "a file or a symbolic link is in the way; move it, or use another folder";
	message("cannot %s %s/%s: %s", verb, output->folder, name, cause);
	output->failed = true;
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
		remove_drafts(output);
		error = mkdirat(output->root, DRAFTS, 0777) ? -errno : read_list(output);
		if (!error)
			return output;
		complain(output, "use", LIST, error);
		remove_drafts(output);
	}
	output_free(output);
	return NULL;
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

static bool keep_old(struct output *output, const char *name, const void *data, size_t size)
{
	struct owned wanted = { .name = name }, *owned = NULL;
	const char *last;

	if (output->owned_count)
		owned = bsearch(&wanted, output->owned, output->owned_count, sizeof(wanted),
				by_name);
	if (!owned || enter_parent(output, name, false, &last) ||
	    !holds_already(output->parent, last, data, size))
		return false;
	owned->kept = true;
	return true;
}

/*
 * @original, if not NULL, names a file that has these contents. Returns where the new file is
 * for now, which the caller frees, or NULL.
 */
static char *write_or_link(struct output *output, const char *name, const char *original,
			   const void *data, size_t size)
{
	struct draft_name draft = draft_name("new", output->draft_count);
	int error = 0;

	if (output->failed)
		return NULL;
	buffer_add(&output->new_names, name, strlen(name) + 1);
	if (keep_old(output, name, data, size))
		return must(strdup(name));
	if (!original || linkat(output->root, original, output->root, draft.text, 0))
		error = create_file(output->root, draft.text, data, size);
	if (error) {
		complain(output, "write", name, error);
		return NULL;
	}
	*append(output->drafts, output->draft_count) = must(strdup(name));
	return must(strdup(draft.text));
}

bool output_write(struct output *output, const char *name, const void *data, size_t size)
{
	free(write_or_link(output, name, NULL, data, size));
	return !output->failed;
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
	char *written = write_or_link(output, name, original ? original->name : NULL, data, size);

	if (!written)
		return false;
	if (!original) {
		original = xcalloc(1, sizeof(*original));
		original->key = must(strdup(key));
		must(tsearch(original, &output->originals, by_key));
	}
	/* The newest, because a file can have only so many links. */
	free(original->name);
	original->name = written;
	return true;
}

/* Removes each folder above @name that is empty. */
static void prune(struct output *output, const char *name)
{
	char *path = must(strdup(name)), *slash;
	const char *last;

	while ((slash = strrchr(path, '/'))) {
		*slash = 0;
		if (!enter_parent(output, path, false, &last) &&
		    unlinkat(output->parent, last, AT_REMOVEDIR) && errno != ENOENT)
			break;
	}
	free(path);
}

/* Moves a file of an earlier run among the drafts. What is no longer such a file stays. */
static int displace(struct output *output, size_t index)
{
	struct owned *owned = &output->owned[index];
	struct stat status;
	const char *last;
	int error = enter_parent(output, owned->name, false, &last);

	if (!error && fstatat(output->parent, last, &status, AT_SYMLINK_NOFOLLOW))
		error = -errno;
	if (error == -ENOENT || error == -ENOTDIR || error == -ELOOP || error == -EINVAL ||
	    error == -ENAMETOOLONG)
		return 0;
	if (error || S_ISDIR(status.st_mode))
		return error;
	if (is_protected(&status))
		return -EPROTECTED;
	if (renameat(output->parent, last, output->root, draft_name("old", index).text))
		return -errno;
	owned->displaced = true;
	return 0;
}

static bool displace_all(struct output *output)
{
	bool kept = false;

	for (size_t i = 0; i < output->owned_count; i++) {
		const struct owned *owned = &output->owned[i];
		int error;

		/* A run that was killed can have listed a name twice. */
		kept |= owned->kept;
		if (i + 1 < output->owned_count && !by_name(owned, owned + 1))
			continue;
		error = kept ? 0 : displace(output, i);
		if (error)
			return complain(output, "replace", owned->name, error);
		kept = false;
	}
	return true;
}

/* The old files are out of the way, so one that is in the way is someone else's. */
static int place(struct output *output, size_t index)
{
	const char *name = output->drafts[index], *last;
	int error = enter_parent(output, name, true, &last);
	struct stat status;

	if (!error && !fstatat(output->parent, last, &status, AT_SYMLINK_NOFOLLOW))
		return -EEXIST;
	if (!error)
		error = write_all(output->list, name, strlen(name) + 1);
	if (!error && renameat(output->root, draft_name("new", index).text, output->parent, last))
		error = -errno;
	return error;
}

static bool place_all(struct output *output)
{
	int error;

	for (; output->placed < output->draft_count; output->placed++) {
		error = place(output, output->placed);
		if (error)
			return complain(output, "write", output->drafts[output->placed], error);
	}
	error = write_list(output, &output->new_names);
	return !error || complain(output, "write", LIST, error);
}

static void roll_back(struct output *output)
{
	const char *last;

	for (size_t i = 0; i < output->placed; i++)
		if (!enter_parent(output, output->drafts[i], false, &last))
			unlinkat(output->parent, last, 0);
	for (size_t i = 0; i < output->owned_count; i++) {
		const struct owned *owned = &output->owned[i];

		if (owned->displaced &&
		    (enter_parent(output, owned->name, false, &last) ||
		     renameat(output->root, draft_name("old", i).text, output->parent, last)))
			complain(output, "restore", owned->name, -errno);
	}
	for (size_t i = 0; i <= output->placed && i < output->draft_count; i++)
		prune(output, output->drafts[i]);
	if (ftruncate(output->list, (off_t)output->old_names.size))
		complain(output, "restore", LIST, -errno);
}

void output_discard(struct output *output)
{
	remove_drafts(output);
	output_free(output);
}

/* All old files leave before a new one comes, so that not even SIGKILL mixes two runs. */
bool output_commit(struct output *output)
{
	sigset_t before = hold_signals();
	bool good = !output->failed && displace_all(output) && place_all(output);

	if (!good)
		roll_back(output);
	for (size_t i = 0; good && i < output->owned_count; i++)
		if (!output->owned[i].kept)
			prune(output, output->owned[i].name);
	output_discard(output);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return good;
}
