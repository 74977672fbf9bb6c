// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf build: module/kbuild/profbuf.mk does the work, and this sets its variables.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/child.h"
#include "cli/cli.h"
#include "lib/base/alloc.h"
#include "lib/base/files.h"

enum variable {
	MAKEFILES,
	COVERAGE,
	CONDITIONS,
	PATHS,
	TIMING,
	SCOPES,
	PGO_GENERATE,
	PGO_USE,
	PER_CPU,
	INCLUDE,
	EXCLUDE,
	MATCHES,
	VARIABLES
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

static void add_path(enum variable variable, char *path)
{
	add_word(variable, path);
	free(path);
}

static void take_profile(enum variable variable, const char *folder)
{
	char *counts = xasprintf("%s/gcda/", folder);

	if (values[variable])
		usage_error("--pgo-use takes one folder; give profbuf extract all the captures");
	if (access(counts, R_OK))
		die("%s: %s; give --pgo-use the folder that profbuf extract -o wrote", counts,
		    strerror(errno));
	free(counts);
	add_path(variable, must(realpath(folder, NULL)));
}

/* What getopt gives for a variable's option, clear of the characters that it uses itself. */
#define OPTION_OF(variable) (0x100 + (variable))

/* An option sets its variable to "y", unless it has a function to take an argument. */
static const struct setting {
	const char *name;
	const char *option;
	void (*take)(enum variable variable, const char *argument);
	bool mode; /* is something to build in, of which there must be one */
} settings[VARIABLES] = {
	[MAKEFILES] = { .name = "MAKEFILES" },
	[COVERAGE] = { "PROFBUF_COVERAGE", "coverage", .mode = true },
	[CONDITIONS] = { "PROFBUF_CONDITIONS", "conditions", .mode = true },
	[PATHS] = { "PROFBUF_PATHS", "paths", .mode = true },
	[TIMING] = { "PROFBUF_TIMING", "timing", .mode = true },
	[SCOPES] = { "PROFBUF_SCOPES", "scopes", .mode = true },
	[PGO_GENERATE] = { "PROFBUF_PGO_GENERATE", "pgo-generate", .mode = true },
	[PGO_USE] = { "PROFBUF_PGO_USE", "pgo-use", .take = take_profile, .mode = true },
	[PER_CPU] = { .name = "PROFBUF_PER_CPU", .option = "per-cpu" },
	[INCLUDE] = { "PROFBUF_INCLUDE", "include", .take = add_word },
	[EXCLUDE] = { "PROFBUF_EXCLUDE", "exclude", .take = add_word },
	[MATCHES] = { .name = "PROFBUF_MATCHES" },
};

static int print_flags(void)
{
	const char *separator = "";

	for (int i = 0; i < VARIABLES; i++) {
		if (!values[i])
			continue;
		printf(strpbrk(values[i], " *?[]\\\"`;&|<>(){}#~!") ? "%s%s='%s'" : "%s%s=%s",
		       separator, settings[i].name, values[i]);
		separator = " ";
	}
	putchar('\n');
	return EXIT_DONE;
}

static void export_variables(void)
{
	const char *inherited = getenv(settings[MAKEFILES].name);

	if (inherited)
		values[MAKEFILES] = xasprintf("%s %s", inherited, values[MAKEFILES]);
	for (int i = 0; i < VARIABLES; i++) {
		if (values[i] && setenv(settings[i].name, values[i], 1))
			die("cannot set %s: %s", settings[i].name, strerror(errno));
	}
}

/* @matches is what module/glob.mk has noted. */
static bool all_matched(enum variable variable, const struct buffer *matches)
{
	char *list = values[variable], *glob;
	bool all = true;

	while ((glob = strsep(&list, " "))) {
		char *line = xasprintf("\n%s\n", glob);

		if (!memmem(matches->data, matches->size, line, strlen(line))) {
			message("no source file of this build matches --%s '%s'",
				settings[variable].option, glob);
			all = false;
		}
		free(line);
	}
	return all;
}

static int run_with_globs(char **command)
{
	char *path = xasprintf("%s/profbuf-XXXXXX", getenv("TMPDIR") ?: P_tmpdir);
	struct buffer matches = {};
	bool matched = true;
	int fd = mkstemp(path), status;

	if (fd < 0)
		die("cannot make %s: %s", path, strerror(errno));
	close(fd);
	values[MATCHES] = path;
	export_variables();
	status = child_run(command);

	/* A command such as "make clean" looks at no source. */
	if (!status && !read_file(path, &matches) && matches.size) {
		matched = all_matched(INCLUDE, &matches);
		matched &= all_matched(EXCLUDE, &matches);
	}
	unlink(path);
	buffer_free(&matches);
	return matched ? child_pass_on(status) : EXIT_FAILED;
}

static void list_options(struct option *option)
{
	for (int i = 0; i < VARIABLES; i++) {
		int argument = settings[i].take ? required_argument : no_argument;

		if (settings[i].option)
			*option++ =
				(struct option){ settings[i].option, argument, NULL, OPTION_OF(i) };
	}
}

static int run(int argc, char **argv)
{
	struct option options[VARIABLES + 2] = { { "print-flags", no_argument, NULL, 'p' } };
	bool print = false, mode = false;
	int option;

	list_options(options + 1);
	while ((option = next_option(argc, argv, "+", options)) != -1) {
		enum variable variable = option - OPTION_OF(0);

		if (option == 'p') {
			print = true;
			continue;
		}
		if (settings[variable].take)
			settings[variable].take(variable, optarg);
		else if (!values[variable])
			add_word(variable, "y");
		mode |= settings[variable].mode;
	}
	if (!mode)
		usage_error("say what to build in, such as --coverage");
	if (values[PGO_USE] && values[PGO_GENERATE])
		usage_error("--pgo-generate and --pgo-use are two builds; give one");
	if (print == (optind < argc))
		usage_error("give either a command after --, or --print-flags");

	add_path(MAKEFILES, data_file("module/kbuild/profbuf.mk"));
	if (print)
		return print_flags();
	if (values[INCLUDE] || values[EXCLUDE])
		return run_with_globs(argv + optind);
	export_variables();
	execvp(argv[optind], argv + optind);
	die("cannot run %s: %s", argv[optind], strerror(errno));
}

const struct command build_command = {
	.name = "build",
	.summary = "run a Kbuild command with instrumentation added",
	.help = "usage: profbuf build MODE... [OPTION...] -- COMMAND [ARG...]\n"
		"       profbuf build MODE... [OPTION...] --print-flags\n"
		"\n"
		"Runs COMMAND so that every module it builds through Kbuild is instrumented.\n"
		"Sources and makefiles stay as they are, and keep their own flags.\n"
		"\n"
		"Modes:\n"
		"  --coverage      count lines and branches\n"
		"  --conditions    that, and each condition's outcomes (MC/DC); GCC 14 and later\n"
		"  --paths         that, and the prime paths taken; GCC 15 and later\n"
		"  --scopes        time each PROFBUF_SCOPE() and PROFBUF_FUNCTION()\n"
		"  --timing        that, and every function, with exact arcs\n"
		"  --pgo-generate  record a profile for GCC to optimise by\n"
		"  --pgo-use DIR   optimise by the profile that profbuf extract wrote to DIR\n"
		"\n"
		"Options:\n"
		"  --per-cpu       with --pgo-generate on x86-64, give each CPU its own counters,\n"
		"                  as --coverage does wherever it can\n"
		"  --include GLOB  instrument only source files that match; may be repeated\n"
		"  --exclude GLOB  leave out source files that match; may be repeated\n"
		"  --print-flags   print arguments for make that do the same, quoted for a shell\n"
		"\n"
		"A glob matches a file's whole path, or its end from any folder on. One that\n"
		"matches no file is an error.\n"
		"\n"
		"  profbuf build --coverage -- make -C /lib/modules/$(uname -r)/build M=$PWD\n",
	.repeatable = "include exclude ",
	.run = run,
};
