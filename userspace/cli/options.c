// SPDX-License-Identifier: GPL-2.0
/*
 * Parses a command's options by its table, and prints its --help from the same table.
 * A mistake gets a message that names it and, if possible, what was meant.
 */
#include <getopt.h>

#include "cli/cli.h"

/* The columns at which the text of an option starts and is wrapped. */
#define HELP_INDENT 21
#define HELP_WIDTH 88

/* What getopt_long() gives for a row, clear of the characters that it uses itself. */
#define FIRST_ROW 0x100

/* In milliseconds */
#define MIN_TIME 10
#define MAX_TIME (24 * 3600e3)

struct option_row {
	const struct cli_option *option;
	const char *value; /* that it was last given */
};

NAMED_ARRAY(rows, struct option_row);

static const struct command *running;

void usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vmessage(format, args);
	va_end(args);
	message("see 'profbuf %s --help'", running->name);
	exit(EXIT_USAGE);
}

void flush_output(void)
{
	if (fflush(stdout) || ferror(stdout))
		die("cannot write to standard output: %s", strerror(errno));
}

void refuse_terminal(const char *path)
{
	if (streq(path, "-") && isatty(STDOUT_FILENO))
		usage_error("a binary capture is not for a terminal; name a file, or give --text");
}

char *option_name(const struct cli_option *option)
{
	const char *name = strstr(option->usage, "--");

	return xstrndup(name, strcspn(name, " "));
}

static bool takes_value(const struct cli_option *option)
{
	return strchr(strstr(option->usage, "--"), ' ');
}

/* 0 if the option has no short form. */
static char letter_of(const struct cli_option *option)
{
	return option->usage[1] == '-' ? 0 : option->usage[1];
}

/* NOLINTNEXTLINE(misc-no-recursion): only as deep as the tables are nested */
static void list_rows(struct rows *rows, const struct cli_option *option)
{
	for (; option && (option->help || option->more); option++) {
		if (option->more)
			list_rows(rows, option->more);
		else
			*append(*rows) = (struct option_row){ option };
	}
}

static void print_option(const struct cli_option *option)
{
	int column = printf("  %s", option->usage);

	for (const char *word = option->help; *word; word += strspn(word, " ")) {
		int length = (int)strcspn(word, " ");

		if (word == option->help ? column >= HELP_INDENT - 1 :
					   column + length >= HELP_WIDTH)
			column = printf("\n") - 1;
		column += printf("%*s%.*s", MAX(HELP_INDENT - column, 1), "", length, word);
		word += length;
	}
	putchar('\n');
}

void command_print_help(const struct command *command)
{
	AUTO_FREE struct rows rows = {};

	list_rows(&rows, command->options);
	printf("%s%s", command->usage, rows.count ? "\n" : "");
	for_each(row, rows) {
		if (row->option->usage)
			print_option(row->option);
		else
			puts(row->option->help);
	}
	if (command->notes)
		printf("\n%s", command->notes);
	flush_output();
}

static _Noreturn void refuse_option(const char *word, const struct option *options)
{
	struct guess guess = {};

	if (optopt == 'h' || streq(word, "--help")) {
		command_print_help(running);
		exit(EXIT_DONE);
	}
	if (optopt && optopt < FIRST_ROW && (word[1] != '-' || !word[0]))
		usage_error("%s has no option -%c", running->name, optopt);
	guess.typed = xstrndup(word + 2, strcspn(word + 2, "="));
	for (; options->name; options++) {
		if (streq(options->name, guess.typed))
			usage_error("--%s takes no value", options->name);
		guess_consider(&guess, options->name);
	}
	guess_consider(&guess, "help");
	if (guess.best)
		usage_error("%s has no option %s; did you mean --%s?", running->name, word,
			    guess.best);
	usage_error("%s has no option %s", running->name, word);
}

static void take_row(struct option_row *row)
{
	const struct cli_option *option = row->option;

	/* A second value would silently take the place of the first. */
	if (row->value && !option->repeats && !streq(row->value, optarg))
		usage_error("%s takes one value, and was given '%s' and '%s'", option_name(option),
			    row->value, optarg);
	row->value = takes_value(option) ? optarg : NULL;
	option->take(option, (char *)row->value);
}

static void parse_options(struct rows rows, int argc, char **argv)
{
	struct option *options = xcalloc(rows.count + 1, sizeof(*options)), *next = options;
	char letters[2 * UCHAR_MAX] = "+:", *end = letters + strlen(letters);
	AUTO_FREE struct option_row **by_code = xcalloc(FIRST_ROW + rows.count, sizeof(void *));
	int found;

	for_each(row, rows) {
		const struct cli_option *option = row->option;

		if (!option->usage)
			continue;
		*next = (struct option){ option_name(option) + strlen("--"), takes_value(option),
					 NULL, FIRST_ROW + (row - rows.items) };
		by_code[next++->val] = row;
		by_code[(int)letter_of(option)] = row;
		if (letter_of(option))
			end += sprintf(end, "%c%s", letter_of(option),
				       takes_value(option) ? ":" : "");
	}
	while ((found = getopt_long(argc, argv, letters + !running->runs_command, options, NULL)) !=
	       -1) {
		const char *word = argv[optind - 1];

		/* After a short option that lacks its value, musl leaves optind past the last word. */
		if (found == ':' && !word)
			usage_error("-%c needs a value", optopt);
		if (found == ':')
			usage_error("%s needs a value", word);
		if (found == '?')
			refuse_option(word, options);
		take_row(by_code[found]);
	}
}

int command_main(const struct command *command, int argc, char **argv)
{
	AUTO_FREE struct rows rows = {};
	struct words operands;

	running = command;
	list_rows(&rows, command->options);
	parse_options(rows, argc, argv);
	operands = (struct words){ (const char **)argv + optind, argc - optind };
	if (operands.count > command->max_operands && !command->runs_command)
		usage_error("%s takes %s operand, so '%s' is one too many", command->name,
			    command->max_operands ? "one" : "no",
			    operands.items[command->max_operands]);
	return command->run(operands);
}

void take_flag(const struct cli_option *option, char *value)
{
	*(bool *)option->target = true;
}

void take_text(const struct cli_option *option, char *value)
{
	*(const char **)option->target = value;
}

void take_word(const struct cli_option *option, char *value)
{
	*append(*(struct words *)option->target) = value;
}

void take_number(const struct cli_option *option, char *value)
{
	uint64_t number;
	char *end;

	errno = 0;
	number = strtoull(value, &end, 10);
	if (!isdigit((unsigned char)*value) || *end || errno || !number || number > option->max)
		usage_error("%s takes a number from 1 to %" PRIu64 ", not '%s'",
			    option_name(option), option->max, value);
	*(uint64_t *)option->target = number;
}

void take_time(const struct cli_option *option, char *value)
{
	static const struct {
		const char *suffix;
		double milliseconds;
	} units[] = { { "ms", 1 }, { "", 1e3 }, { "s", 1e3 }, { "m", 60e3 }, { "h", 3600e3 } };
	char *end;
	double number = strtod(value, &end), time = 0;

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (streq(end, units[i].suffix))
			time = number * units[i].milliseconds;
	if (!(time >= MIN_TIME && time <= MAX_TIME))
		usage_error("%s takes a time from 10ms to 24h, such as 500ms, 2s or 1m, not '%s'",
			    option_name(option), value);
	*(unsigned int *)option->target = (unsigned int)time;
}
