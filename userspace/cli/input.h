/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the commands that read captures share.
 */
#ifndef PROFBUF_INPUT_H
#define PROFBUF_INPUT_H

#include "cli/cli.h"
#include "lib/base/paths.h"
#include "lib/elf/memory.h"
#include "lib/gcov/gcno.h"
#include "lib/model/selection.h"

/* Starts as all zeros. */
struct input {
	struct filter filter;
	struct remaps remaps;
	struct build_dirs build_dirs;
	bool strict;
	bool keeps_records; /* the command needs all of them in memory at once */
	bool may_be_output; /* the captures may be replaced, by one that holds all they did */
	struct elf_file elf; /* open if the filter points to it */
	struct elf_file *modules; /* the filter's */
	struct memory memory;
	struct capture capture;
	struct selection selection;
	struct findings findings;
};

enum input_option {
	OPTION_STRICT = 256,
	OPTION_IMAGE,
	OPTION_BUILD,
	OPTION_RECORDING,
	OPTION_LABEL,
	OPTION_QUIESCENT,
	OPTION_ELF,
	OPTION_MEMORY,
	OPTION_REMAP,
	OPTION_BUILD_DIR,
	OPTION_OWN, /* the first that a command may use */
};

/* clang-format off */
#define STRICT_OPTION { "strict", no_argument, NULL, OPTION_STRICT }
#define STRICT_HELP "  --strict           exit with status 3 after a warning\n"

#define ELF_OPTION { "elf", required_argument, NULL, OPTION_ELF }
#define ELF_HELP \
	"  --elf FILE         the firmware's ELF file, which chooses its build and names its\n" \
	"                     functions; or a stripped module's original .ko, once for each\n"

#define MEMORY_OPTION { "memory", required_argument, NULL, OPTION_MEMORY }
#define MEMORY_HELP \
	"  --memory FILE@ADDRESS\n" \
	"                     with --elf, read the counters from a raw dump of the memory that\n" \
	"                     starts at ADDRESS, such as 0x20000000; repeat it for each region\n"

#define TREE_OPTIONS \
	{ "build-dir", required_argument, NULL, OPTION_BUILD_DIR }, \
	{ "remap", required_argument, NULL, OPTION_REMAP }
#define TREE_HELP \
	"  --build-dir DIR    look for .gcno files in a tree that has moved to DIR; can be repeated\n" \
	"  --remap OLD=NEW    replace the leading folders OLD of object paths; can be repeated\n"

#define FILTER_OPTIONS \
	{ "image", required_argument, NULL, OPTION_IMAGE }, \
	{ "build", required_argument, NULL, OPTION_BUILD }, \
	{ "recording", required_argument, NULL, OPTION_RECORDING }, \
	{ "label", required_argument, NULL, OPTION_LABEL }, \
	{ "quiescent", no_argument, NULL, OPTION_QUIESCENT }
#define INPUT_REPEATABLE "image build recording label elf memory build-dir remap "
#define FILTER_HELP \
	"  --image NAME       only this image; this and the next three can be repeated\n" \
	"  --build ID         only the build whose id starts so, even if it is not the newest\n" \
	"  --recording ID     only the recording whose id starts so\n" \
	"  --label LABEL      only the intervals with this label, in place of the totals\n" \
	"  --quiescent        no instrumented function was in progress at a dump that does not say so\n"
/* clang-format on */

/* Exits if --elf named a module, or a debug file alone. */
void input_need_program(const struct input *input);

/* Handles one of the options above. */
void input_option(struct input *input, int option);

/*
 * Reads the dumps of memory, and the files named after the options. "-", or neither
 * a dump nor a file, means standard input.
 * Exits if one cannot be read, or if they hold no record at all.
 */
void input_read(struct input *input, int argc, char **argv);

/* Fills in the selection. Exits if a word of the filter matches nothing. */
void input_select(struct input *input);

/* Once the objects have been used: false, with a finding, if a tree option matched nothing. */
bool input_tree_matched(struct input *input);

/* Prints the findings, and exits with EXIT_FAILED. */
_Noreturn void input_give_up(struct input *input);

/* Prints the findings, frees everything, and returns the exit status that they call for. */
int input_finish(struct input *input);

#endif
