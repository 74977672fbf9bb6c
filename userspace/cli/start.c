// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf start: has profbuf.ko record the calls and samples of modules or of built-in code.
 */
#include "cli/cli.h"
#include "lib/target/target.h"

static struct profbuf_name names[PROFBUF_MAX_NAMES];
static struct profbuf_start start;
static bool calls, samples, waits;
static uint64_t rate;

static void add_name(const char *text, __u32 flags)
{
	size_t length = strlen(text);

	if (start.nr_names == PROFBUF_MAX_NAMES)
		usage_error("start takes at most %d images and globs", PROFBUF_MAX_NAMES);
	if (!length || length >= PROFBUF_NAME_SIZE)
		usage_error("a name or glob takes 1 to %d bytes, and '%s' has %zu",
			    PROFBUF_NAME_SIZE - 1, text, length);
	names[start.nr_names].flags = flags;
	memcpy(names[start.nr_names++].name, text, length + 1);
}

/* A glob may be pasted from a report, which writes NAME@IMAGE for a name that two images have. */
static void take_glob(const struct cli_option *option, char *word)
{
	char *at = strrchr(word, '@');

	if (at && at[1] && !starts_with(at + 1, "vmlinux"))
		usage_error("--functions is for built-in code; for '%s', start the whole module",
			    word);
	if (at)
		*at = 0;
	add_name(word, PROFBUF_NAME_GLOB);
}

static void take_latency(const struct cli_option *option, char *word)
{
	if (strchr(word, '@'))
		usage_error("--latency takes a glob without '@IMAGE'; give the image after it");
	start.what |= PROFBUF_LATENCY;
	add_name(word, PROFBUF_NAME_LATENCY);
}

static const struct cli_option options[] = {
	{ "--calls", take_flag, &calls, "count each caller's calls of each function" },
	{ "--samples", take_flag, &samples, "sample the stacks that pass through the images" },
	{ "--waits", take_flag, &waits, "measure how long tasks are blocked or runnable in them" },
	{ "--rate HZ", take_number, &rate,
	  "samples a second on each CPU (at first 1000, at most 20000)", .max = PROFBUF_MAX_RATE },
	{ "--functions GLOB", take_glob, NULL, "count calls of the built-in functions that match",
	  .repeats = true },
	{ "--latency GLOB", take_latency, NULL,
	  "time each call of the images' functions that match", .repeats = true },
	{},
};

static int run(struct words images)
{
	struct module_status status;
	int fd;

	for_each_value(word, images)
		add_name(image_name(word), 0);
	if (start.what & PROFBUF_LATENCY && !images.count)
		usage_error("--latency needs the module that has the functions, or vmlinux");
	if (!start.nr_names)
		usage_error("name a module, vmlinux, or built-in functions with --functions");
	start.what |= calls ? PROFBUF_CALLS : 0;
	start.what |= samples ? PROFBUF_SAMPLES : 0;
	start.what |= waits ? PROFBUF_WAITS : 0;
	if (rate && start.what && !samples)
		usage_error("--rate is the rate of samples; add --samples");
	start.rate = rate;
	start.names = (uintptr_t)names;

	fd = device_open(O_WRONLY);
	if (ioctl(fd, PROFBUF_IOC_START, &start))
		die("cannot start: %s", *start.error ? start.error : strerror(errno));
	status = device_status(fd);
	status_warn(&status);
	return EXIT_DONE;
}

const struct command start_command = {
	.name = "start",
	.summary = "record calls, samples, waits and latency, with no rebuild",
	.usage = "usage: profbuf start [OPTION...] [IMAGE...]\n"
		 "\n"
		 "Adds to what is being recorded. An IMAGE is a module's name or file, or vmlinux\n"
		 "for built-in code. A module that is not loaded is awaited: it is recorded from\n"
		 "the moment it loads, its init function included. Unless an option says what to\n"
		 "record, that is calls and samples.\n",
	.options = options,
	.notes = "Coverage needs no start: a module from 'profbuf build --coverage' counts from\n"
		 "the moment it loads.\n",
	.max_operands = ANY_NUMBER,
	.run = run,
};
