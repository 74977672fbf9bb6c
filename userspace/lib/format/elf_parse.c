// SPDX-License-Identifier: GPL-2.0
/*
 * Parses an ELF file with libelf: its sections, its symbols and its build id. From the
 * symbols it derives a list of functions that do not overlap.
 */
#include <gelf.h>
#include <profbuf/format.h>
#include <zlib.h>

#include <profbuf/ram.h>

#include "lib/format/elf_file.h"

/* The sizes of a note's name and contents, and its type. */
#define NOTE_HEAD 12

/* Any number of symbols can share one long name, so all names must fit this many files. */
#define MAX_NAME_SHARING 8

static bool find_build_id(struct elf_file *elf, const uint8_t *notes, uint64_t address,
			  uint64_t size)
{
	for (uint64_t at = 0; notes && at + NOTE_HEAD <= size;) {
		const uint8_t *note = notes + at;
		uint64_t name_size = elf_file_number(elf, note, 4);
		uint64_t id_size = elf_file_number(elf, note + 4, 4);
		uint64_t id = at + NOTE_HEAD + (name_size + 3) / 4 * 4;

		if (id + id_size <= size && elf_file_number(elf, note + 8, 4) == NT_GNU_BUILD_ID &&
		    name_size == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(note + NOTE_HEAD, ELF_NOTE_GNU, name_size)) {
			elf->build_id = (struct span){ notes + id, id_size };
			elf->id_address = address + id;
			return true;
		}
		at = id + (id_size + 3) / 4 * 4;
	}
	return false;
}

static void find_bracketed_id(struct elf_file *elf)
{
	const struct elf_symbol *start = elf_file_symbol(elf, "profbuf_build_id_start");
	const struct elf_symbol *end = elf_file_symbol(elf, "profbuf_build_id_end");
	uint64_t size = start && end ? end->address - start->address : 0;

	elf->id_bracketed = size && find_build_id(elf, elf_file_bytes(elf, start->address, size),
						  start->address, size);
	elf->id_hidden = size && elf->debug_only && !elf->build_id.size;
}

static int by_index(const void *key, const void *element)
{
	return cmp_int(*(const size_t *)key, ((const struct elf_section *)element)->index);
}

/* A module's symbols count from the start of their sections. Returns false if it is not code. */
static bool relocate(const struct elf_file *elf, struct elf_symbol *symbol, size_t index)
{
	const struct elf_section *section = array_find(elf->sections, &index, by_index);

	if (!section || symbol->address >= section->size)
		return false;
	symbol->address += section->address;
	return true;
}

static bool read_symbols(struct elf_file *elf, Elf_Scn *section)
{
	Elf_Data *data = elf_getdata(section, NULL);
	uint64_t name_bytes = 0;
	const char *file = "";
	GElf_Shdr header;
	GElf_Sym raw;

	if (!gelf_getshdr(section, &header))
		return false;
	for (int i = 0; data && gelf_getsym(data, i, &raw); i++) {
		struct elf_symbol symbol = {
			.name = elf_strptr(elf->handle, header.sh_link, raw.st_name),
			.file = GELF_ST_BIND(raw.st_info) == STB_LOCAL ? file : "",
			.address = raw.st_value,
			.size = raw.st_size,
			.type = GELF_ST_TYPE(raw.st_info),
			.binding = GELF_ST_BIND(raw.st_info),
		};

		if (!symbol.name)
			return false;
		name_bytes += strlen(symbol.name);
		if (name_bytes > MAX_NAME_SHARING * (uint64_t)elf->contents.size)
			return false;
		if (symbol.type == STT_FUNC && elf->target.machine == EM_ARM)
			symbol.address &= ~(uint64_t)1;
		if (symbol.type == STT_FILE)
			file = symbol.name;
		else if (*symbol.name && raw.st_shndx != SHN_UNDEF &&
			 (raw.st_shndx != SHN_ABS || symbol.type == STT_FUNC ||
			  starts_with(symbol.name, PROFBUF_LAYOUT_PREFIX)) &&
			 (!elf->module || relocate(elf, &symbol, raw.st_shndx)))
			*append(elf->symbols) = symbol;
	}
	return data;
}

