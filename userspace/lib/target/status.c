// SPDX-License-Identifier: GPL-2.0
/*
 * Presents the status of profbuf.ko as text or as JSON: first the recording, and then
 * each image, awaited module and glob.
 */
#include "lib/target/target.h"

/* Takes an image's name, and its count of unhooked functions. */
#define UNHOOKED_FORMAT \
	"%s: ftrace refuses to count the calls of %u stripped functions; strip it with --strip-debug at most"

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

static const struct {
	__u32 flag;
	const char *name;
} kinds[] = {
	{ PROFBUF_CALLS, "calls" },
	{ PROFBUF_SAMPLES, "samples" },
	{ PROFBUF_WAITS, "waits" },
	{ PROFBUF_LATENCY, "latency" },
};

/* The names of the flags in @what, each with @separator before it. */
static char *what_text(__u32 what, const char *separator)
{
	char *text = xstrdup("");

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (what & kinds[i].flag) {
			AUTO_FREE char *before = text;

			text = xasprintf("%s%s%s", before, separator, kinds[i].name);
		}
	}
	return text;
}

static char *build_id_text(const struct profbuf_image_status *image)
{
	size_t size = MIN(image->build_id_size, PROFBUF_BUILD_ID_SIZE);

	return span_hex((struct span){ image->build_id, size });
}

static void print_images(const struct module_status *status)
{
	int width = (int)strlen("IMAGE"), on_width = (int)strlen("calls,samples");

	for_each(image, status->images) {
		AUTO_FREE char *on = what_text(image->what, ",");

		width = MAX(width, (int)strlen(image->name));
		on_width = MAX(on_width, (int)strlen(on) - 1);
	}
	printf("%-*s  %-8s  %-8s  %-*s %5s %7s %9s %7s %9s\n", width, "IMAGE", "BUILD", "STATE",
	       on_width, "ON", "LOADS", "OBJECTS", "COUNTERS", "ARCS", "SAMPLES");
	for_each(image, status->images) {
		AUTO_FREE char *id = build_id_text(image);
		AUTO_FREE char *on = what_text(image->what, ",");

		print_line(stdout, "%-*s  %-8.8s  %-8s  %-*s %5u %7u %9llu %7llu %9llu", width,
			   image->name, *id ? id : "-", state_name(image->state), on_width,
			   *on ? on + 1 : "-", image->loads, image->objects, image->counters,
			   image->arcs, image->samples);
	}
	for_each(image, status->images) {
		if (image->unhooked)
			print_line(stdout, UNHOOKED_FORMAT, image->name, image->unhooked);
		if (image->refused)
			print_line(stdout,
				   "%s: %u objects are not covered; the kernel log says why",
				   image->name, image->refused);
	}
}

static const char *consistency(uint32_t flags)
{
	if (flags & PROFBUF_STATUS_CONSISTENT)
		return "consistent";
	if (flags & PROFBUF_STATUS_CLANG)
		return "consistent, but for functions from Clang in which a task sleeps: those are held back";
	return "consistent, but for busy functions built without the plugin: those are held back";
}

void status_print(const struct module_status *status)
{
	const struct profbuf_status *now = &status->recording;
	AUTO_FREE char *available = what_text(now->features, ", ");

	printf("recording  %016llx\n", now->recording);
	printf("available  coverage%s\n", available);
	printf("rate       %u samples a second on each CPU\n", now->rate);
	printf("snapshots  %s\n", consistency(now->flags));
	printf("intervals  %u closed", now->intervals);
	if (now->folded)
		printf(", the first %u folded into the totals; a larger interval_bytes= keeps more",
		       now->folded);
	printf("\ndropped    %llu calls, %llu samples", now->dropped_calls, now->dropped_samples);
	if (now->dropped_calls || now->dropped_samples)
		printf("; load profbuf.ko with a larger slots= to make room");
	printf("\n\n");

	if (status->images.count)
		print_images(status);
	else
		puts("No images. Load a module from 'profbuf build --coverage', or use 'profbuf start'.");
}

void status_warn(const struct module_status *status)
{
	for_each(image, status->images) {
		if (image->unhooked && image->what & PROFBUF_CALLS)
			message("warning: " UNHOOKED_FORMAT, image->name, image->unhooked);
		/* A misspelt name would otherwise be awaited for ever, in silence. */
		if (image->state == PROFBUF_STATE_AWAITED)
			message("%s is not loaded; it is awaited, and recorded from when it loads",
				image->name);
	}
}

static void add_what(json_t *json, __u32 what)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		json_add_bool(json, kinds[i].name, what & kinds[i].flag);
}

static void add_image(json_t *json, const struct profbuf_image_status *image)
{
	AUTO_FREE char *id = build_id_text(image);

	json_add_text(json, "name", image->name);
	json_add_text(json, "build_id", id);
	json_add_text(json, "state", state_name(image->state));
	add_what(json_add_object(json, "on"), image->what);
	json_add_count(json, "loads", image->loads);
	json_add_count(json, "objects", image->objects);
	json_add_count(json, "refused", image->refused);
	json_add_count(json, "unhooked", image->unhooked);
	json_add_count(json, "counters", image->counters);
	json_add_count(json, "arcs", image->arcs);
	json_add_count(json, "samples", image->samples);
}

json_t *status_json(const struct module_status *status)
{
	const struct profbuf_status *now = &status->recording;
	json_t *json = json_object(), *part;

	json_add(json, "recording", json_sprintf("%016llx", now->recording));
	add_what(json_add_object(json, "available"), now->features);
	json_add_count(json, "rate", now->rate);
	json_add_bool(json, "consistent", now->flags & PROFBUF_STATUS_CONSISTENT);
	part = json_add_object(json, "intervals");
	json_add_count(part, "closed", now->intervals);
	json_add_count(part, "folded", now->folded);
	part = json_add_object(json, "dropped");
	json_add_count(part, "calls", now->dropped_calls);
	json_add_count(part, "samples", now->dropped_samples);
	part = json_add_array(json, "images");
	for_each(image, status->images)
		add_image(json_add_object(part, NULL), image);
	return json;
}
