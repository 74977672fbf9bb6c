/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PBSITES_H
#define PBSITES_H

#define PBSITES_BLOCKS 32

void pbsites_target(void);

/* Each calls pbsites_target() once from each of 1,024 sites. */
extern void (*const pbsites_blocks[PBSITES_BLOCKS])(void);

#endif
