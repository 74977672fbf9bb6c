// SPDX-License-Identifier: GPL-2.0
/*
 * Looks up symbols, sections and bytes in an ELF file that has been parsed.
 * This part needs no libelf, which the tool for a target lacks.
 */
#include "lib/format/elf_file.h"

const struct elf_symbol *elf_file_symbol(const struct elf_file *elf, const char *name)
{
	for_each(symbol, elf->symbols)
		if (streq(symbol->name, name))
			return symbol;
	return NULL;
}

static int holds_address(const void *key, const void *item)
{
	const struct elf_section *section = item;
	uint64_t address = *(const uint64_t *)key;

	return address < section->address ? -1 : address - section->address >= section->size;
}

const struct elf_section *elf_file_section(const struct elf_file *elf, uint64_t address,
					   uint64_t size)
{
	const struct elf_section *section = array_find(elf->sections, &address, holds_address);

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

uint64_t elf_file_number(const struct elf_file *elf, const uint8_t *bytes, unsigned int width)
{
	uint64_t value = 0;

	for (unsigned int i = 0; i < width; i++)
		value = value << 8 | bytes[elf->target.big_endian ? i : width - 1 - i];
	return value;
}
