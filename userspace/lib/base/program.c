// SPDX-License-Identifier: GPL-2.0
/*
 * Runs another program, such as git or dot, and collects its output. Both ends are files in
 * memory, so neither side can block the other.
 */
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "lib/base/files.h"

const char *program_run(const char *const *words, struct span input, struct buffer *output)
{
	AUTO_CLOSE int in = memfd_create("input", MFD_CLOEXEC);
	AUTO_CLOSE int out = memfd_create("output", MFD_CLOEXEC);
	posix_spawn_file_actions_t actions;
	int error, status;
	pid_t child;

	if (in < 0 || out < 0 || write_all(in, input.data, input.size) || lseek(in, 0, SEEK_SET))
		return strerror(errno);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
	error = posix_spawnp(&child, *words, &actions, NULL, (char **)words, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (error)
		return error == ENOENT ? "it is not in PATH" : strerror(error);
	if (waitpid(child, &status, 0) < 0 || lseek(out, 0, SEEK_SET))
		return strerror(errno);
	error = read_regular(out, output);
	if (error)
		return strerror(-error);
	return status ? "it ended with an error" : NULL;
}
