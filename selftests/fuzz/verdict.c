// SPDX-License-Identifier: GPL-2.0
/*
 * A saved result and a diff, through the patch's coverage and the exports. The diff also serves
 * as a source's text, for the exclusion markers.
 */
#include <sys/mman.h>

#include "host.h"
#include "lib/profile/gather.h"

static void use_result(const char *path, const struct diff *diff, struct span text)
{
	const struct source_choice choice = { &(struct build_tree){}, .root = "/dev/null",
					      .saved = { &path, 1 } };
	CLEANUP(profile_free) struct profile profile = {};
	CLEANUP(patch_free) struct patch patch = {};
	FILE *out = must(fopen("/dev/null", "w"));

	profile_init(&profile, &(struct selection){}, &choice);
	patch_init(&patch, &profile.sources, diff);
	lcov_write(&profile, NULL, out);
	cobertura_write(&profile, NULL, out);
	fclose(out);
	for_each(file, profile.sources.merged) {
		free(line_map(profile.sources.merged.items, file));
		markers_apply(file, text);
	}
}

/* The tool exits on a result that it refuses, so that is tried first. */
static bool is_accepted(struct span json)
{
	CLEANUP(sources_free) struct sources sources = {};
	CLEANUP(gathering_free) struct gathering gathering = { &sources };

	return !gather_saved(&gathering, json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = memfd_create("saved", 0);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	CLEANUP(diff_free) struct diff diff = {};
	AUTO_FREE struct buffer saved = {};
	AUTO_FREE struct buffer text = {};

	split_input(data, size, &saved, &text);
	free(diff_parse(&diff, buffer_span(&text)));
	if (is_accepted(buffer_span(&saved)) && !write_all(fd, saved.data, saved.size))
		use_result(path, &diff, buffer_span(&text));
	demangled_free();
	diagnostics_clear();
	return 0;
}
