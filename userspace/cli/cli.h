/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the commands share. A command is a table of options and a function that calls the
 * library, in the file of its name. main.c lists the commands.
 */
#ifndef PROFBUF_CLI_H
#define PROFBUF_CLI_H

#include "lib/base/files.h"

enum exit_status {
	EXIT_DONE = 0,
	EXIT_FAILED = 1,
	EXIT_USAGE = 2,
	EXIT_PARTIAL = 3,
	EXIT_UNDER_THRESHOLD = 4,
};

/**
 * struct cli_option - one option, which gives both its parsing and its part of --help
 * @usage: such as "-o, --output DIR" or "--json"; NULL in a row that has only @help or @more
 * @take: called each time that the option is given; @value is NULL if it takes none
 * @target: where @take puts the result
 * @help: is wrapped to fit; in a row with no @usage, it is a heading and is printed as it is
 * @max: for take_number(), which accepts 1 to this
 * @repeats: it may be given several different values
 * @more: another table, whose options stand in the place of this row
 *
 * A table ends with a row of zeros.
 */
struct cli_option {
	const char *usage;
	void (*take)(const struct cli_option *option, char *value);
	void *target;
	const char *help;
	uint64_t max;
	bool repeats;
	const struct cli_option *more;
};

/**
 * struct command - a subcommand
 * @name: what the user types
 * @summary: its line in "profbuf --help"
 * @usage: the start of "profbuf NAME --help"
 * @options: may be NULL
 * @notes: the end of that help; may be NULL
 * @max_operands: more are a usage error
 * @runs_command: the first operand ends the options, because the rest are another program's
 * @run: takes the operands, which end with a NULL, and returns the exit status
 */
struct command {
	const char *name;
	const char *summary;
	const char *usage;
	const struct cli_option *options;
	const char *notes;
	size_t max_operands;
	bool runs_command;
	int (*run)(struct words operands);
};

#define ANY_NUMBER SIZE_MAX
#define EXIT_STATUS_NOTE \
	"Exit status: 0 done, 1 failed, 2 wrong usage, 3 partial (the rest is named).\n"

/* options.c: parses the arguments from the command's name on, and runs it. */
int command_main(const struct command *command, int argc, char **argv);
void command_print_help(const struct command *command);

/* Says what is wrong, points to the command's --help, and exits with EXIT_USAGE. */
_Noreturn void usage_error(const char *format, ...) PRINTF(1);

/* Exits with a message if any of standard output could not be written. */
void flush_output(void);

/* Refuses to put a binary capture on the user's terminal. */
void refuse_terminal(const char *path);

/* Such as "--output". The caller frees it. */
char *option_name(const struct cli_option *option);

/* The usual ways to take an option, each with the type of its target. */
void take_flag(const struct cli_option *option, char *value); /* bool */
void take_text(const struct cli_option *option, char *value); /* const char * */
void take_word(const struct cli_option *option, char *value); /* struct words */
void take_number(const struct cli_option *option, char *value); /* uint64_t */
void take_time(const struct cli_option *option, char *value); /* unsigned int, in milliseconds */

/* stream.c */
void take_baud(const struct cli_option *option, char *value); /* speed_t */

/* mark.c: a label that is too long is a usage error. */
void check_label(const char *label);

/* data_files.c: the absolute path of a file that ships with the tool, given as in the source tree. */
char *data_file(const char *name);

/* child.c: returns the status that waitpid() gives. The signals that it passed on stay blocked. */
int child_run(struct words command);

/* Dies of the signal in such a @status, or returns its exit status. */
int child_pass_on(int status);

#endif
