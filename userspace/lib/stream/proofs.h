/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The compiler's own counters are of use only from a consistent snapshot. A later snapshot
 * supersedes that one's seals and counts, so a capture keeps them aside here.
 */
#ifndef PROFBUF_PROOFS_H
#define PROFBUF_PROOFS_H

#include "lib/stream/capture.h"

/* Call this before @record is added to @capture. */
void proofs_note(struct capture *capture, const struct record *record);

/* Adds a record that proofs_note() had kept in another capture. */
void proofs_keep(struct capture *capture, const struct record *record);

/* @counts if its snapshot was consistent, else the last COUNTS with its key that was, or NULL. */
const struct record *proofs_find(const struct capture *capture, const struct record *counts);

/* Appends the superseded records on which proofs_find() depends. */
void proofs_write(const struct capture *capture, struct buffer *stream, enum profbuf_form form);

#endif
