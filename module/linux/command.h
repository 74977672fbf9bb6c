/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_COMMAND_H
#define PROFBUF_COMMAND_H

int profbuf_command_run(char *line);

#endif
