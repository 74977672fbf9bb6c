/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The .gcda file, as the compiler's own runtime would write it.
 */
#ifndef PROFBUF_GCDA_H
#define PROFBUF_GCDA_H

#include "lib/base/buffer.h"
#include "lib/gcov/gcno.h"
#include "lib/gcov/gcovfile.h"
#include "lib/model/objects.h"

struct notes;

/*
 * Replaces the contents of @file. The plugin's counters need their .gcno, which @finder
 * looks for. Returns false, with a finding, if that fails or the compiler is unknown.
 * Only proven counts are written, and a finding names the functions that lack some.
 * After a success with the plugin's counters, @finder holds the .gcno.
 */
bool gcda_make(struct buffer *file, const struct object *object, struct gcno_finder *finder,
	       struct findings *findings);

/*
 * For a training build whose counts are not all proven, makes a file that has them all and that
 * only the compiler accepts, and says so. Returns false for any other object.
 */
bool gcda_make_for_compiler(struct buffer *file, const struct object *object,
			    struct gcno_finder *finder, struct findings *findings);

/* What gcda_make() does for the compiler's own counters. Returns false if the compiler is unknown. */
bool gcda_write(struct buffer *file, const struct object *object);

/* And for the plugin's. Returns false if they do not fit @notes. */
bool gcda_write_direct(struct buffer *file, const struct object *object, const struct notes *notes);

/* What gcda_write() does for an object from Clang. */
bool gcda_write_clang(struct buffer *file, const struct object *object);

#endif
