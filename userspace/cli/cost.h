/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For inspect.c: what it prints about an ELF file.
 */
#ifndef PROFBUF_CLI_COST_H
#define PROFBUF_CLI_COST_H

#include "cli/json.h"
#include "lib/elf/cost.h"

void print_cost(const struct elf_file *elf, const struct cost *cost, uint32_t baud);
json_t *cost_json(const struct elf_file *elf, const struct cost *cost, uint32_t baud);

#endif
