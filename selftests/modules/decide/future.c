// SPDX-License-Identifier: GPL-2.0
/*
 * With FUTURE_SECTION, this is an object from GCC 17.1. All that follows its version
 * word is a bad pointer, so whatever walks it crashes.
 */
#ifdef FUTURE_SECTION
static const struct {
	unsigned int version;
	unsigned long rest[32];
} table = { 'B' << 24 | '7' << 16 | '1' << 8 | '*', { [0 ... 31] = 0xdeadbeef } };

/* Not through the kernel's macros, because programs and firmware link this too. */
static const void *const entry __attribute__((__used__, __section__(FUTURE_SECTION))) = &table;
#endif
