/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the readers of the firmware library's own state share. They name each member of a struct as
 * the library does in PROFBUF_STATE_OFFSET(), and make the records that the library would send.
 */
#ifndef PROFBUF_CAPTURE_RAM_READER_H
#define PROFBUF_CAPTURE_RAM_READER_H

#include "lib/capture/ram_dump.h"

struct ram_reader {
	struct ram_tables *result;
	struct ram_dumps dumps;
	const struct elf_file *elf;
	struct elf_symbols facts; /* the library's layout, without the prefix in their names */
	uint64_t bytes_left; /* real tables do not overlap, so together they fit in the dumps */
	/* About the feature that is being read: */
	bool lacking; /* something that it needs is in no dump */
	bool foreign; /* it cannot be this build's */
};

/* ram_reader.c */

void ram_reader_init(struct ram_reader *reader, struct ram_tables *result, struct ram_dumps dumps,
		     const struct elf_file *elf);

/* An offset, a size or a flag; 0 if the library does not state it. */
uint64_t ram_fact(const struct ram_reader *reader, const char *name);

/* Each gives 0, and sets @reader->lacking, if the number is in no dump. */
uint64_t ram_number(struct ram_reader *reader, uint64_t address, unsigned int width);
uint64_t ram_word(struct ram_reader *reader, uint64_t base, const char *member);
uint32_t ram_u32(struct ram_reader *reader, uint64_t base, const char *member);
uint64_t ram_u64(struct ram_reader *reader, uint64_t base, const char *member);

/* Whether a table is all in the dumps, and may be read. */
bool ram_claim(struct ram_reader *reader, struct range range);

/* Whether all is well so far, with the struct profbuf_source at @source too. */
bool ram_check_source(struct ram_reader *reader, uint64_t source);

/* The record has a part of its own, which is not 0. It moves when the next is added. */
struct ram_record *ram_add_record(struct ram_reader *reader, uint32_t type);
void ram_add_loss(struct ram_reader *reader, enum profbuf_loss cause, uint64_t count);

/* ram_slots.c: each takes the address that profbuf_hooks has for it. */
void ram_read_table(struct ram_reader *reader, uint64_t table);
void ram_read_timing(struct ram_reader *reader, uint64_t state);

/* ram_samples.c: these take the addresses in profbuf_packed and profbuf_pace. */
void ram_read_packed(struct ram_reader *reader, uint64_t state);
void ram_read_pace(struct ram_reader *reader, uint64_t state);

/* ram_tree.c: takes the address in profbuf_tree. */
void ram_read_tree(struct ram_reader *reader, uint64_t state);

/* ram_timers.c: like ram_slots.c, or for tasks the address in profbuf_tasks. */
void ram_read_scopes(struct ram_reader *reader, uint64_t state);
void ram_read_tasks(struct ram_reader *reader, uint64_t state);

#endif
