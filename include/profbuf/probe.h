/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Sinks that send through a debug probe or an emulator, and so need no UART. If one of them cannot
 * be set up, the export that uses it returns PROFBUF_ERR_SINK.
 */
#ifndef PROFBUF_PROBE_H
#define PROFBUF_PROBE_H

#include "profbuf.h"

#ifdef __cplusplus
extern "C" {
#endif

/**
 * profbuf_rtt_sink() - a sink for a channel in the format of Segger's RTT
 * @buffer: the channel's ring, which profbuf keeps for good. A later call must give the same one.
 * @size: of @buffer, in bytes; at least 2
 * @form: binary or text
 *
 * The channel is named "profbuf". If the firmware links Segger's library, it is that library's
 * first free up-channel. Otherwise profbuf makes a control block, in which it is channel 0.
 * While the ring is full, the sink is busy.
 *
 * Return: the sink.
 */
struct profbuf_sink profbuf_rtt_sink(void *buffer, size_t size, enum profbuf_form form);

/**
 * profbuf_semihosting_sink() - a sink for a file or the console of a debugger or an emulator
 * @path: the file to append to, which is created if need be; or NULL for the console
 * @form: binary or text
 *
 * This opens the file. If nothing serves semihosting, the core takes an exception.
 *
 * Return: the sink.
 */
struct profbuf_sink profbuf_semihosting_sink(const char *path, enum profbuf_form form);

/**
 * profbuf_semihosting_close() - close a sink's file, which some debuggers only then write out
 * @sink: from profbuf_semihosting_sink(); it fails from now on
 *
 * Return: 0 or PROFBUF_ERR_SINK.
 */
int profbuf_semihosting_close(struct profbuf_sink *sink);

/**
 * profbuf_itm_sink() - a sink for a stimulus port of a Cortex-M's ITM, and so for its SWO pin
 * @port: 0 to 31
 *
 * It sends the text form, so a log can share the port, and a lost packet spoils only one line.
 * The debugger or the firmware sets up the ITM. The sink waits for room in the ITM's queue, and
 * fails if the ITM or the port is off, or if the queue has stopped.
 *
 * Return: the sink.
 */
struct profbuf_sink profbuf_itm_sink(unsigned int port);

#ifdef __cplusplus
}
#endif

#endif
