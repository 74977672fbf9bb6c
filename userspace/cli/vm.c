// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf vm: runs modules and a command in a QEMU guest. This checks the command line,
 * and leaves the rest to userspace/vm/run.sh.
 */
#include <ctype.h>

#include "cli/cli.h"

static struct words given; /* for each option, its full name and its value */
static uint64_t cpus, seconds;
static bool icount, kvm, shell, label_tests, only_busybox;

static void pass_on(const struct cli_option *option, char *value)
{
	*append(given) = option_name(option) + strlen("--");
	*append(given) = value ?: "yes";
}

static void forward(const struct cli_option *option, char *value)
{
	if (value && !*value)
		usage_error("%s needs a value", option_name(option));
	if (option->target)
		(value ? take_number : take_flag)(option, value);
	pass_on(option, value);
}

static void forward_guest(const struct cli_option *option, char *value)
{
	only_busybox = !strcmp(value, "busybox");
	if (!only_busybox && strcmp(value, "host") != 0)
		usage_error("--guest is host or busybox, and not '%s'", value);
	pass_on(option, value);
}

/* A bare name takes its value here, because the script's own variables could hide it. */
static void forward_variable(const struct cli_option *option, char *value)
{
	size_t length = 0;

	while (isalnum((unsigned char)value[length]) || value[length] == '_')
		length++;
	if (!length || isdigit((unsigned char)*value) || (value[length] && value[length] != '='))
		usage_error("--env takes NAME or NAME=VALUE, and not '%s'", value);
	if (value[length])
		pass_on(option, value);
	else if (getenv(value))
		pass_on(option, xasprintf("%s=%s", value, getenv(value)));
}

static const struct cli_option options[] = {
	{ "--kernel IMAGE", forward, NULL,
	  "an x86 or arm64 kernel, or one of Debian's: a release, or a version (6.12, default or newest) that may end in -arm64, -i386 or -rt. Without this, it is the one that the first .ko file was built for, or the distribution's." },
	{ "--module KO", forward, NULL,
	  "load a .ko file, or one of the kernel's modules by name. Parameters may follow, as in 'mydrv.ko debug=1'.",
	  .repeats = true },
	{ "--no-unload", forward, NULL, "leave the modules loaded for the last snapshot" },
	{ "--guest KIND", forward_guest, NULL,
	  "'host' for the host's files and programs, or 'busybox' for BusyBox alone. Without this, it is 'host' wherever that works." },
	{ "--file PATH", forward, NULL, "copy a file or folder into the command's working folder",
	  .repeats = true },
	{ "-o, --output DIR", forward, NULL,
	  "keep console.log, a last capture.pbuf, and what the command leaves in ./out" },
	{ "--report ARGS", pass_on, NULL,
	  "then run 'profbuf report ARGS' on the last capture, and fail if it does" },
	{ "--label-tests", forward, &label_tests,
	  "give a label to each test of pytest and each program of kselftest" },
	{ "--env NAME[=VALUE]", forward_variable, NULL,
	  "set a variable for the command, or pass on the host's", .repeats = true },
	{ "--disk SIZE|IMAGE", forward, NULL,
	  "add /dev/vda, then vdb and so on: an empty disk, or a copy of a raw image",
	  .repeats = true },
	{ "--shell", forward, &shell, "run a shell, or COMMAND, on this terminal" },
	{ "--cpus N", forward, &cpus, "the number of CPUs (2)", .max = 255 },
	{ "--memory SIZE", forward, NULL, "in MiB, or with a suffix as in 2G (512)" },
	{ "--append ARGS", forward, NULL,
	  "add to the kernel's command line; MODULE.PARAM=VALUE works", .repeats = true },
	{ "--timeout S", forward, &seconds,
	  "stop the guest after S seconds (120, or a day with --shell)", .max = 1000000 },
	{ "--allow-bugs", forward, NULL, "do not fail on a panic, a BUG or a WARNING" },
	{ "--icount", forward, &icount, "one CPU, whose clock counts instructions as nanoseconds" },
	{ "--kvm", forward, &kvm, "use KVM instead of emulation" },
	{ "--qemu-arg ARG", forward, NULL, "pass one more argument to QEMU", .repeats = true },
	{},
};

static int run(struct words command)
{
	struct words words = {};

	if (icount && (kvm || cpus > 1))
		usage_error("--icount needs one emulated CPU; leave out --kvm and --cpus");
	if (!command.count && !shell)
		usage_error("vm needs a command to run in the guest, or --shell");
	if (shell && !(isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)))
		usage_error("--shell needs a terminal; without one, give a command");
	if (label_tests && only_busybox)
		usage_error("--label-tests needs the host's files; leave out --guest busybox");

	*append(words) = data_file("userspace/vm/run.sh");
	*append(words) = must(realpath("/proc/self/exe", NULL));
	for_each_value(word, given)
		*append(words) = word;
	*append(words) = "--";
	for_each_value(word, command)
		*append(words) = word;
	*append(words) = NULL;
	execv(words.items[0], (char **)words.items);
	die("cannot run %s: %s", words.items[0], strerror(errno));
}

const struct command vm_command = {
	.name = "vm",
	.summary = "run modules and a command in a QEMU guest",
	.usage = "usage: profbuf vm [OPTION...] -- COMMAND [ARG...]\n"
		 "       profbuf vm [OPTION...] --shell\n"
		 "\n"
		 "Boots a guest with no network, loads profbuf.ko and each --module, and runs\n"
		 "COMMAND there as root, in the current folder. The guest sees the host's files,\n"
		 "but its changes to them stay in its memory. The command's output and exit\n"
		 "status become this program's.\n"
		 "A timeout, a panic, or a BUG or WARNING in the kernel's log gives status 1.\n",
	.options = options,
	.notes = "--module, --file, --env, --disk, --append and --qemu-arg can be repeated.\n",
	.runs_command = true,
	.run = run,
};
