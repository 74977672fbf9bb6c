/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A collector's other input: one serial line, which a console may share.
 */
#ifndef PROFBUF_BOARD_H
#define PROFBUF_BOARD_H

#include <termios.h>

#include "lib/collect/console.h"
#include "lib/collect/intake.h"

struct board {
	const char *device;
	speed_t speed; /* B0 leaves it as it is */
	const char *name; /* of its capture */

	/* private: */
	struct termios saved;
	struct event *readable, *quiet;
	struct intake intake;
	struct console console;
	bool failed;
};

/*
 * Stores the line's frames, and copies the rest to standard output. A hang-up or a
 * failure breaks the event loop. Exits with a message if the device is unusable.
 */
void board_open(struct board *board, struct event_base *base, struct folder *folder);

/* Returns false if it had to stop early. */
bool board_close(struct board *board);

#endif
