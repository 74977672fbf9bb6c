/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the commands share.
 */
#ifndef PROFBUF_CLI_H
#define PROFBUF_CLI_H

#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>
#include <termios.h>

#include "lib/base/message.h"

enum exit_status {
	EXIT_DONE = 0,
	EXIT_FAILED = 1,
	EXIT_USAGE = 2,
	EXIT_PARTIAL = 3,
};

/**
 * struct command - a subcommand, defined in the file of its name
 * @name: what the user types
 * @summary: its line in "profbuf --help"
 * @help: all of "profbuf NAME --help"
 * @repeatable: the long options that may be given several values, each followed by a space
 * @run: takes the arguments from the command's name on, and returns the exit status
 */
struct command {
	const char *name;
	const char *summary;
	const char *help;
	const char *repeatable;
	int (*run)(int argc, char **argv);
};

extern const struct command build_command;
extern const struct command check_command;
extern const struct command collect_command;
extern const struct command doctor_command;
extern const struct command export_command;
extern const struct command extract_command;
extern const struct command inspect_command;
extern const struct command keygen_command;
extern const struct command mark_command;
extern const struct command merge_command;
extern const struct command report_command;
extern const struct command reset_command;
extern const struct command run_command;
extern const struct command snapshot_command;
extern const struct command start_command;
extern const struct command status_command;
extern const struct command stop_command;
extern const struct command stream_command;
extern const struct command top_command;
extern const struct command vm_command;

/* The command that is running. */
extern const struct command *this_command;

/*
 * getopt_long() for the running command. It answers --help, and an unknown,
 * incomplete or wrongly repeated option, by itself and exits.
 */
int next_option(int argc, char **argv, const char *letters, const struct option *options);

/* For a command that takes neither options nor operands. */
void expect_no_arguments(int argc, char **argv);

/* Says what is wrong, points to the command's --help, and exits with EXIT_USAGE. */
_Noreturn void usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Exits with a message if any of standard output could not be written. */
void flush_output(void);

/* The value of a decimal @option from @least to @most; anything else is a usage error. */
uint64_t parse_number(const char *option, const char *text, uint64_t least, uint64_t most);

/* The milliseconds in a time such as "2s"; anything else is a usage error. */
unsigned int parse_time(const char *option, const char *text);

/* The speed that --baud names; anything else is a usage error. */
speed_t parse_baud(const char *text);

/*
 * The absolute path of a file that ships with the tool, given as in the source
 * tree. Exits if it is missing.
 */
char *data_file(const char *name);

#endif
