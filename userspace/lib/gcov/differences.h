/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where one object's counters disagree with its .gcno.
 */
#ifndef PROFBUF_DIFFERENCES_H
#define PROFBUF_DIFFERENCES_H

#include "lib/base/findings.h"
#include "lib/gcov/counters.h"
#include "lib/gcov/notes.h"

struct difference {
	const char *kind; /* one word for programs, such as "stamp" */
	enum severity severity;
	const struct noted_function *function; /* NULL if the .gcno has none to name */
	uint32_t line; /* in the function's source */
	char *text; /* gives both sides */
	char *noted, *counted; /* each side's value alone, or NULL */
};

struct differences {
	struct difference *list;
	size_t count;
	size_t compared; /* functions that both sides have */
};

/* Both must have been opened. What a damaged file lacks is no difference. */
void differences_init(struct differences *differences, const struct notes *notes,
		      const struct counters *counters);
void differences_free(struct differences *differences);

#endif
