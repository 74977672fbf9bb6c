/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An increment is what a capture has gained since the last export. A state file holds the records
 * whose figures have been exported, and those are subtracted from the capture's.
 */
#ifndef PROFBUF_SELECT_INCREMENT_H
#define PROFBUF_SELECT_INCREMENT_H

#include "lib/select/select.h"

/* This starts as all zeros. */
struct increment {
	struct capture before; /* the state, as the last export left it */
	uint64_t now; /* in nanoseconds since 1970 */

	/* Set by increment_find(): */
	struct capture after; /* the state, once this change has been exported */
	struct capture
		gained; /* the totals of the calls, samples, stacks and timers that are new */
	struct time_span span; /* in which that was recorded; zeros if it is not known */

	/* Set by increment_open(): */
	char *state_path;
	const char *output_path;
};

/* increment.c: returns false, with a diagnostic, if @input cannot be compared with the state. */
bool increment_find(struct increment *increment, struct capture *input);

/*
 * increment_file.c: fills in a change from the state file, if there is one. Any other export with
 * that state then waits until this program ends. Exits if the state cannot be used, or if the
 * output exists.
 */
void increment_open(struct increment *increment, const char *state_path, const char *output_path);

/* Writes the output and the new state. If either fails, this exits and leaves both as they were. */
void increment_save(struct increment *increment, const struct buffer *output);

#endif
