// SPDX-License-Identifier: GPL-2.0
/*
 * Addresses in an open ELF file. This part needs no libelf, which a target lacks.
 */
#include <stdlib.h>

#include "lib/elf/elffile.h"

static int find_section(const void *key, const void *element)
{
	const struct elf_section *section = element;
	uint64_t address = *(const uint64_t *)key;

	return address < section->address ? -1 : address - section->address >= section->size;
}

const struct elf_section *elf_file_section(const struct elf_file *elf, uint64_t address,
					   uint64_t size)
{
	const struct elf_section *section = NULL;

	if (elf->section_count)
		section = bsearch(&address, elf->sections, elf->section_count, sizeof(*section),
				  find_section);
	return section && size <= section->address + section->size - address ? section : NULL;
}

const uint8_t *elf_file_bytes(const struct elf_file *elf, uint64_t address, uint64_t size)
{
	const struct elf_section *section = elf_file_section(elf, address, size);

	return section && section->data ? section->data + (address - section->address) : NULL;
}

bool elf_file_is_code(const struct elf_file *elf, uint64_t address)
{
	const struct elf_section *section = elf_file_section(elf, address, 1);

	return section && section->flags & SHF_EXECINSTR;
}
