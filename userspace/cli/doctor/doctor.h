/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The checks of "profbuf doctor". Each looks at a build host, the running kernel or a module,
 * and adds its result to one list.
 */
#ifndef PROFBUF_CLI_DOCTOR_H
#define PROFBUF_CLI_DOCTOR_H

#include <sys/utsname.h>

#include "cli/cli.h"
#include "lib/target/target.h"

/* doctor.c */

enum check_status {
	CHECK_OK,
	CHECK_WARN, /* coverage works, and something else does not */
	CHECK_FAIL,
};

/* The kernel that modules must fit, as far as the checks have found it. */
extern const char *kernel_release;
extern bool kernel_needs_signatures;

void add_result(const char *name, enum check_status status, const char *format, ...) PRINTF(3);

/* Says how to mend the last result. */
void add_fix(const char *format, ...) PRINTF(1);

/* The rest of the first line of a file that begins with @start, or NULL. The caller frees it. */
char *line_after(const char *path, const char *start);

/* host.c: whether modules can be built against @kdir, and their counters read. */
void check_build_host(const char *kdir);

/* target.c: whether the running kernel can be measured. */
void check_target(void);

/* module.c */
void check_module_file(const char *path);

#endif
