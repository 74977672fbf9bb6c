// SPDX-License-Identifier: GPL-2.0
/*
 * TLS 1.3 between a sender and a collector. Both hold one pre-shared key, and a
 * handshake succeeds only if each proves that to the other.
 */
#include <endian.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>

#include "lib/net/net.h"

#define IDENTITY "profbuf"

/* A key file is one line of hex digits. */
#define KEY_SIZE 32
#define KEY_DIGITS 64

static unsigned char key[KEY_SIZE];

void tls_make_key(const char *path)
{
	char line[KEY_DIGITS + 1];
	mode_t mask;
	int error;

	if (getentropy(key, sizeof(key)))
		die("cannot make a random key: %s", strerror(errno));
	OPENSSL_buf2hexstr_ex(line, sizeof(line), NULL, key, sizeof(key), '\0');
	line[KEY_DIGITS] = '\n';
	mask = umask(0077);
	error = create_file(AT_FDCWD, path, line, sizeof(line));
	umask(mask);
	if (error == -EEXIST)
		die("%s exists, and may be a key in use; remove it or choose another name", path);
	if (error)
		die("cannot write %s: %s", path, strerror(-error));
}

/*
 * systemd passes a credential to a service's user through an ACL. The group bits of
 * such a file's mode are the ACL's mask, so only its entries tell who has access.
 */
static bool is_private(int fd, mode_t mode)
{
	struct {
		struct posix_acl_xattr_header header;
		struct posix_acl_xattr_entry entries[32];
	} acl;
	ssize_t size;

	if (!(mode & 0077))
		return true;
	size = fgetxattr(fd, "system.posix_acl_access", &acl, sizeof(acl));
	if (size <= (ssize_t)sizeof(acl.header))
		return false;
	for (size_t i = 0; i < (size - sizeof(acl.header)) / sizeof(acl.entries[0]); i++) {
		const struct posix_acl_xattr_entry *entry = &acl.entries[i];
		unsigned int tag = le16toh(entry->e_tag);

		if (tag == ACL_USER && le32toh(entry->e_id) == geteuid())
			continue;
		if (tag != ACL_USER_OBJ && tag != ACL_MASK && entry->e_perm)
			return false;
	}
	return true;
}

static void read_key(const char *path)
{
	char line[KEY_DIGITS + 3] = {};
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
	struct stat status;
	size_t size;

	if (fd < 0 || fstat(fd, &status) || read(fd, line, sizeof(line) - 1) < 0)
		die("cannot read the key %s: %s", path, strerror(errno));
	line[strcspn(line, "\r\n")] = '\0';
	if (!OPENSSL_hexstr2buf_ex(key, sizeof(key), &size, line, '\0') || size != sizeof(key))
		die("%s is not a key; make one with 'profbuf keygen'", path);
	if (!is_private(fd, status.st_mode))
		die("the key %s is open to other users; give it mode 600 with chmod", path);
}

static unsigned int collector_key(SSL *ssl, const char *identity, unsigned char *psk,
				  unsigned int room)
{
	if (!streq(identity, IDENTITY) || room < sizeof(key))
		return 0;
	memcpy(psk, key, sizeof(key));
	return sizeof(key);
}

static unsigned int sender_key(SSL *ssl, const char *hint, char *identity,
			       unsigned int identity_room, unsigned char *psk, unsigned int room)
{
	snprintf(identity, identity_room, IDENTITY);
	return collector_key(ssl, identity, psk, room);
}

SSL_CTX *tls_context(const char *key_path, enum bufferevent_ssl_state side)
{
	SSL_CTX *context;

	read_key(key_path);
	context = SSL_CTX_new(TLS_method());
	/* OpenSSL ties a key from these callbacks to SHA-256. */
	if (!context || !SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) ||
	    !SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256") ||
	    !SSL_CTX_set_num_tickets(context, 0))
		die("cannot set up TLS 1.3: %s", tls_problem(ERR_get_error()));

	/* Frames and acks show what a cut link has lost, so it may look like a close. */
	SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);

	/*
	 * Without the key, a handshake would fall back on certificates. The collector
	 * has none to offer, and the sender trusts none.
	 */
	if (side == BUFFEREVENT_SSL_CONNECTING) {
		SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
		SSL_CTX_set_psk_client_callback(context, sender_key);
	} else {
		SSL_CTX_set_psk_server_callback(context, collector_key);
	}
	return context;
}

/* libevent gives the latest error first, and keeps other kinds of code among OpenSSL's own. */
unsigned long tls_error(struct bufferevent *channel)
{
	unsigned long error, earliest = 0;

	while ((error = bufferevent_get_openssl_error(channel)))
		if (ERR_GET_LIB(error) == ERR_LIB_SSL)
			earliest = error;
	return earliest;
}

const char *tls_problem(unsigned long error)
{
	const char *reason = ERR_reason_error_string(error);

	switch (ERR_GET_LIB(error) == ERR_LIB_SSL ? ERR_GET_REASON(error) : 0) {
	case SSL_R_BINDER_DOES_NOT_VERIFY:
	case SSL_R_SSLV3_ALERT_ILLEGAL_PARAMETER:
	case SSL_R_TLSV1_ALERT_DECRYPT_ERROR:
	case SSL_R_CERTIFICATE_VERIFY_FAILED:
		return "the other side has another key; give both sides the same --key file";
	case SSL_R_WRONG_VERSION_NUMBER:
		return "the other side does not use TLS; give both sides the same --key file";
	default:
		return reason ?: "the connection was closed";
	}
}
