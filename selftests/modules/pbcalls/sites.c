// SPDX-License-Identifier: GPL-2.0
/*
 * Four times as many call sites as a CPU's first table has slots.
 */
#include "sites.h"

#define FOUR(code) ((code), (code), (code), (code))

#define DEFINE_BLOCK(name)                                      \
	static void name(void)                                  \
	{                                                       \
		FOUR(FOUR(FOUR(FOUR(FOUR(pbsites_target()))))); \
	}
#define LIST_BLOCK(name) name,

#define BLOCKS_4(each, name) each(name##0) each(name##1) each(name##2) each(name##3)
#define BLOCKS_8(each, name) BLOCKS_4(each, name##0) BLOCKS_4(each, name##1)
#define BLOCKS_16(each, name) BLOCKS_8(each, name##0) BLOCKS_8(each, name##1)
#define BLOCKS_32(each) BLOCKS_16(each, block0) BLOCKS_16(each, block1)

BLOCKS_32(DEFINE_BLOCK)

void (*const pbsites_blocks[PBSITES_BLOCKS])(void) = { BLOCKS_32(LIST_BLOCK) };
