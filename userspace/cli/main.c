// SPDX-License-Identifier: GPL-2.0
#include <jansson.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "lib/base/alloc.h"
#include "lib/base/spelling.h"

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
	      "Coverage and call graphs for Linux drivers and firmware.\n\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
}

static const struct command *find_command(const char *name)
{
	struct guess guess = { .typed = name + strspn(name, "-") };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(name, commands[i]->name))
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
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help")) {
		if (argc > 1)
			fputs(find_command(argv[1])->help, stdout);
		else
			print_help(stdout);
		return EXIT_DONE;
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "version")) {
		puts("profbuf " VERSION);
		return EXIT_DONE;
	}
	this_command = find_command(argv[0]);
	return this_command->run(argc, argv);
}

/* Jansson would otherwise leave out what it has no memory for. */
static void *json_allocate(size_t size)
{
	return must(malloc(size));
}

/* The write then fails, and its caller says why. Unlike SIG_IGN, no child inherits this. */
static void on_failed_write(int number)
{
	(void)number;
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
