/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs the user's command as a child, and passes on how it ended.
 */
#ifndef PROFBUF_CHILD_H
#define PROFBUF_CHILD_H

/* Returns the status that waitpid() gives. The signals that it passed on stay blocked. */
int child_run(char **command);

/* Dies of the signal in such a @status, or returns its exit status. */
int child_pass_on(int status);

#endif