static void read_details(struct elf_file *elf, const struct elf_section *section, uint32_t type)
{
	const char *name = section->name;
	const void *data = section->data;

	if (type == SHT_NOTE && section->flags & SHF_ALLOC && !elf->build_id.size)
		find_build_id(elf, data, section->address, section->size);
	else if (streq(name, ".debug_info") || streq(name, ".zdebug_info"))
		elf->has_dwarf = true;
	else if (streq(name, ".gnu_debuglink") && memchr(data, 0, section->size))
		elf->debug_link = data;
	else if (streq(name, PROFBUF_ELF_TABLES))
		elf->own_tables = (struct span){ data, section->size };
	else if (streq(name, ".modinfo"))
		elf->permanent =
			!memmem(data, section->size, " mod_unload ", strlen(" mod_unload "));
}

static bool read_section(struct elf_file *elf, Elf_Scn *raw, size_t names, Elf_Scn **symbols)
{
	const struct elf_section *last = elf->sections.count ? array_last(elf->sections) : NULL;
	struct elf_section section;
	GElf_Shdr header;

	if (!gelf_getshdr(raw, &header))
		return false;
	if (header.sh_type == SHT_SYMTAB)
		*symbols = raw;
	section = (struct elf_section){
		.name = elf_strptr(elf->handle, names, header.sh_name),
		.address = header.sh_addr,
		.size = header.sh_size,
		.flags = header.sh_flags,
		.index = elf_ndxscn(raw),
		.alignment = header.sh_addralign ?: 1,
	};
	if (elf->module)
		section.address = last ? last->address + last->size + 1 : 0;
	if (!section.name || section.size >= UINT64_MAX - section.address)
		return false;
	if (header.sh_type != SHT_NOBITS && section.size) {
		if (header.sh_offset > elf->contents.size ||
		    section.size > elf->contents.size - header.sh_offset)
			return false;
		section.data = elf->contents.data + header.sh_offset;
		read_details(elf, &section, header.sh_type);
	}

	/* Thread-local sections overlap their neighbours. A module's empty ones may be filled. */
	if ((section.flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC &&
	    (elf->module ? section.flags & SHF_EXECINSTR : section.size))
		*append(elf->sections) = section;
	return true;
}

/* Whether the file describes code and holds none, as a separate debug file does. */
static bool lacks_contents(const struct elf_file *elf)
{
	bool described = false;

	for_each(section, elf->sections) {
		if (!(section->flags & SHF_EXECINSTR) || !section->size)
			continue;
		if (section->data)
			return false;
		described = true;
	}
	return described;
}

/* Sections that overlap, or packed names, would make a small file take as long as a huge one. */
static bool sections_fit(const struct elf_file *elf)
{
	uint64_t left = elf->contents.size;
	size_t symbol_tables = 0;
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf->handle, section))) {
		if (!gelf_getshdr(section, &header))
			return false;
		if (header.sh_type == SHT_NOBITS)
			continue;
		symbol_tables += header.sh_type == SHT_SYMTAB;
		if (header.sh_size > left ||
		    (header.sh_type == SHT_STRTAB && header.sh_flags & SHF_COMPRESSED))
			return false;
		left -= header.sh_size;
	}
	return symbol_tables <= 1;
}

static int by_section_address(const void *a, const void *b)
{
	const struct elf_section *x = a, *y = b;

	return cmp_int(x->address, y->address);
}

/* module_init() and module_exit() give every module's functions the same second names. */
static bool is_alias(const struct elf_symbol *symbol)
{
	return symbol->binding == STB_WEAK || streq(symbol->name, "init_module") ||
	       streq(symbol->name, "cleanup_module");
}

/* Of the names for one address, the best comes first. */
static int by_symbol_address(const void *a, const void *b)
{
	const struct elf_symbol *x = a, *y = b;

	if (x->address != y->address)
		return cmp_int(x->address, y->address);
	if (x->size != y->size)
		return cmp_int(y->size, x->size);
	if (x->type != y->type)
		return cmp_int(y->type, x->type);
	if (is_alias(x) != is_alias(y))
		return is_alias(x) ? 1 : -1;
	return strcmp(x->name, y->name);
}

/* Names that start with '$' say what kind of instructions follow, on Arm and RISC-V. */
static bool may_be_function(const struct elf_file *elf, const struct elf_symbol *symbol)
{
	if (symbol->type == STT_NOTYPE && strchr("$.", symbol->name[0]))
		return false;
	return (symbol->type == STT_FUNC || symbol->type == STT_NOTYPE) &&
	       elf_file_is_code(elf, symbol->address);
}

