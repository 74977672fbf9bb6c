/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What the hosted port adds to <profbuf/profbuf.h>, for tests and simulators
 * that run as a process.
 *
 * On x86-64 each thread counts its calls in a table of its own: the first in the
 * one given to profbuf_calls_start(), and the others in new ones of that size. A
 * thread that ends leaves its table to the next. Other machines have no -pg hook;
 * there, compile with -finstrument-functions.
 */
#ifndef PROFBUF_HOSTED_H
#define PROFBUF_HOSTED_H

#include <profbuf/profbuf.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * profbuf_fd_sink() - a sink for a file or pipe
 * @fd: stays the caller's to close
 * @form: binary or text
 *
 * Return: the sink. After PROFBUF_ERR_SINK, errno has the cause.
 */
struct profbuf_sink profbuf_fd_sink(int fd, enum profbuf_form form);

/**
 * profbuf_socket_sink() - a sink for a connected socket, which raises no SIGPIPE
 * @fd: stays the caller's to close
 * @form: binary or text
 *
 * Return: the sink. After PROFBUF_ERR_SINK, errno has the cause.
 */
struct profbuf_sink profbuf_socket_sink(int fd, enum profbuf_form form);

/**
 * profbuf_thread_counters() - give this thread its own copy of the plugin's counters
 *
 * This is what per-CPU counters are in a process, on x86-64. Each thread that runs
 * code built with those calls it first, or it shares its creator's copy and loses
 * counts; so does the child of a fork(), before it starts threads. A thread that
 * ends leaves its copy to the next. The default, atomic counters need no such call.
 *
 * Return: 0, or PROFBUF_ERR_INVALID with the cause in errno.
 */
int profbuf_thread_counters(void);

/**
 * profbuf_random_id() - a recording id for profbuf_init()
 *
 * Return: a random id, or 0 if the system has no random source.
 */
uint64_t profbuf_random_id(void);

#ifdef __cplusplus
}
#endif

#endif
