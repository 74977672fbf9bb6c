// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf build: module/kbuild/profbuf.mk does the work, and this sets its variables.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "lib/alloc.h"

enum variable {
	MAKEFILES,
	COVERAGE,
	PER_CPU,
	PLUGINS,
	INCLUDE,
	EXCLUDE,
	VARIABLES
};

static const char *const names[VARIABLES] = {
	[MAKEFILES] = "MAKEFILES",     [COVERAGE] = "PROFBUF_COVERAGE",
	[PER_CPU] = "PROFBUF_PER_CPU", [PLUGINS] = "PROFBUF_PLUGINS",
	[INCLUDE] = "PROFBUF_INCLUDE", [EXCLUDE] = "PROFBUF_EXCLUDE",
};

static char *values[VARIABLES];

/* make splits its lists at blanks and expands dollars, and has no way to quote either. */
static void add_word(enum variable variable, const char *word)
{
	char *before = values[variable];

	if (!*word || strpbrk(word, " \t\n$'"))
		usage_error("make cannot take '%s': it is empty, or holds a blank, a quote or a $",
			    word);
	values[variable] = xasprintf("%s%s%s", before ? before : "", before ? " " : "", word);
	free(before);
}

static void turn_on(enum variable variable)
{
	if (!values[variable])
		add_word(variable, "y");
}

static void add_path(enum variable variable, char *path)
{
	add_word(variable, path);
	free(path);
}

static int print_flags(void)
{
	const char *separator = "";

	for (int i = 0; i < VARIABLES; i++) {
		if (!values[i])
			continue;
		printf(strpbrk(values[i], " *?[]\\\"`;&|<>(){}#~!") ? "%s%s='%s'" : "%s%s=%s",
		       separator, names[i], values[i]);
		separator = " ";
	}
	putchar('\n');
	return EXIT_DONE;
}

static _Noreturn void run_build(char **command)
{
	const char *inherited = getenv(names[MAKEFILES]);

	if (inherited)
		values[MAKEFILES] = xasprintf("%s %s", inherited, values[MAKEFILES]);
	for (int i = 0; i < VARIABLES; i++) {
		if (values[i] && setenv(names[i], values[i], 1))
			die("cannot set %s: %s", names[i], strerror(errno));
	}
	execvp(command[0], command);
	die("cannot run %s: %s", command[0], strerror(errno));
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "coverage", no_argument, NULL, 'c' },
		{ "per-cpu", no_argument, NULL, 'P' },
		{ "include", required_argument, NULL, 'i' },
		{ "exclude", required_argument, NULL, 'x' },
		{ "print-flags", no_argument, NULL, 'p' },
		{},
	};
	bool print = false;
	int option;

	while ((option = next_option(argc, argv, "+", options)) != -1) {
		if (option == 'p')
			print = true;
		else if (option == 'c')
			turn_on(COVERAGE);
		else if (option == 'P')
			turn_on(PER_CPU);
		else
			add_word(option == 'i' ? INCLUDE : EXCLUDE, optarg);
	}
	if (!values[COVERAGE])
		usage_error("say what to build in: --coverage");
	if (print == (optind < argc))
		usage_error("give either a command after --, or --print-flags");

	add_path(MAKEFILES, data_file("module/kbuild/profbuf.mk"));
	if (values[PER_CPU])
		add_path(PLUGINS, plugin_folder());
	if (print)
		return print_flags();
	run_build(argv + optind);
}

const struct command build_command = {
	.name = "build",
	.summary = "run a Kbuild command with instrumentation added",
	.help = "usage: profbuf build --coverage [OPTION...] -- COMMAND [ARG...]\n"
		"       profbuf build --coverage [OPTION...] --print-flags\n"
		"\n"
		"Runs COMMAND so that every module it builds through Kbuild is instrumented.\n"
		"Sources and makefiles stay as they are, and keep their own flags.\n"
		"\n"
		"  --coverage      count lines and branches, with atomic counters\n"
		"  --per-cpu       give each CPU its own counters, which is faster; x86-64 only,\n"
		"                  and needs profbuf's GCC plugin\n"
		"  --include GLOB  instrument only source files that match; may be repeated\n"
		"  --exclude GLOB  leave out source files that match; may be repeated\n"
		"  --print-flags   print arguments for make that do the same, quoted for a shell\n"
		"\n"
		"A glob matches a file's whole path, or its end from any folder on.\n"
		"\n"
		"  profbuf build --coverage -- make -C /lib/modules/$(uname -r)/build M=$PWD\n",
	.run = run,
};
