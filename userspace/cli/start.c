// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/device.h"
#include "lib/base/names.h"

struct request {
	struct profbuf_start start;
	struct profbuf_name names[PROFBUF_MAX_NAMES];
};

static void add_name(struct request *request, const char *text, __u32 flags)
{
	size_t length = strlen(text);
	struct profbuf_name *name;

	if (request->start.nr_names == PROFBUF_MAX_NAMES)
		usage_error("start takes at most %d images and globs", PROFBUF_MAX_NAMES);
	if (!length || length >= PROFBUF_NAME_SIZE)
		usage_error("a name or glob takes 1 to %d bytes, and '%s' has %zu",
			    PROFBUF_NAME_SIZE - 1, text, length);
	name = &request->names[request->start.nr_names++];
	name->flags = flags;
	memcpy(name->name, text, length + 1);
}

static void add_image(struct request *request, const char *word)
{
	char *name = image_name(word);

	add_name(request, name, 0);
	free(name);
}

/* A report writes NAME@IMAGE where two images have a function of one name. */
static void add_glob(struct request *request, char *word)
{
	char *at = strrchr(word, '@');

	if (at && at[1] && strncmp(at + 1, "vmlinux", strlen("vmlinux")) != 0)
		usage_error("--functions is for built-in code; for '%s', start the whole module",
			    word);
	if (at)
		*at = 0;
	add_name(request, word, PROFBUF_NAME_GLOB);
}

static void parse_arguments(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "calls", no_argument, NULL, 'c' },
		{ "samples", no_argument, NULL, 's' },
		{ "rate", required_argument, NULL, 'r' },
		{ "functions", required_argument, NULL, 'f' },
		{},
	};
	struct profbuf_start *start = &request->start;
	int option;

	while ((option = next_option(argc, argv, "", options)) != -1) {
		if (option == 'c')
			start->what |= PROFBUF_CALLS;
		else if (option == 's')
			start->what |= PROFBUF_SAMPLES;
		else if (option == 'r')
			start->rate = parse_number("--rate", optarg, 1, PROFBUF_MAX_RATE);
		else
			add_glob(request, optarg);
	}
	for (int i = optind; i < argc; i++)
		add_image(request, argv[i]);

	if (!start->nr_names)
		usage_error("name a module, vmlinux, or built-in functions with --functions");
	if (start->rate && start->what == PROFBUF_CALLS)
		usage_error("--rate is the rate of samples; add --samples");
	start->names = (uintptr_t)request->names;
}

/* Says what will be missing before the workload is run. A misspelt name is awaited for ever. */
static void report_gaps(int fd)
{
	struct profbuf_status status;
	struct profbuf_image_status *images = device_status(fd, &status);

	for (__u32 i = 0; i < status.nr_images; i++) {
		if (images[i].unhooked && images[i].what & PROFBUF_CALLS)
			message("warning: " UNHOOKED_FORMAT, images[i].name, images[i].unhooked);
		if (images[i].state == PROFBUF_STATE_AWAITED)
			message("%s is not loaded; it is awaited, and recorded from when it loads",
				images[i].name);
	}
	free(images);
}

static int run(int argc, char **argv)
{
	struct request request = {};
	int fd;

	parse_arguments(&request, argc, argv);
	fd = device_open(O_WRONLY);
	if (ioctl(fd, PROFBUF_IOC_START, &request.start))
		die("cannot start: %s",
		    *request.start.error ? request.start.error : strerror(errno));
	report_gaps(fd);
	close(fd);
	return EXIT_DONE;
}

const struct command start_command = {
	.name = "start",
	.summary = "record calls and samples, with no rebuild",
	.help = "usage: profbuf start [--calls] [--samples] [--rate HZ] [--functions GLOB]... [IMAGE]...\n"
		"\n"
		"Adds to what is being recorded. An IMAGE is a module's name or file, or vmlinux\n"
		"for built-in code. A module that is not loaded is awaited: it is recorded from\n"
		"the moment it loads, its init function included.\n"
		"\n"
		"  --calls           count each caller's calls of each function\n"
		"  --samples         sample the program counter; with neither option, do both\n"
		"  --rate HZ         samples a second on each CPU (at first 1000, at most 20000)\n"
		"  --functions GLOB  count calls of the built-in functions that match\n"
		"\n"
		"Coverage needs no start: a module from 'profbuf build --coverage' counts from\n"
		"the moment it loads.\n",
	.repeatable = "functions ",
	.run = run,
};
