// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * What a Linux process gives the core: its ELF header and build id, sinks for files and sockets,
 * and a random id.
 */
#include <elf.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

#include <profbuf/hosted.h>

#include "profbuf_port.h"

/* The linker's name for the program's own ELF header. */
extern const ElfW(Ehdr) __ehdr_start;

static void never_called(void)
{
}

/*
 * Objects only compare these with NULL. They are weak so that libgcov's own win in
 * a program that links both.
 */
#define MERGE_FUNCTION(name) \
	__typeof__(never_called)(name) __attribute__((__weak__, alias("never_called")))

MERGE_FUNCTION(__gcov_merge_add);
MERGE_FUNCTION(__gcov_merge_ior);
MERGE_FUNCTION(__gcov_merge_topn);
MERGE_FUNCTION(__gcov_merge_time_profile);

unsigned int profbuf_port_machine(void)
{
	return __ehdr_start.e_machine;
}

static size_t find_build_id(const char *notes, size_t size, const void **id)
{
	for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
		const ElfW(Nhdr) *note = (const void *)(notes + at);
		const char *name = (const char *)(note + 1);
		size_t name_size = (note->n_namesz + 3) & ~3U;

		if (note->n_type == NT_GNU_BUILD_ID && !strcmp(name, ELF_NOTE_GNU)) {
			*id = name + name_size;
			return note->n_descsz;
		}
		at += sizeof(*note) + name_size + ((note->n_descsz + 3) & ~3U);
	}
	return 0;
}

static const ElfW(Phdr) * segments(void)
{
	return (const void *)((const char *)&__ehdr_start + __ehdr_start.e_phoff);
}

/* How far the program is from the addresses in its file. */
static uintptr_t load_bias(void)
{
	const ElfW(Phdr) *first = segments();

	while (first->p_type != PT_LOAD)
		first++;
	return (uintptr_t)&__ehdr_start - first->p_vaddr;
}

uintptr_t profbuf_port_address(uintptr_t address)
{
	return address - load_bias();
}

size_t profbuf_port_build_id(const void **id)
{
	size_t size = 0;

	*id = NULL;
	for (int i = 0; i < __ehdr_start.e_phnum && !size; i++) {
		const ElfW(Phdr) *segment = &segments()[i];

		if (segment->p_type == PT_NOTE)
			size = find_build_id((const char *)(segment->p_vaddr + load_bias()),
					     segment->p_memsz, id);
	}
	return size;
}

static long outcome(ssize_t written)
{
	return written < 0 && (errno == EINTR || errno == EAGAIN) ? 0 : written;
}

static long write_fd(void *context, const void *data, size_t size)
{
	return outcome(write((int)(intptr_t)context, data, size));
}

struct profbuf_sink profbuf_fd_sink(int fd, enum profbuf_form form)
{
	return (struct profbuf_sink){ write_fd, (void *)(intptr_t)fd, form };
}

static long write_socket(void *context, const void *data, size_t size)
{
	return outcome(send((int)(intptr_t)context, data, size, MSG_NOSIGNAL));
}

struct profbuf_sink profbuf_socket_sink(int fd, enum profbuf_form form)
{
	return (struct profbuf_sink){ write_socket, (void *)(intptr_t)fd, form };
}

uint64_t profbuf_random_id(void)
{
	uint64_t id;

	return getrandom(&id, sizeof(id), 0) == sizeof(id) ? id : 0;
}
