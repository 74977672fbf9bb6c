// SPDX-License-Identifier: GPL-2.0
/*
 * A folder of results, in which the files of a run appear all or not at all. Nothing is written
 * outside it: ".." is refused and no symbolic link in it is followed. A list kept in the folder
 * tells a later run which files are its own to remove.
 */
#include <dirent.h>
#include <sys/file.h>

#include "lib/base/files.h"

/*
 * The list holds names, each ended by a NUL. A name is added before its file is
 * made, so that a run that is killed leaves nothing that the next does not own.
 */
#define LIST ".profbuf-files"

/* A folder with this run's files until all are written, and then with those that they replace. */
#define DRAFTS ".profbuf-draft"

/* A file that an earlier run wrote. */
struct old_file {
	const char *name;
	bool kept; /* this run has the same file */
	bool displaced; /* it has been moved among the drafts */
};

struct draft_name {
	char text[sizeof(DRAFTS "/new18446744073709551615")];
};

struct output {
	const char *folder;
	int root; /* locked */
	int list;
	struct buffer old_names, new_names;
	ARRAY(struct old_file) old_files; /* sorted; points into @old_names */
	ARRAY(char *) drafts; /* where each is to go */
	size_t placed; /* drafts that have gone there */
	char *parent_name; /* the folder last written to, as files come in order */
	int parent;
	struct set keys; /* of output_write() */
	ARRAY(char *) originals; /* for each key, the last file that was written under it */
	bool failed;
};

