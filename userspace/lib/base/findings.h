/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What was wrong with the input. Library code adds to a list; the command prints
 * it and derives its exit status from it.
 */
#ifndef PROFBUF_FINDINGS_H
#define PROFBUF_FINDINGS_H

#include <stddef.h>

enum severity {
	FINDING_NOTE, /* worth knowing, and never changes the exit status */
	FINDING_WARNING, /* partial only under --strict */
	FINDING_PARTIAL, /* part of the result is missing */
};

struct finding {
	enum severity severity;
	char *text;
};

/* Starts as all zeros. */
struct findings {
	struct finding *list;
	size_t count;
	enum severity worst;

	/* private: */
	void *texts;
	size_t bytes;
};

/* A repeat is not listed, nor is anything past MAX_FINDING_BYTES. Both count for @worst. */
void findings_add(struct findings *findings, enum severity severity, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

void findings_free(struct findings *findings);

#endif
