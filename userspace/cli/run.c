// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/device.h"
#include "lib/base/alloc.h"
#include "lib/base/paths.h"

/* As a shell has them. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL 128

/* These go to the command, so that this process lives to close the interval. */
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

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "label", required_argument, NULL, 'l' }, {} };
	const char *label = NULL;
	struct profbuf_mark mark;
	sigset_t blocked, before;
	int fd, status;
	bool marked;

	while (next_option(argc, argv, "+l:", options) != -1)
		label = optarg;
	if (optind == argc)
		usage_error("a command is needed");
	mark = parse_label(label ? label : path_base_name(argv[optind]));

	fd = device_open(O_WRONLY);
	if (!device_mark(fd, &(struct profbuf_mark){}))
		return EXIT_FAILED;
	block_signals(&blocked, &before);
	status = await(spawn(argv + optind, &before), &blocked);
	marked = device_mark(fd, &mark);
	close(fd);

	if (WIFSIGNALED(status))
		return die_of(WTERMSIG(status));
	return status || marked ? WEXITSTATUS(status) : EXIT_FAILED;
}

const struct command run_command = {
	.name = "run",
	.summary = "run a command in an interval of its own",
	.help = "usage: profbuf run [--label LABEL] [--] COMMAND [ARG...]\n"
		"\n"
		"Marks, runs COMMAND, and marks again with LABEL, however COMMAND ends. The\n"
		"interval holds all that the target did meanwhile, on every CPU.\n"
		"\n"
		"  -l, --label LABEL  up to 255 bytes (default: COMMAND's file name)\n"
		"\n"
		"Signals are passed to COMMAND, and its status or fatal signal is passed back.\n"
		"The status is 127 if it is not found, 126 if it cannot run, and 1 if a mark fails.\n",
	.run = run,
};