static int by_name(const void *left, const void *right)
{
	const struct old_file *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static int open_child(int folder, const char *name, bool create)
{
	const int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	int fd;

	if (streq(name, ".."))
		return -EINVAL;
	fd = openat(folder, name, flags);
	if (fd < 0 && errno == ENOENT && create && !mkdirat(folder, name, 0777))
		fd = openat(folder, name, flags);
	return fd < 0 ? -errno : fd;
}

/* Opens the folder of @name as @output->parent, one part at a time. */
static int enter_parent(struct output *output, const char *name, bool create)
{
	AUTO_FREE char *parts = xstrndup(name, path_base_name(name) - name);
	char *state;
	int fd;

	if (output->parent >= 0 && streq(output->parent_name, parts))
		return 0;
	close_indirect(&output->parent);
	free(output->parent_name);
	output->parent_name = xstrdup(parts);

	fd = open_child(output->root, ".", false);
	for (char *part = strtok_r(parts, "/", &state); part && fd >= 0;
	     part = strtok_r(NULL, "/", &state)) {
		AUTO_CLOSE int above = fd;

		fd = open_child(above, part, create);
	}
	output->parent = fd;
	return MIN(fd, 0);
}

/* As lstat(), but it leaves the folder of @name open as @output->parent. */
static int look_up(struct output *output, const char *name, struct stat *status)
{
	int error = enter_parent(output, name, false);

	if (!error && fstatat(output->parent, path_base_name(name), status, AT_SYMLINK_NOFOLLOW))
		error = -errno;
	return error;
}

static struct draft_name draft_name(const char *kind, size_t number)
{
	struct draft_name name;

	snprintf(name.text, sizeof(name.text), DRAFTS "/%.3s%zu", kind, number);
	return name;
}

/* Moves a draft to @name. */
static int move_draft(struct output *output, struct draft_name draft, const char *name)
{
	int error = enter_parent(output, name, false);

	if (!error && renameat(output->root, draft.text, output->parent, path_base_name(name)))
		error = -errno;
	return error;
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

	/* A full disk can cut the last name short, and a run that was killed can list one twice. */
	while (names->size && names->data[names->size - 1])
		names->size--;
	for (size_t at = 0; at < names->size; at += strlen((char *)names->data + at) + 1)
		*append(output->old_files) = (struct old_file){ .name = (char *)names->data + at };
	array_merge(output->old_files, by_name, NULL);
	if (status.st_nlink == 1 && (size_t)status.st_size == names->size)
		return 0;

	/* Append only to a list that is whole and that no other folder shares. */
	close(output->list);
	error = write_list(output, names);
	output->list = openat(output->root, LIST, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
	return output->list < 0 ? -errno : error;
}

static void output_free(struct output *output)
{
	close_indirect(&output->parent);
	close_indirect(&output->list);
	close_indirect(&output->root);
	for_each_value(name, output->drafts)
		free(name);
	for_each_value(name, output->originals)
		free(name);
	set_free(&output->keys);
	buffer_free(&output->old_names);
	buffer_free(&output->new_names);
	free(output->drafts.items);
	free(output->originals.items);
	free(output->old_files.items);
	free(output->parent_name);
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

	*output = (struct output){ folder, open_folder(folder), .list = -1, .parent = -1 };
	if (output->root < 0 || flock(output->root, LOCK_EX)) {
		complain(output, "use", "", output->root < 0 ? output->root : -errno);
		output_free(output);
		return NULL;
	}
	remove_drafts(output);
	error = mkdirat(output->root, DRAFTS, 0777) ? -errno : read_list(output);
	if (!error)
		return output;
	complain(output, "use", LIST, error);
	output_discard(output);
	return NULL;
}

/* Replacing a file costs far more than reading it, and most .gcno files stay the same. */
static bool keep_old(struct output *output, const char *name, struct span contents)
{
	struct old_file wanted = { .name = name };
	struct old_file *old = array_find(output->old_files, &wanted, by_name);
	AUTO_FREE struct buffer found = {};
	AUTO_CLOSE int fd = -1;
	struct stat status;

	if (!old || look_up(output, name, &status) || !S_ISREG(status.st_mode) || !contents.size ||
	    (size_t)status.st_size != contents.size)
		return false;
	fd = openat(output->parent, path_base_name(name),
		    O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 || read_regular(fd, &found) || span_compare(buffer_span(&found), contents))
		return false;
	old->kept = true;
	return true;
}

static char **find_original(struct output *output, const char *key)
{
	size_t index = set_intern(&output->keys, span_of(key))->index;

	if (index == output->originals.count)
		*append(output->originals) = NULL;
	return &output->originals.items[index];
}

bool output_write(struct output *output, const char *name, const char *key, struct span contents)
{
	struct draft_name draft = draft_name("new", output->drafts.count);
	char **original = key ? find_original(output, key) : NULL;
	const char *written = name;
	int error = 0;

	if (output->failed)
		return false;
	buffer_add(&output->new_names, name, strlen(name) + 1);
	if (!keep_old(output, name, contents)) {
		written = draft.text;
		if (!original || !*original ||
		    linkat(output->root, *original, output->root, written, 0))
			error = create_file(output->root, written, contents.data, contents.size);
		if (error)
			return complain(output, "write", name, error);
		*append(output->drafts) = xstrdup(name);
	}
	/* The next link is to the newest file, because a file can have only so many links. */
	if (original) {
		free(*original);
		*original = xstrdup(written);
	}
	return true;
}

/* Removes each folder above @name that is empty. */
static void prune(struct output *output, const char *name)
{
	AUTO_FREE char *path = xstrdup(name);
	char *slash;

	while ((slash = strrchr(path, '/'))) {
		*slash = 0;
		if (!enter_parent(output, path, false) &&
		    unlinkat(output->parent, path_base_name(path), AT_REMOVEDIR) && errno != ENOENT)
			break;
	}
}

/* Moves a file of an earlier run among the drafts. What is no longer such a file stays. */
static int displace(struct output *output, struct old_file *old)
{
	struct draft_name draft = draft_name("old", old - output->old_files.items);
	struct stat status;
	int error = look_up(output, old->name, &status);

	if (error == -ENOENT || error == -ENOTDIR || error == -ELOOP || error == -EINVAL ||
	    error == -ENAMETOOLONG)
		return 0;
	if (error || S_ISDIR(status.st_mode))
		return error;
	if (is_protected(&status))
		return -EPROTECTED;
	if (renameat(output->parent, path_base_name(old->name), output->root, draft.text))
		return -errno;
	old->displaced = true;
	return 0;
}

/* The old files are out of the way, so one that is in the way is someone else's. */
static int place(struct output *output, const char *name)
{
	int error = enter_parent(output, name, true);
	struct stat status;

	if (!error && !look_up(output, name, &status))
		return -EEXIST;
	if (!error)
		error = write_all(output->list, name, strlen(name) + 1);
	return error ?: move_draft(output, draft_name("new", output->placed), name);
}

/* All old files leave before a new one comes, so that not even SIGKILL mixes two runs. */
static bool swap_files(struct output *output)
{
	int error;

	for_each(old, output->old_files) {
		error = old->kept ? 0 : displace(output, old);
		if (error)
			return complain(output, "replace", old->name, error);
	}
	for_each_value(name, output->drafts) {
		error = place(output, name);
		if (error)
			return complain(output, "write", name, error);
		output->placed++;
	}
	error = write_list(output, &output->new_names);
	return !error || complain(output, "write", LIST, error);
}

static void roll_back(struct output *output)
{
	char **drafts = output->drafts.items;

	for (size_t i = 0; i < output->placed; i++)
		if (!enter_parent(output, drafts[i], false))
			unlinkat(output->parent, path_base_name(drafts[i]), 0);
	for_each(old, output->old_files) {
		struct draft_name draft = draft_name("old", old - output->old_files.items);
		int error = old->displaced ? move_draft(output, draft, old->name) : 0;

		if (error)
			complain(output, "restore", old->name, error);
	}
	for (size_t i = 0; i <= output->placed && i < output->drafts.count; i++)
		prune(output, drafts[i]);
	if (ftruncate(output->list, (off_t)output->old_names.size))
		complain(output, "restore", LIST, -errno);
}

void output_discard(struct output *output)
{
	remove_drafts(output);
	output_free(output);
}

bool output_commit(struct output *output)
{
	sigset_t before = hold_signals();
	bool good = !output->failed && swap_files(output);

	if (!good)
		roll_back(output);
	for_each(old, output->old_files)
		if (good && !old->kept)
			prune(output, old->name);
	output_discard(output);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return good;
}