/* Assembly code often gives no size. Such a label reaches the next, unless it is in a function. */
static void find_functions(struct elf_file *elf)
{
	AUTO_FREE struct elf_symbols candidates = {};
	struct elf_symbol *last = NULL;
	uint64_t sized_end = 0;

	for_each(symbol, elf->symbols)
		if (may_be_function(elf, symbol))
			*append(candidates) = *symbol;
	array_sort(candidates, by_symbol_address);

	elf->functions.count = 0;
	for_each_value(symbol, candidates) {
		const struct elf_section *section = elf_file_section(elf, symbol.address, 1);
		uint64_t room = section->address + section->size - symbol.address;

		if ((last && last->address == symbol.address) ||
		    (!symbol.size && symbol.address < sized_end))
			continue;
		if (last && last->size > symbol.address - last->address)
			last->size = symbol.address - last->address;
		if (symbol.size && symbol.size <= room)
			sized_end = symbol.address + symbol.size;
		else
			symbol.size = room;
		last = append(elf->functions);
		*last = symbol;
	}
}

static void use_symbols(struct elf_file *elf)
{
	find_bracketed_id(elf);
	elf->identity.size = 0;
	if (elf->build_id.size)
		buffer_add(&elf->identity, elf->build_id.data, elf->build_id.size);
	else
		buffer_number(&elf->identity, crc32(0, elf->contents.data, elf->contents.size), 4);
	free(elf->id);
	elf->id = span_hex(elf->build_id);
	find_functions(elf);
}

const char *elf_file_parse(struct elf_file *elf)
{
	static const char damaged[] = "it is cut short or damaged; link or copy it again";
	Elf_Scn *section = NULL, *symbols = NULL;
	GElf_Ehdr header;
	size_t names;

	elf_version(EV_CURRENT);
	elf->handle = elf_memory((char *)elf->contents.data, elf->contents.size);
	if (!gelf_getehdr(elf->handle, &header))
		return "it is not an ELF file; give the linker's output, not a .bin or .hex made from it";
	if (header.e_type != ET_EXEC && header.e_type != ET_DYN && header.e_type != ET_REL)
		return "it is not a linked program or a module; give the linker's output";
	elf->module = header.e_type == ET_REL;
	elf->movable = header.e_type == ET_DYN;
	elf->target = (struct target){
		.machine = header.e_machine,
		.word = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4,
		.big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB,
	};

	if (elf_getshdrstrndx(elf->handle, &names) || !sections_fit(elf))
		return damaged;
	while ((section = elf_nextscn(elf->handle, section)))
		if (!read_section(elf, section, names, &symbols))
			return damaged;
	if (!elf->sections.count || (symbols && !read_symbols(elf, symbols)))
		return damaged;
	if (elf->module && !elf->build_id.size)
		return "it has no build id, so it is not a linked program or a module; give the linker's output";
	array_sort(elf->sections, by_section_address);
	elf->id_in_note = elf->build_id.size;
	elf->debug_only = lacks_contents(elf);
	use_symbols(elf);
	return NULL;
}

/* A module's made-up addresses agree only if its sections do. */
static bool has_same_code(const struct elf_file *a, const struct elf_file *b)
{
	if (a->module != b->module || (a->module && a->sections.count != b->sections.count))
		return false;
	for (size_t i = 0; a->module && i < a->sections.count; i++)
		if (a->sections.items[i].size != b->sections.items[i].size)
			return false;
	return true;
}

const char *elf_file_adopt(struct elf_file *elf)
{
	struct elf_file *debug = elf->debug;

	if (!has_same_code(elf, debug))
		return "its debug file has other sections; make the two again, from one build";
	if (!debug->symbols.count)
		return NULL;
	free(elf->symbols.items);
	elf->symbols = debug->symbols;
	debug->symbols = (struct elf_symbols){};
	use_symbols(elf);
	return NULL;
}

static void release(struct elf_file *elf)
{
	elf_end(elf->handle);
	buffer_free(&elf->contents);
	buffer_free(&elf->identity);
	free(elf->id);
	free(elf->sections.items);
	free(elf->symbols.items);
	free(elf->functions.items);
}

void elf_file_close(struct elf_file *elf)
{
	if (elf->debug)
		release(elf->debug);
	free(elf->debug);
	free(elf->debug_path);
	release(elf);
	*elf = (struct elf_file){};
}
