// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf build: runs a Kbuild command with instrumentation added. module/kbuild/profbuf.mk
 * does the work, and each option here sets one of its variables.
 */
#include "cli/cli.h"

enum {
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

static struct make_variable {
	const char *name;
	char *value; /* NULL if it is not set */
} variables[VARIABLES] = {
	[MAKEFILES] = { "MAKEFILES" },
	[COVERAGE] = { "PROFBUF_COVERAGE" },
	[CONDITIONS] = { "PROFBUF_CONDITIONS" },
	[PATHS] = { "PROFBUF_PATHS" },
	[TIMING] = { "PROFBUF_TIMING" },
	[SCOPES] = { "PROFBUF_SCOPES" },
	[PGO_GENERATE] = { "PROFBUF_PGO_GENERATE" },
	[PGO_USE] = { "PROFBUF_PGO_USE" },
	[PER_CPU] = { "PROFBUF_PER_CPU" },
	[INCLUDE] = { "PROFBUF_INCLUDE" },
	[EXCLUDE] = { "PROFBUF_EXCLUDE" },
	[MATCHES] = { "PROFBUF_MATCHES" },
};

static bool has_mode, only_print;

/* make splits its lists at blanks and expands dollars, and has no way to quote either. */
static void add_word(struct make_variable *variable, const char *word)
{
	AUTO_FREE char *before = variable->value;

	if (!*word || strpbrk(word, " \t\n$'"))
		usage_error("make cannot take '%s': it is empty, or holds a blank, a quote or a $",
			    word);
	variable->value = before ? xasprintf("%s %s", before, word) : xstrdup(word);
}

static void take_yes(const struct cli_option *option, char *value)
{
	((struct make_variable *)option->target)->value = "y";
}

static void take_mode(const struct cli_option *option, char *value)
{
	take_yes(option, value);
	has_mode = true;
}

static void take_glob(const struct cli_option *option, char *value)
{
	add_word(option->target, value);
}

static void take_profile(const struct cli_option *option, char *folder)
{
	AUTO_FREE char *counts = xasprintf("%s/gcda/", folder);
	AUTO_FREE char *absolute = realpath(folder, NULL);

	if (variables[PGO_USE].value)
		usage_error("--pgo-use takes one folder; give profbuf extract all the captures");
	if (access(counts, R_OK))
		die("%s: %s; give --pgo-use the folder that profbuf extract -o wrote", counts,
		    strerror(errno));
	add_word(option->target, must(absolute));
	has_mode = true;
}

static const struct cli_option options[] = {
	{ .help = "Modes:" },
	{ "--coverage", take_mode, &variables[COVERAGE], "count lines and branches" },
	{ "--conditions", take_mode, &variables[CONDITIONS],
	  "that, and each condition's outcomes (MC/DC); GCC 14 and later" },
	{ "--paths", take_mode, &variables[PATHS],
	  "that, and the prime paths taken; GCC 15 and later" },
	{ "--scopes", take_mode, &variables[SCOPES],
	  "time each PROFBUF_SCOPE() and PROFBUF_FUNCTION()" },
	{ "--timing", take_mode, &variables[TIMING], "that, and every function, with exact arcs" },
	{ "--pgo-generate", take_mode, &variables[PGO_GENERATE],
	  "record a profile for GCC to optimise by" },
	{ "--pgo-use DIR", take_profile, &variables[PGO_USE],
	  "optimise by the profile that profbuf extract wrote to DIR" },
	{ .help = "\nOptions:" },
	{ "--per-cpu", take_yes, &variables[PER_CPU],
	  "with --pgo-generate on x86-64, give each CPU its own counters, as --coverage does wherever it can" },
	{ "--include GLOB", take_glob, &variables[INCLUDE],
	  "instrument only source files that match; may be repeated", .repeats = true },
	{ "--exclude GLOB", take_glob, &variables[EXCLUDE],
	  "leave out source files that match; may be repeated", .repeats = true },
	{ "--print-flags", take_flag, &only_print,
	  "print arguments for make that do the same, quoted for a shell" },
	{},
};

static int print_flags(void)
{
	for (int i = 0; i < VARIABLES; i++) {
		const char *value = variables[i].value;

		if (value)
			printf(strpbrk(value, " *?[]\\\"`;&|<>(){}#~!") ? "%s%s='%s'" : "%s%s=%s",
			       i == MAKEFILES ? "" : " ", variables[i].name, value);
	}
	putchar('\n');
	return EXIT_DONE;
}

static void export_variables(void)
{
	struct make_variable *makefiles = &variables[MAKEFILES];
	const char *inherited = getenv(makefiles->name);

	if (inherited)
		makefiles->value = xasprintf("%s %s", inherited, makefiles->value);
	for (int i = 0; i < VARIABLES; i++)
		if (variables[i].value && setenv(variables[i].name, variables[i].value, 1))
			die("cannot set %s: %s", variables[i].name, strerror(errno));
}

/* In @matches, module/glob.mk has written a line for each glob that matched a source. */
static bool all_matched(const char *option, char *globs, const struct buffer *matches)
{
	bool all = true;

	while (globs) {
		const char *glob = strsep(&globs, " ");
		AUTO_FREE char *line = xasprintf("\n%s\n", glob);

		if (!memmem(matches->data, matches->size, line, strlen(line))) {
			message("no source file of this build matches %s '%s'", option, glob);
			all = false;
		}
	}
	return all;
}

static int run_with_globs(struct words command)
{
	char *path = xasprintf("%s/profbuf-XXXXXX", getenv("TMPDIR") ?: P_tmpdir);
	AUTO_CLOSE int fd = mkostemp(path, O_CLOEXEC);
	AUTO_FREE struct buffer matches = {};
	bool matched = true;
	int status;

	if (fd < 0)
		die("cannot make %s: %s", path, strerror(errno));
	variables[MATCHES].value = path;
	export_variables();
	status = child_run(command);

	/* A command such as "make clean" looks at no source. */
	if (!status && !read_file(path, &matches) && matches.size) {
		matched = all_matched("--include", variables[INCLUDE].value, &matches);
		matched &= all_matched("--exclude", variables[EXCLUDE].value, &matches);
	}
	unlink(path);
	return matched ? child_pass_on(status) : EXIT_FAILED;
}

static int run(struct words command)
{
	if (!has_mode)
		usage_error("say what to build in, such as --coverage");
	if (variables[PGO_USE].value && variables[PGO_GENERATE].value)
		usage_error("--pgo-generate and --pgo-use are two builds; give one");
	if (only_print == (command.count > 0))
		usage_error("give either a command after --, or --print-flags");

	add_word(&variables[MAKEFILES], data_file("module/kbuild/profbuf.mk"));
	if (only_print)
		return print_flags();
	if (variables[INCLUDE].value || variables[EXCLUDE].value)
		return run_with_globs(command);
	export_variables();
	execvp(command.items[0], (char **)command.items);
	die("cannot run %s: %s", command.items[0], strerror(errno));
}

const struct command build_command = {
	.name = "build",
	.summary = "run a Kbuild command with instrumentation added",
	.usage = "usage: profbuf build MODE... [OPTION...] -- COMMAND [ARG...]\n"
		 "       profbuf build MODE... [OPTION...] --print-flags\n"
		 "\n"
		 "Runs COMMAND so that every module it builds through Kbuild is instrumented.\n"
		 "Sources and makefiles stay as they are, and keep their own flags.\n",
	.options = options,
	.notes = "A glob matches a file's whole path, or its end from any folder on. One that\n"
		 "matches no file is an error.\n"
		 "\n"
		 "  profbuf build --coverage -- make -C /lib/modules/$(uname -r)/build M=$PWD\n",
	.runs_command = true,
	.run = run,
};
