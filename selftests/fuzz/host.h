/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the fuzzers share.
 */
#ifndef SELFTESTS_FUZZ_HOST_H
#define SELFTESTS_FUZZ_HOST_H

#include "lib/write/write.h"

/* Between the two files of one input. seeds.sh has it too. */
#define SEPARATOR "\n-- next --\n"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Copies both files, each to memory of its own size, so that ASan sees a read past either. */
void split_input(const uint8_t *data, size_t size, struct buffer *first, struct buffer *second);

/* Does with a stream what each host command does, and writes no file. @elf may be NULL. */
void run_commands(const struct buffer *stream, const struct elf_file *elf);

#endif
