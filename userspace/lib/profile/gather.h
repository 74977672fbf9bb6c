/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The steps by which sources_init() gets from objects to source files.
 */
#ifndef PROFBUF_PROFILE_GATHER_H
#define PROFBUF_PROFILE_GATHER_H

#include "lib/profile/sources.h"

struct gathering {
	struct sources *sources;
	const struct source_choice *choice;
	struct gcno_finder finder;
	struct source_list files; /* one for each image, path, checksum and origin */
	struct set keys; /* of those */
	struct words gcnos; /* the real paths of those that the newest builds have used */
	struct set gcno_set; /* the same */
	bool any_bare;
};

/* A copy of @text that lasts as long as the sources. */
static inline const char *lasting(struct gathering *gathering, const char *text)
{
	return (const char *)set_intern(&gathering->sources->texts, span_of(text))->key.data;
}

/* sources.c */
void gathering_free(struct gathering *gathering);

/* gather.c */

/* Finds or adds the file that is like @key, whose texts need not last. Others may then move. */
struct source *gather_file(struct gathering *gathering, struct source key);

/* With @only_run, it skips each object that has no counts, and reports nothing. */
void gather_objects(struct gathering *gathering, const struct selection *selection,
		    enum origin origin, bool only_run);

/* Adds the lines of an object that never ran, from the .gcno at @path. */
void gather_unrun(struct gathering *gathering, const char *image, const char *path);

/* unloaded.c: adds the modules that were built with the loaded ones, and never loaded. */
void gather_unloaded(struct gathering *gathering, const struct selection *selection);

/* saved.c: adds a result that "export --format json" wrote. Returns NULL, or what is wrong. */
const char *gather_saved(struct gathering *gathering, struct span json);

/* source_choice.c: sets @left_out for the files that the user does not want. */
void gather_choose(struct gathering *gathering);

/* source_text.c: sets the root, finds and names each file, and obeys its markers. */
void gather_texts(struct gathering *gathering);

/* markers.c: removes the points that comments in @text exclude. */
void markers_apply(struct source *source, struct span text);

/* tests.c: adds what each label of the builds that @filter chooses reaches. */
void gather_tests(struct gathering *gathering, struct capture *capture, struct filter filter,
		  enum origin origin);

#endif
