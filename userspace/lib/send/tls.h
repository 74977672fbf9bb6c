/* SPDX-License-Identifier: GPL-2.0 */
/*
 * TLS 1.3 between a sender and a collector. Both hold one pre-shared key, and a
 * handshake succeeds only if each proves that to the other.
 */
#ifndef PROFBUF_TLS_H
#define PROFBUF_TLS_H

#include <openssl/ssl.h>

enum tls_role {
	TLS_SENDER,
	TLS_COLLECTOR,
};

/* Makes a key file that only its owner can read. Exits with a message if it cannot. */
void tls_make_key(const char *path);

/*
 * A context for SSL_new() that needs no further setting up. Exits with a message
 * if the key file is unusable. A process has one key.
 */
SSL_CTX *tls_context(const char *key_path, enum tls_role role);

/* What a code from OpenSSL's error queue means for a connection, with the way out. */
const char *tls_problem(unsigned long error);

#endif
