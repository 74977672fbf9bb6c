// SPDX-License-Identifier: GPL-2.0
/*
 * The tool's entry point: the list of commands, and the choice of one by its name.
 * The tool for a target has only those commands that are of use there.
 */
#include <jansson.h>
#include <locale.h>

#include "cli/cli.h"

extern const struct command annotate_command, build_command, check_command, collect_command,
	doctor_command, export_command, extract_command, inspect_command, keygen_command,
	mark_command, merge_command, report_command, reset_command, run_command, snapshot_command,
	start_command, status_command, stop_command, stream_command, top_command, vm_command;

/* clang-format off */
static const struct command *const commands[] = {
	&status_command,
	&start_command,
	&stop_command,
	&reset_command,
	&mark_command,
	&run_command,
	&snapshot_command,
	&stream_command,
#ifndef WITHOUT_TOP
	&top_command,
#endif
#ifndef TARGET_ONLY
	&build_command,
	&extract_command,
	&report_command,
	&annotate_command,
	&export_command,
	&inspect_command,
	&check_command,
	&merge_command,
	&collect_command,
	&keygen_command,
	&vm_command,
#endif
	&doctor_command,
};
/* clang-format on */

/* It fits a terminal of 24 lines, with the prompt after it. */
static void print_help(FILE *out)
{
	fputs("usage: profbuf COMMAND [ARG...]     ('profbuf COMMAND --help' describes one)\n"
	      "Coverage and profiles for Linux drivers and firmware.\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
}

static const struct command *find_command(const char *name)
{
	struct guess guess = { .typed = name + strspn(name, "-") };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (streq(name, commands[i]->name))
			return commands[i];
		guess_consider(&guess, commands[i]->name);
	}
	guess_consider(&guess, "version");
	if (guess.best)
		message("there is no command '%s'; did you mean '%s'?", name, guess.best);
	else
		message("there is no command '%s'; 'profbuf --help' lists them", name);
	exit(EXIT_USAGE);
}

static int dispatch(int argc, char **argv)
{
	if (!argc) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (streq(argv[0], "--help") || streq(argv[0], "-h") || streq(argv[0], "help")) {
		if (argc > 1)
			command_print_help(find_command(argv[1]));
		else
			print_help(stdout);
		return EXIT_DONE;
	}
	if (streq(argv[0], "--version") || streq(argv[0], "version")) {
		puts("profbuf " VERSION);
		return EXIT_DONE;
	}
	return command_main(find_command(argv[0]), argc, argv);
}

/* Jansson would otherwise leave out what it has no memory for. */
static void *json_allocate(size_t size)
{
	return must(malloc(size));
}

/* The write then fails, and its caller says why. Unlike SIG_IGN, no child inherits this. */
static void on_failed_write(int number)
{
}

int main(int argc, char **argv)
{
	int status;

	setlocale(LC_CTYPE, "");
	setvbuf(stderr, NULL, _IOLBF, 0);
	json_set_alloc_funcs(json_allocate, free);
	signal(SIGPIPE, on_failed_write);
	signal(SIGXFSZ, on_failed_write);
	status = dispatch(argc - 1, argv + 1);
	flush_output();
	return status;
}
