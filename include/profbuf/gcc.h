/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What profbuf knows about each GCC release, for the target and the host alike.
 * A new release needs a row in profbuf_gcc_releases[], and a rule for each kind
 * of counter that it adds.
 */
#ifndef PROFBUF_GCC_H
#define PROFBUF_GCC_H

#include <profbuf/format.h>
#include <profbuf/profbuf.h>

#define PROFBUF_GCC_OLDEST 11

/**
 * struct profbuf_gcc_release - all that differs between releases
 * @kinds: how many kinds of counter it has, which is the length of a table's merge array
 * @has_checksum: a checksum follows the stamp, in a table and in a file's header
 * @length_unit: bytes in one unit of a length in a .gcno or .gcda file
 */
struct profbuf_gcc_release {
	uint8_t kinds : 4;
	uint8_t has_checksum : 1;
	uint8_t length_unit : 3;
};

static const struct profbuf_gcc_release profbuf_gcc_releases[] = {
	{ 8, false, 4 }, /* 11 */
	{ 8, true, 1 }, /* 12 */
	{ 8, true, 1 }, /* 13 */
	{ 9, true, 1 }, /* 14 */
	{ 10, true, 1 }, /* 15 */
	{ 10, true, 1 }, /* 16 */
};

#define PROFBUF_GCC_RELEASES ((int)(sizeof(profbuf_gcc_releases) / sizeof(profbuf_gcc_releases[0])))
#define PROFBUF_GCC_NEWEST (PROFBUF_GCC_OLDEST + PROFBUF_GCC_RELEASES - 1)

/* The kinds of counter, as gcov-counter.def numbers them. Releases add to the end only. */
enum profbuf_gcc_kind {
	PROFBUF_GCC_ARCS,
	PROFBUF_GCC_INTERVAL,
	PROFBUF_GCC_POW2,
	PROFBUF_GCC_TOPN,
	PROFBUF_GCC_INDIRECT_CALL,
	PROFBUF_GCC_AVERAGE,
	PROFBUF_GCC_IOR,
	PROFBUF_GCC_TIME_PROFILE,
	PROFBUF_GCC_CONDITIONS,
	PROFBUF_GCC_PATHS,
	PROFBUF_GCC_KINDS
};

/* How two values of a counter of this @kind combine. */
static inline enum profbuf_rule profbuf_gcc_rule(unsigned int kind)
{
	static const uint8_t rules[PROFBUF_GCC_KINDS] = {
		[PROFBUF_GCC_ARCS] = PROFBUF_RULE_SUM,
		[PROFBUF_GCC_INTERVAL] = PROFBUF_RULE_SUM,
		[PROFBUF_GCC_POW2] = PROFBUF_RULE_SUM,
		[PROFBUF_GCC_TOPN] = PROFBUF_RULE_TOPN,
		[PROFBUF_GCC_INDIRECT_CALL] = PROFBUF_RULE_TOPN,
		[PROFBUF_GCC_AVERAGE] = PROFBUF_RULE_SUM,
		[PROFBUF_GCC_IOR] = PROFBUF_RULE_OR,
		[PROFBUF_GCC_TIME_PROFILE] = PROFBUF_RULE_LEAST,
		[PROFBUF_GCC_CONDITIONS] = PROFBUF_RULE_OR,
		[PROFBUF_GCC_PATHS] = PROFBUF_RULE_OR,
	};

	return rules[kind];
}

/* The major release that a version word names, or -1. GCC 12.2 is "B22*": 'A' is 0 tens. */
static inline int profbuf_gcc_major(uint32_t version)
{
	unsigned int tens = (version >> 24) - 'A';
	unsigned int units = (version >> 16 & 0xff) - '0';

	return tens <= 'Z' - 'A' && units <= 9 ? (int)(10 * tens + units) : -1;
}

/* The release that a version word names, or NULL if profbuf does not know it. */
static inline const struct profbuf_gcc_release *profbuf_gcc_release(uint32_t version)
{
	int index = profbuf_gcc_major(version) - PROFBUF_GCC_OLDEST;

	return index >= 0 && index < PROFBUF_GCC_RELEASES ? &profbuf_gcc_releases[index] : NULL;
}

#endif
