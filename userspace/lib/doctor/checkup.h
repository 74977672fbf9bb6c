/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What "profbuf doctor" finds out about a machine and its modules.
 */
#ifndef PROFBUF_CHECKUP_H
#define PROFBUF_CHECKUP_H

#include <stdbool.h>
#include <stddef.h>

enum health {
	HEALTH_GOOD,
	HEALTH_LIMITED, /* coverage works, and something else does not */
	HEALTH_BAD,
};

/* @fix is NULL if all is well. */
struct diagnosis {
	const char *subject;
	enum health health;
	char *text;
	char *fix;
};

/**
 * struct checkup - starts as all zeros
 * @list: in the order of the checks
 * @count: in @list
 * @release: of the kernel that modules must fit, once a check has found it
 * @needs_signatures: that kernel loads no unsigned module
 */
struct checkup {
	struct diagnosis *list;
	size_t count;
	char *release;
	bool needs_signatures;
};

void diagnose(struct checkup *checkup, const char *subject, enum health health, const char *format,
	      ...) __attribute__((format(printf, 4, 5)));

/* Gives the last diagnosis its fix. */
void prescribe(struct checkup *checkup, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* The rest of the first line of a file that begins with @start, or NULL. */
char *line_after(const char *path, const char *start);

/* Whether modules can be built against @kdir, and their counters read. */
void check_build_host(struct checkup *checkup, const char *kdir, const char *shipped);

/* Whether the running kernel can be measured. */
void check_target(struct checkup *checkup);

void check_module_file(struct checkup *checkup, const char *path);

#endif
