// SPDX-License-Identifier: GPL-2.0
/*
 * Writes an ELF file that holds function symbols and no code. gprof takes its names from
 * such a file, so a profile can be read without the module or firmware that it describes.
 */
#include <gelf.h>
#include <sys/mman.h>

#include "lib/format/elf_file.h"

/* gprof -l visits every address of .text, so that holds only the last symbol. */
enum {
	CODE = 1,
	TEXT,
	SYMTAB,
	STRTAB
};

/* libelf points into @strings and @symbols until the file is written. */
struct elf_output {
	Elf *elf;
	struct buffer strings;
	void *symbols;
};

/* gprof prints names as they are, so control characters are escaped here. */
static uint32_t add_string(struct elf_output *writer, const char *text)
{
	AUTO_FREE char *printable = printable_text(text);
	uint32_t offset = writer->strings.size;

	buffer_add(&writer->strings, printable, strlen(printable) + 1);
	return offset;
}

/* gprof leaves these out of every report, along with their time. */
static bool hidden_by_gprof(const char *name)
{
	static const char *const names[] = {
		"mcount", "_mcount", "__mcount", "__mcount_internal", "_gprof_mcount", "__mcleanup",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (streq(name, names[i]))
			return true;
	return false;
}

static Elf_Data *add_section(Elf *elf, GElf_Shdr header, Elf_Type type, void *bytes)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);

	if (!data || !gelf_update_shdr(section, &header))
		return NULL;
	data->d_type = type;
	data->d_buf = bytes;
	data->d_size = header.sh_size;
	data->d_align = header.sh_addralign;
	return data;
}

static bool add_header(Elf *elf, const struct target *target)
{
	GElf_Ehdr header;

	if (!gelf_newehdr(elf, elf_word(target) == 8 ? ELFCLASS64 : ELFCLASS32) ||
	    !gelf_getehdr(elf, &header))
		return false;
	header.e_ident[EI_DATA] = target->big_endian ? ELFDATA2MSB : ELFDATA2LSB;
	header.e_type = ET_EXEC;
	header.e_machine = target->machine;
	header.e_version = EV_CURRENT;
	header.e_shstrndx = STRTAB;
	return gelf_update_ehdr(elf, &header);
}

static bool add_code(struct elf_output *writer, const char *name, struct elf_symbols symbols)
{
	GElf_Shdr header = {
		.sh_name = add_string(writer, name),
		.sh_type = SHT_NOBITS,
		.sh_flags = SHF_ALLOC | SHF_EXECINSTR,
		.sh_addr = UINT64_MAX,
		.sh_addralign = 1,
	};
	uint64_t end = 0;

	for_each(symbol, symbols) {
		header.sh_addr = MIN(header.sh_addr, symbol->address);
		end = MAX(end, symbol->address + symbol->size);
	}
	header.sh_size = end - header.sh_addr;
	return add_section(writer->elf, header, ELF_T_BYTE, NULL);
}

/*
 * Every symbol is global. gprof drops a local one whose name it dislikes, such as
 * foo.isra.0, and credits its calls and time to the function before it.
 */
static bool add_symbols(struct elf_output *writer, struct elf_symbols symbols)
{
	GElf_Shdr header = {
		.sh_name = add_string(writer, ".symtab"),
		.sh_type = SHT_SYMTAB,
		.sh_size = gelf_fsize(writer->elf, ELF_T_SYM, symbols.count + 1, EV_CURRENT),
		.sh_link = STRTAB,
		.sh_info = 1,
		.sh_addralign = 8,
	};
	Elf_Data *data;

	writer->symbols = xcalloc(1, header.sh_size);
	data = add_section(writer->elf, header, ELF_T_SYM, writer->symbols);
	for_each(symbol, symbols) {
		const char *suffix = hidden_by_gprof(symbol->name) ? "@" : "";
		AUTO_FREE char *name = xasprintf("%s%s", symbol->name, suffix);
		GElf_Sym raw = {
			.st_name = add_string(writer, name),
			.st_info = GELF_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx = symbol == array_last(symbols) ? TEXT : CODE,
			.st_value = symbol->address,
			.st_size = symbol->size,
		};

		if (!gelf_update_sym(data, (int)(symbol - symbols.items) + 1, &raw))
			return false;
	}
	return true;
}

static bool add_strings(struct elf_output *writer)
{
	GElf_Shdr header = {
		.sh_name = add_string(writer, ".strtab"),
		.sh_type = SHT_STRTAB,
		.sh_addralign = 1,
	};

	header.sh_size = writer->strings.size;
	return add_section(writer->elf, header, ELF_T_BYTE, writer->strings.data);
}

const char *elf_write_symbols(struct buffer *out, const struct target *target,
			      struct elf_symbols symbols)
{
	AUTO_CLOSE int fd = memfd_create("symbols.elf", MFD_CLOEXEC); /* libelf needs a file */
	struct elf_output writer = {};
	int64_t size = -1;

	if (fd < 0)
		return strerror(errno);
	add_string(&writer, "");
	elf_version(EV_CURRENT);
	writer.elf = elf_begin(fd, ELF_C_WRITE, NULL);
	if (writer.elf && add_header(writer.elf, target) &&
	    add_code(&writer, ".code", (struct elf_symbols){ symbols.items, symbols.count - 1 }) &&
	    add_code(&writer, ".text", (struct elf_symbols){ array_last(symbols), 1 }) &&
	    add_symbols(&writer, symbols) && add_strings(&writer))
		size = elf_update(writer.elf, ELF_C_WRITE);
	elf_end(writer.elf);
	buffer_free(&writer.strings);
	free(writer.symbols);
	if (size < 0)
		return elf_errmsg(-1);
	if (pread(fd, buffer_extend(out, size), size, 0) != size)
		return "cannot read it back from memory";
	return NULL;
}
