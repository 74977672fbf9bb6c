// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf vm: runs modules and a command in a QEMU guest. This checks the command line,
 * and leaves the rest to userspace/vm/run.sh.
 */
#include "cli/cli.h"

static struct words given; /* for each option, its full name and its value */
static uint64_t cpus, seconds;
static bool icount, kvm;

static void forward(const struct cli_option *option, char *value)
{
	if (value && !*value)
		usage_error("%s needs a value", option_name(option));
	if (option->target)
		(value ? take_number : take_flag)(option, value);
	*append(given) = option_name(option) + strlen("--");
	*append(given) = value ?: "yes";
}

static const struct cli_option options[] = {
	{ "--kernel IMAGE", forward, NULL,
	  "an x86 or arm64 kernel, or one of Debian's: a release, or a version (6.12, default or newest) that may end in -arm64, -i386 or -rt. Without this, it is the one that the first .ko file was built for, or the distribution's." },
	{ "--module KO", forward, NULL, "load a .ko file, or one of the kernel's modules by name",
	  .repeats = true },
	{ "--file PATH", forward, NULL, "copy a file or folder into the command's working folder",
	  .repeats = true },
	{ "-o, --output DIR", forward, NULL,
	  "keep console.log, a last capture.pbuf, and what the command leaves in ./out" },
	{ "--cpus N", forward, &cpus, "the number of CPUs (2)", .max = 255 },
	{ "--memory SIZE", forward, NULL, "in MiB, or with a suffix as in 2G (512)" },
	{ "--append ARGS", forward, NULL,
	  "add to the kernel's command line; MODULE.PARAM=VALUE works", .repeats = true },
	{ "--timeout S", forward, &seconds, "stop the guest after S seconds (120)",
	  .max = 1000000 },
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
	if (!command.count)
		usage_error("vm needs a command to run in the guest");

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
		 "\n"
		 "Boots a BusyBox guest with no network, loads profbuf.ko and each --module, and\n"
		 "runs COMMAND there as root. A path, such as ./test.sh, is copied in first. Its\n"
		 "output and exit status become this program's.\n"
		 "A timeout, a panic, or a BUG or WARNING in the kernel's log gives status 1.\n",
	.options = options,
	.notes = "--module, --file, --append and --qemu-arg can be repeated.\n",
	.runs_command = true,
	.run = run,
};
