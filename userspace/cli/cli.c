// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "lib/base/alloc.h"
#include "lib/base/spelling.h"
#include "lib/send/destination.h"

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

static _Noreturn void refuse_long_option(const char *word, const struct option *options)
{
	struct guess guess = { .typed = must(strndup(word + 2, strcspn(word + 2, "="))) };

	for (; options->name; options++) {
		if (!strcmp(options->name, guess.typed))
			usage_error("--%s takes no value", options->name);
		guess_consider(&guess, options->name);
	}
	guess_consider(&guess, "help");
	if (guess.best)
		usage_error("%s has no option %s; did you mean --%s?", this_command->name, word,
			    guess.best);
	usage_error("%s has no option %s", this_command->name, word);
}

static bool is_repeatable(const char *name)
{
	size_t length = strlen(name);

	for (const char *at = this_command->repeatable; at && *at; at = strchr(at, ' ') + 1)
		if (!strncmp(at, name, length) && at[length] == ' ')
			return true;
	return false;
}

/* A second value would silently take the place of the first. */
static void refuse_second_value(int letter, const struct option *option)
{
	static struct given {
		int letter;
		const char *value;
	} * given;
	static size_t count;

	while (option->name && option->val != letter)
		option++;
	if (!option->name || !option->has_arg || is_repeatable(option->name))
		return;
	for (size_t i = 0; i < count; i++)
		if (given[i].letter == letter && strcmp(given[i].value, optarg) != 0)
			usage_error("--%s takes one value, and was given '%s' and '%s'",
				    option->name, given[i].value, optarg);
	*append(given, count) = (struct given){ letter, optarg };
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	bool in_order = letters[0] == '+';
	char *spec = xasprintf("%s:%s", in_order ? "+" : "", letters + in_order);
	int option = getopt_long(argc, argv, spec, options, NULL);
	const char *word = argv[optind - 1];

	free(spec);
	/* After a short option that lacks its value, musl leaves optind past the last word. */
	if (option == ':' && !word)
		usage_error("-%c needs a value", optopt);
	if (option == ':')
		usage_error("%s needs a value", word);
	if (option != '?') {
		refuse_second_value(option, options);
		return option;
	}

	if (optopt == 'h' || !strcmp(word, "--help")) {
		fputs(this_command->help, stdout);
		flush_output();
		exit(EXIT_DONE);
	}
	if (optopt && strncmp(word, "--", 2) != 0)
		usage_error("%s has no option -%c", this_command->name, optopt);
	refuse_long_option(word, options);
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
