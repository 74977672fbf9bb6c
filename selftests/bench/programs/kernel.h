/* SPDX-License-Identifier: GPL-2.0 */
/* All that the kernel's LZ4 and zlib need from its other headers, to run as a process. */
#ifndef KERNEL_H
#define KERNEL_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;

#define EXPORT_SYMBOL(name)
#define MODULE_DESCRIPTION(text)
#define MODULE_LICENSE(text)

#define fallthrough __attribute__((__fallthrough__))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define BUG_ON(condition) (unlikely(condition) ? abort() : (void)0)
#define BUILD_BUG_ON(condition) _Static_assert(!(condition), #condition)
#define IS_ENABLED(option) option
#define max(a, b) ((a) > (b) ? (a) : (b))
#define min(a, b) ((a) < (b) ? (a) : (b))

#define __ffs(word) __builtin_ctzl(word)
#define __fls(word) (63 - __builtin_clzl(word))

/* x86-64 is little-endian, and needs no alignment. */
#define get_unaligned(at) (*(at))
#define put_unaligned(value, at) (*(at) = (value))
#define get_unaligned_le16(at) (*(const u16 *)(at))
#define put_unaligned_le16(value, at) ((void)(*(u16 *)(at) = (value)))

static inline u32 bitrev32(u32 bits)
{
	bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
	bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
	return __builtin_bswap32((bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f));
}

#endif
