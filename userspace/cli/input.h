/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the commands that read captures share: their options, and the steps from the files
 * that were named to a selection. A command runs once, so none of this is ever freed.
 */
#ifndef PROFBUF_CLI_INPUT_H
#define PROFBUF_CLI_INPUT_H

#include "cli/cli.h"
#include "lib/write/write.h"

struct input {
	struct filter filter;
	struct build_tree tree;
	struct source_choice sources;
	struct ram_dumps memory;
	bool strict;
	bool merging; /* all records are needed in memory, and the output may replace a capture */
	struct capture capture;
	struct selection selection;
};

extern struct input input;

/* --build-dir and --remap; --memory and --strict; those two with the filter's; and --elf too. */
extern const struct cli_option tree_options[], memory_options[], filter_options[], input_options[];

/* --task and --context. */
extern const struct cli_option actor_options[];

/* Which source files count, and where they are. */
extern const struct cli_option source_options[];

/* For a command whose --elf has a help of its own. */
void take_elf(const struct cli_option *option, char *value);

/* Exits if --elf named a module, or a debug file alone. */
void input_need_program(void);

/*
 * Reads the dumps of memory and the files. "-", or neither a dump nor a file, means standard
 * input. Exits if one cannot be read, or if they hold no record at all.
 */
void input_read(struct words paths);

/* The same, and fills in the selection. Exits if a word of the filter matches nothing. */
void input_select(struct words paths);

/* The same, and builds the profile. With saved results, standard input is read only for "-". */
void input_profile(struct profile *profile, struct words paths, bool coverage);

/* Prints the diagnostics, and returns the exit status that they call for. */
int input_finish(void);

/* Prints them, and exits with EXIT_FAILED, unless all is @good. */
void input_require(bool good);

/* verdict.c */

extern const struct cli_option verdict_options[];

/* Checks those options, before any input is read. Returns whether any was given. */
bool verdict_prepare(struct words captures);

/* Answers them. Exits if one matches nothing. */
struct verdict_report verdict_reach(const struct profile *profile);

/* Names each threshold that was missed, and returns the exit status in place of @status. */
int verdict_status(const struct verdict_report *verdict, int status);

#endif
