// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the user's command as a child, so that profbuf can act after it.
 * Signals and the exit status pass through, as if the command had been run alone.
 */
#include <sys/prctl.h>
#include <sys/wait.h>

#include "cli/cli.h"

/* As a shell has them. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL 128

/* These go to the command, so that this process outlives it. */
static void block_signals(sigset_t *blocked, sigset_t *before)
{
	static const int signals[] = {
		SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
	};

	sigemptyset(blocked);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(blocked, signals[i]);
	sigprocmask(SIG_BLOCK, blocked, before);
}

static pid_t spawn(char **command, const sigset_t *mask)
{
	/* While SIGCHLD is ignored, a child leaves no status. */
	sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
	pid_t child = fork();
	int error;

	if (child < 0)
		die("cannot start %s: %s", *command, strerror(errno));
	if (child)
		return child;

	signal(SIGCHLD, inherited);
	sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(*command, command);
	error = errno;
	message("cannot run %s: %s", *command, strerror(error));
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* A terminal signals a whole process group, except that a hang-up goes to the session's leader. */
static bool reached_command(const siginfo_t *info)
{
	return info->si_code == SI_KERNEL && (info->si_signo != SIGHUP || getsid(0) != getpid());
}

static int await(pid_t child, const sigset_t *blocked)
{
	siginfo_t info;
	int status = 0;

	while (!waitpid(child, &status, WNOHANG)) {
		if (sigwaitinfo(blocked, &info) > 0 && info.si_signo != SIGCHLD &&
		    !reached_command(&info))
			kill(child, info.si_signo);
	}
	return status;
}

/* A shell leaves its loop at Ctrl-C only if the program really died of the signal. */
static int die_of(int number)
{
	sigset_t set;

	prctl(PR_SET_DUMPABLE, 0UL); /* or this core would replace the command's */
	signal(number, SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(number);
	return EXIT_SIGNAL + number;
}

int child_run(struct words command)
{
	sigset_t blocked, before;

	block_signals(&blocked, &before);
	return await(spawn((char **)command.items, &before), &blocked);
}

int child_pass_on(int status)
{
	return WIFSIGNALED(status) ? die_of(WTERMSIG(status)) : WEXITSTATUS(status);
}
