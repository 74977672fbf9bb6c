/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The lines that a sender and a collector exchange. "The handshake" in
 * Documentation/format.md is their specification.
 */
#ifndef PROFBUF_PROTOCOL_H
#define PROFBUF_PROTOCOL_H

#define PROFBUF_DEFAULT_ADDRESS "127.0.0.1:7450"

/* The sender's first line is PROFBUF_HELLO, its name and a newline. */
#define PROFBUF_HELLO_WORD "profbuf "
#define PROFBUF_HELLO PROFBUF_HELLO_WORD "1 "

/* How the collector's lines start */
#define PROFBUF_REPLY_OK "ok"
#define PROFBUF_REPLY_ERROR "error "
#define PROFBUF_REPLY_ACK "ack "

/* Of any of these lines, with its newline */
#define PROFBUF_MAX_PROTOCOL_LINE 256

/* A name is 1 to PROFBUF_MAX_NAME of these characters, and starts with neither '.' nor '-'. */
#define PROFBUF_MAX_NAME 64
#define PROFBUF_NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"

#endif
