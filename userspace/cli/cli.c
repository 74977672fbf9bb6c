// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "lib/alloc.h"
#include "lib/destination.h"

/* In milliseconds */
#define MIN_TIME 10
#define MAX_TIME (24 * 3600e3)

const struct command *this_command;

void usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vmessage(format, args);
	va_end(args);
	message("see 'profbuf %s --help'", this_command->name);
	exit(EXIT_USAGE);
}

void flush_output(void)
{
	if (fflush(stdout) || ferror(stdout))
		die("cannot write to standard output: %s", strerror(errno));
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	bool in_order = letters[0] == '+';
	char *spec = xasprintf("%s:%s", in_order ? "+" : "", letters + in_order);
	int option = getopt_long(argc, argv, spec, options, NULL);
	const char *word = argv[optind - 1];

	free(spec);
	if (option == ':')
		usage_error("%s needs a value", word);
	if (option != '?')
		return option;

	if (optopt == 'h' || !strcmp(word, "--help")) {
		fputs(this_command->help, stdout);
		flush_output();
		exit(EXIT_DONE);
	}
	if (optopt && strncmp(word, "--", 2) != 0)
		usage_error("%s has no option -%c", this_command->name, optopt);
	usage_error("%s has no option %s", this_command->name, word);
}

void expect_no_arguments(int argc, char **argv)
{
	static const struct option none[] = { {} };

	next_option(argc, argv, "", none);
	if (optind < argc)
		usage_error("%s takes no arguments", this_command->name);
}

uint64_t parse_number(const char *option, const char *text, uint64_t least, uint64_t most)
{
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || value < least || value > most)
		usage_error("%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
			    least, most, text);
	return value;
}

unsigned int parse_time(const char *option, const char *text)
{
	static const struct {
		const char *suffix;
		double milliseconds;
	} units[] = { { "ms", 1 }, { "", 1e3 }, { "s", 1e3 }, { "m", 60e3 }, { "h", 3600e3 } };
	char *end;
	double number = strtod(text, &end);

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		double time = number * units[i].milliseconds;

		if (!strcmp(end, units[i].suffix) && time >= MIN_TIME && time <= MAX_TIME)
			return (unsigned int)time;
	}
	usage_error("%s takes a time from 10ms to 24h, such as 500ms, 2s or 1m, not '%s'", option,
		    text);
}

speed_t parse_baud(const char *text)
{
	speed_t speed = serial_speed(parse_number("--baud", text, 1, UINT32_MAX));

	if (speed == B0)
		usage_error("--baud takes a standard rate, such as 9600 or 115200, not %s", text);
	return speed;
}

static char *from_program(const char *folder, const char *name)
{
	char *program = realpath("/proc/self/exe", NULL);
	char *path;

	if (!program)
		die("cannot find this program's own file in /proc: %s", strerror(errno));
	path = xasprintf("%s/%s/%s", dirname(program), folder, name);
	free(program);
	return path;
}

char *plugin_folder(void)
{
	return from_program(LIB_DIR_FROM_PROGRAM, "plugins");
}

char *data_file(const char *name)
{
	char *wanted = from_program(DATA_DIR_FROM_PROGRAM, name);
	char *path = realpath(wanted, NULL);

	if (!path)
		die("%s: %s; run profbuf from where it was built or installed", wanted,
		    strerror(errno));
	free(wanted);
	return path;
}
