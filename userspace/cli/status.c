// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/device.h"
#include "cli/json.h"
#include "lib/base/alloc.h"

#define BUILD_ID_TEXT_SIZE (2 * PROFBUF_BUILD_ID_SIZE + 1)

static const char *state_name(__u32 state)
{
	static const char *const names[] = {
		[PROFBUF_STATE_LOADED] = "loaded",
		[PROFBUF_STATE_UNLOADED] = "unloaded",
		[PROFBUF_STATE_AWAITED] = "awaited",
		[PROFBUF_STATE_GLOB] = "glob",
	};

	return state < ARRAY_SIZE(names) ? names[state] : "unknown";
}

static const char *what_name(__u32 what)
{
	static const char *const names[] = {
		[0] = "-",
		[PROFBUF_CALLS] = "calls",
		[PROFBUF_SAMPLES] = "samples",
		[PROFBUF_CALLS | PROFBUF_SAMPLES] = "calls,samples",
	};

	return names[what & (PROFBUF_CALLS | PROFBUF_SAMPLES)];
}

static char *format_build_id(char *text, const struct profbuf_image_status *image)
{
	text[0] = '\0';
	for (size_t i = 0; i < image->build_id_size && i < PROFBUF_BUILD_ID_SIZE; i++)
		snprintf(text + 2 * i, 3, "%02x", image->build_id[i]);
	return text;
}

static void print_images(const struct profbuf_image_status *images, __u32 count)
{
	int width = (int)strlen("IMAGE");
	char id[BUILD_ID_TEXT_SIZE];

	for (__u32 i = 0; i < count; i++)
		if ((int)strlen(images[i].name) > width)
			width = (int)strlen(images[i].name);

	printf("%-*s  %-8s  %-8s  %-13s %5s %7s %9s %7s %9s\n", width, "IMAGE", "BUILD", "STATE",
	       "ON", "LOADS", "OBJECTS", "COUNTERS", "ARCS", "SAMPLES");
	for (const struct profbuf_image_status *image = images; image < images + count; image++)
		print_line(stdout, "%-*s  %-8.8s  %-8s  %-13s %5u %7u %9llu %7llu %9llu", width,
			   image->name, image->build_id_size ? format_build_id(id, image) : "-",
			   state_name(image->state), what_name(image->what), image->loads,
			   image->objects, image->counters, image->arcs, image->samples);
}

static const char *consistency(uint32_t flags)
{
	if (flags & PROFBUF_STATUS_CONSISTENT)
		return "consistent";
	if (flags & PROFBUF_STATUS_CLANG)
		return "consistent, but for functions from Clang in which a task sleeps: those are held back";
	return "consistent, but for busy functions built without the plugin: those are held back";
}

static void print_status(const struct profbuf_status *status,
			 const struct profbuf_image_status *images)
{
	printf("recording  %016llx\n", status->recording);
	printf("available  coverage%s%s\n", status->features & PROFBUF_CALLS ? ", calls" : "",
	       status->features & PROFBUF_SAMPLES ? ", samples" : "");
	printf("rate       %u samples a second on each CPU\n", status->rate);
	printf("snapshots  %s\n", consistency(status->flags));
	printf("intervals  %u closed", status->intervals);
	if (status->folded)
		printf(", the first %u folded into the totals; a larger interval_bytes= keeps more",
		       status->folded);
	printf("\ndropped    %llu calls, %llu samples%s\n\n", status->dropped_calls,
	       status->dropped_samples,
	       status->dropped_calls || status->dropped_samples ?
		       "; load profbuf.ko with a larger slots= to make room" :
		       "");

	if (status->nr_images)
		print_images(images, status->nr_images);
	else
		puts("No images. Load a module from 'profbuf build --coverage', or use 'profbuf start'.");
	for (__u32 i = 0; i < status->nr_images; i++) {
		if (images[i].unhooked)
			print_line(stdout, UNHOOKED_FORMAT, images[i].name, images[i].unhooked);
		if (images[i].refused)
			print_line(stdout,
				   "%s: %u objects are not covered; the kernel log says why",
				   images[i].name, images[i].refused);
	}
}

static json_t *image_json(const struct profbuf_image_status *image)
{
	char id[BUILD_ID_TEXT_SIZE];

	/* clang-format off */
	return must(json_pack("{so ss ss s{sb sb} sI sI sI sI sI sI sI}",
			      "name", text_json(image->name),
			      "build_id", format_build_id(id, image),
			      "state", state_name(image->state),
			      "on",
				"calls", image->what & PROFBUF_CALLS,
				"samples", image->what & PROFBUF_SAMPLES,
			      "loads", (json_int_t)image->loads,
			      "objects", (json_int_t)image->objects,
			      "refused", (json_int_t)image->refused,
			      "unhooked", (json_int_t)image->unhooked,
			      "counters", (json_int_t)image->counters,
			      "arcs", (json_int_t)image->arcs,
			      "samples", (json_int_t)image->samples));
	/* clang-format on */
}

static json_t *status_json(const struct profbuf_status *status,
			   const struct profbuf_image_status *images)
{
	json_t *list = must(json_array());

	for (__u32 i = 0; i < status->nr_images; i++)
		json_array_append_new(list, image_json(&images[i]));

	/* clang-format off */
	return json_pack("{so s{sb sb} sI sb s{sI sI} s{sI sI} so}",
			 "recording", json_sprintf("%016llx", status->recording),
			 "available",
				"calls", status->features & PROFBUF_CALLS,
				"samples", status->features & PROFBUF_SAMPLES,
			 "rate", (json_int_t)status->rate,
			 "consistent", status->flags & PROFBUF_STATUS_CONSISTENT,
			 "intervals",
				"closed", (json_int_t)status->intervals,
				"folded", (json_int_t)status->folded,
			 "dropped",
				"calls", (json_int_t)status->dropped_calls,
				"samples", (json_int_t)status->dropped_samples,
			 "images", list);
	/* clang-format on */
}

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' }, {} };
	struct profbuf_image_status *images;
	struct profbuf_status status;
	bool json = false;
	int fd;

	while (next_option(argc, argv, "", options) != -1)
		json = true;
	if (optind < argc)
		usage_error("status takes no operands");

	fd = device_open(O_RDONLY);
	images = device_status(fd, &status);
	close(fd);
	if (json)
		print_json(status_json(&status, images));
	else
		print_status(&status, images);
	free(images);
	return EXIT_DONE;
}

const struct command status_command = {
	.name = "status",
	.summary = "show what is being recorded",
	.help = "usage: profbuf status [--json]\n"
		"\n"
		"Shows the recording, what this kernel allows, the intervals and what was dropped.\n"
		"Then a line for each build of each image, each awaited module and each glob.\n"
		"\n"
		"  --json  print the same facts as JSON\n",
	.run = run,
};
