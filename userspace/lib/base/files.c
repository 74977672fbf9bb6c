// SPDX-License-Identifier: GPL-2.0
/*
 * Reads and writes whole files. An output is replaced whole or not at all, and never
 * replaces one of the command's inputs.
 */
#include "lib/base/files.h"

#define MAX_READ (1L << 30)

static struct set inputs;

int read_regular(int fd, struct buffer *contents)
{
	struct stat status;

	if (fstat(fd, &status))
		return -errno;
	if (!S_ISREG(status.st_mode))
		return -EINVAL;
	if (status.st_size > MAX_READ)
		return -EFBIG;

	contents->size = 0;
	buffer_extend(contents, status.st_size);
	for (size_t done = 0; done < contents->size;) {
		ssize_t size = read(fd, contents->data + done, contents->size - done);

		if (size <= 0)
			return size ? -errno : -EIO;
		done += size;
	}
	return 0;
}

const char *read_file(const char *path, struct buffer *contents)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	int error = fd < 0 ? -errno : read_regular(fd, contents);

	if (error == -EINVAL)
		return "it is not a regular file";
	if (error == -EFBIG)
		return "it is larger than 1 GiB";
	return error ? strerror(-error) : NULL;
}

int write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(fd, (const char *)data + done, size - done);

		if (written >= 0)
			done += written;
		else if (errno != EINTR)
			return -errno;
	}
	return 0;
}

int create_file(int folder, const char *name, const void *data, size_t size)
{
	int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	int error;

	if (fd < 0)
		return -errno;
	error = write_all(fd, data, size);
	if (close(fd) && !error)
		error = -errno;
	if (error)
		unlinkat(folder, name, 0);
	return error;
}

bool file_is_repeated(struct set *seen, const struct stat *status)
{
	const uint64_t identity[] = { status->st_dev, status->st_ino };

	return S_ISREG(status->st_mode) && !set_add(seen, span_of_value(identity));
}

bool is_protected(const struct stat *status)
{
	const uint64_t identity[] = { status->st_dev, status->st_ino };

	return set_has(&inputs, span_of_value(identity));
}

void protect_path(const char *path)
{
	struct stat status;

	if (!stat(path, &status))
		file_is_repeated(&inputs, &status);
}

void protect_fd(int fd)
{
	struct stat status;

	if (!fstat(fd, &status))
		file_is_repeated(&inputs, &status);
}

const char *write_problem(int error)
{
	if (error == -EPROTECTED)
		return "it is an input of this command; choose another place for the output";
	return strerror(-error);
}

sigset_t hold_signals(void)
{
	sigset_t all, before;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	return before;
}

static int sync_file(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 || fsync(fd) ? -errno : 0;
}

/* Writes the new contents beside the file. The caller frees @draft, which may be NULL. */
static int write_draft(const struct replacement *file, char **draft)
{
	int folder_length = (int)(path_base_name(file->path) - file->path);
	struct stat status;
	uint64_t unique;
	int error;

	if (!lstat(file->path, &status) && (is_protected(&status) || S_ISDIR(status.st_mode)))
		return S_ISDIR(status.st_mode) ? -EISDIR : -EPROTECTED;
	if (getentropy(&unique, sizeof(unique)))
		return -errno;
	*draft = xasprintf("%.*s.profbuf-%016" PRIx64, folder_length, file->path, unique);
	error = create_file(AT_FDCWD, *draft, file->contents.data, file->contents.size);
	return !error && file->durable ? sync_file(*draft) : error;
}

int replace_files(const struct replacement *list, size_t count, const char **culprit)
{
	AUTO_FREE char **drafts = xcalloc(count, sizeof(*drafts));
	sigset_t before = hold_signals();
	int error = 0;

	for (size_t i = 0; i < count && !error; i++) {
		*culprit = list[i].path;
		error = write_draft(&list[i], &drafts[i]);
	}
	for (size_t i = 0; i < count && drafts[i]; i++) {
		if (!error && rename(drafts[i], list[i].path)) {
			*culprit = list[i].path;
			error = -errno;
		}
		if (error)
			unlink(drafts[i]);
		free(drafts[i]);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	return error;
}

static int write_to(const char *path, const struct buffer *contents)
{
	AUTO_FREE char *real = realpath(path, NULL);
	const struct replacement file = { real ?: (char *)path, *contents };
	AUTO_CLOSE int fd = -1;
	struct stat status;

	if (streq(path, "-"))
		return write_all(STDOUT_FILENO, contents->data, contents->size);
	if (stat(path, &status) || S_ISREG(status.st_mode))
		return replace_files(&file, 1, &path);
	fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
	return fd < 0 ? -errno : write_all(fd, contents->data, contents->size);
}

void save_output(const char *path, const struct buffer *contents)
{
	int error = write_to(path, contents);

	if (error)
		die("cannot write %s: %s", streq(path, "-") ? "to standard output" : path,
		    write_problem(error));
}

int folder_error(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return errno;
	return S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
}

int open_folder(const char *folder)
{
	AUTO_FREE char *path = xstrdup(folder);
	int error = 0, fd;

	for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = 0;
		mkdir(path, 0777); /* a failure that matters shows below */
		*slash = '/';
	}
	if (mkdir(folder, 0777) && errno != EEXIST)
		error = -errno;
	fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return fd < 0 ? error ?: -errno : fd;
}

char *find_ending(const char *folder, const char *path,
		  bool (*fits)(const char *candidate, void *context), void *context)
{
	for (const char *ending = path; ending; ending = strchr(ending, '/')) {
		AUTO_FREE char *candidate = NULL;
		struct stat status;

		ending += strspn(ending, "/");
		candidate = xasprintf("%s/%s", folder, ending);
		if (!stat(candidate, &status) && S_ISREG(status.st_mode) &&
		    (!fits || fits(candidate, context)))
			return path_tidy(candidate);
	}
	return NULL;
}

char *find_above(const char *path, const char *name)
{
	char *folder = xstrdup(path);

	for (char *slash; (slash = strrchr(folder, '/')) && slash > folder;) {
		AUTO_FREE char *entry = NULL;

		*slash = 0;
		entry = xasprintf("%s/%s", folder, name);
		if (!access(entry, F_OK))
			return folder;
	}
	free(folder);
	return NULL;
}
