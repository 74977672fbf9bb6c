/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What a Zephyr application can call, if CONFIG_PROFBUF is set. It need not call anything,
 * because the module starts the recording and sends it. Documentation/zephyr.md is the manual.
 */
#ifndef PROFBUF_ZEPHYR_H
#define PROFBUF_ZEPHYR_H

#include "profbuf.h"

#ifdef __cplusplus
extern "C" {
#endif

/**
 * profbuf_zephyr_dump() - write one snapshot to the console
 *
 * Any thread may call this. It first waits for another thread's dump or mark to end.
 *
 * Return: 0, or a negative enum profbuf_error. An interrupt gets PROFBUF_ERR_INVALID.
 */
int profbuf_zephyr_dump(void);

/**
 * profbuf_zephyr_mark() - close the open interval, and write it to the console
 * @label: as for profbuf_mark()
 *
 * Return: as for profbuf_zephyr_dump().
 */
int profbuf_zephyr_mark(const char *label);

/**
 * profbuf_zephyr_recording_id() - choose the id that tells this run from others
 *
 * The module calls this once, before main(). Its own version asks the board's entropy
 * device. Define this function if your board has none, but has a count of its boots.
 *
 * Return: the id, as for profbuf_init().
 */
uint64_t profbuf_zephyr_recording_id(void);

#ifdef __cplusplus
}
#endif

#endif
