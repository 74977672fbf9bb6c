/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a stream goes.
 */
#ifndef PROFBUF_DESTINATION_H
#define PROFBUF_DESTINATION_H

#include <termios.h>

#include "lib/send/address.h"
#include "lib/send/tls.h"

enum destination_kind {
	TO_COLLECTOR,
	TO_FILE, /* a regular one, which loses nothing that it took */
	TO_LINE, /* a pipe or a device: there is no way back, and nobody may be listening */
};

/**
 * struct destination - as the command line gave it
 * @text: HOST:PORT, a path, or "-" for standard output
 * @kind: what that is
 * @address: a collector's
 * @name: the sender's name there
 * @tls: for the connection to it, or NULL
 * @speed: of a serial line; B0 leaves it as it is
 * @raw: a terminal must pass every byte unchanged
 */
struct destination {
	const char *text;
	enum destination_kind kind;
	struct address address;
	const char *name;
	SSL_CTX *tls;
	speed_t speed;
	bool raw;
};

/* Sets @kind and @address from @text. Returns NULL, or why nothing can be sent there. */
const char *destination_examine(struct destination *destination);

bool destination_is_stdout(const struct destination *destination);

/* Opens anything but a collector, without waiting. Returns a descriptor or a negative errno. */
int destination_open(const struct destination *destination);

/* The constant for @baud, or B0 if there is none. */
speed_t serial_speed(unsigned long baud);

#endif
