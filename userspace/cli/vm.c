// SPDX-License-Identifier: GPL-2.0
/*
 * Checks the command line, and leaves the rest to the guest runner.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "lib/base/alloc.h"

#define MAX_CPUS 255
#define MAX_SECONDS 1000000

static const struct option options[] = {
	{ "kernel", required_argument, NULL, 'k' },
	{ "module", required_argument, NULL, 'm' },
	{ "file", required_argument, NULL, 'f' },
	{ "output", required_argument, NULL, 'o' },
	{ "cpus", required_argument, NULL, 'c' },
	{ "memory", required_argument, NULL, 'M' },
	{ "append", required_argument, NULL, 'a' },
	{ "timeout", required_argument, NULL, 't' },
	{ "qemu-arg", required_argument, NULL, 'q' },
	{ "allow-bugs", no_argument, NULL, 'b' },
	{ "icount", no_argument, NULL, 'i' },
	{ "kvm", no_argument, NULL, 'K' },
	{},
};

struct words {
	const char **list;
	size_t count;
};

static void add_word(struct words *words, const char *word)
{
	*append(words->list, words->count) = word;
}

/* The runner takes every option as two words: its full name and its value. */
static void add_option(struct words *words, int letter)
{
	const struct option *option = options;

	while (option->val != letter)
		option++;
	if (option->has_arg && !*optarg)
		usage_error("--%s needs a value", option->name);
	add_word(words, option->name);
	add_word(words, option->has_arg ? optarg : "yes");
}

static void add_options(struct words *words, int argc, char **argv)
{
	bool icount = false, kvm = false;
	uint64_t cpus = 1;
	int letter;

	while ((letter = next_option(argc, argv, "+o:", options)) != -1) {
		if (letter == 'c')
			cpus = parse_number("--cpus", optarg, 1, MAX_CPUS);
		else if (letter == 't')
			parse_number("--timeout", optarg, 1, MAX_SECONDS);
		icount |= letter == 'i';
		kvm |= letter == 'K';
		add_option(words, letter);
	}
	if (icount && (kvm || cpus > 1))
		usage_error("--icount needs one emulated CPU; leave out --kvm and --cpus");
}

static int run(int argc, char **argv)
{
	struct words words = {};

	add_word(&words, data_file("userspace/vm/run.sh"));
	add_word(&words, must(realpath("/proc/self/exe", NULL)));
	add_options(&words, argc, argv);
	if (optind == argc)
		usage_error("vm needs a command to run in the guest");
	add_word(&words, "--");
	for (int i = optind; i <= argc; i++)
		add_word(&words, argv[i]);

	execv(words.list[0], (char **)words.list);
	die("cannot run %s: %s", words.list[0], strerror(errno));
}

const struct command vm_command = {
	.name = "vm",
	.summary = "run modules and a command in a QEMU guest",
	.help = "usage: profbuf vm [OPTION...] -- COMMAND [ARG...]\n\n"
		"Boots a BusyBox guest with no network, loads profbuf.ko and each --module, and\n"
		"runs COMMAND there as root. A path, such as ./test.sh, is copied in first. Its\n"
		"output and exit status become this program's.\n"
		"A timeout, a panic, or a BUG or WARNING in the kernel's log gives status 1.\n\n"
		"  --kernel IMAGE    an x86 or arm64 kernel, or one of Debian's: a release, or\n"
		"                    a version (6.12, default or newest) that may end in\n"
		"                    -arm64, -i386 or -rt. Without this, it is the one that\n"
		"                    the first .ko file was built for, or the distribution's.\n"
		"  --module KO       load a .ko file, or one of the kernel's modules by name\n"
		"  --file PATH       copy a file or folder into the command's working folder\n"
		"  -o, --output DIR  keep console.log, a last capture.pbuf, and what the\n"
		"                    command leaves in ./out\n"
		"  --cpus N          the number of CPUs (2)\n"
		"  --memory SIZE     in MiB, or with a suffix as in 2G (512)\n"
		"  --append ARGS     add to the kernel's command line; MODULE.PARAM=VALUE works\n"
		"  --timeout S       stop the guest after S seconds (120)\n"
		"  --allow-bugs      do not fail on a panic, a BUG or a WARNING\n"
		"  --icount          one CPU, whose clock counts instructions as nanoseconds\n"
		"  --kvm             use KVM instead of emulation\n"
		"  --qemu-arg ARG    pass one more argument to QEMU\n\n"
		"--module, --file, --append and --qemu-arg can be repeated.\n",
	.repeatable = "module file append qemu-arg ",
	.run = run,
};
