// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/message.h"
#include "lib/export/symfile.h"

/* gprof -l visits every address of .text, so that holds only the last symbol. */
enum {
	CODE = 1,
	TEXT,
	SYMTAB,
	STRTAB
};

/* What libelf points into until the file is written. */
struct tables {
	FILE *strings;
	char *text;
	size_t text_size;
	void *symbols;
};

/* gprof prints names as they are, so control characters are escaped here. */
static uint32_t add_string(struct tables *tables, const char *text)
{
	long offset = ftell(tables->strings);

	put_text(tables->strings, text);
	fputc('\0', tables->strings);
	return offset;
}

/* gprof leaves these out of every report, along with their time. */
static bool hidden_by_gprof(const char *name)
{
	static const char *const names[] = {
		"mcount", "_mcount", "__mcount", "__mcount_internal", "_gprof_mcount", "__mcleanup",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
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

	if (!gelf_newehdr(elf, symfile_word(target) == 8 ? ELFCLASS64 : ELFCLASS32) ||
	    !gelf_getehdr(elf, &header))
		return false;
	header.e_ident[EI_DATA] = target->big_endian ? ELFDATA2MSB : ELFDATA2LSB;
	header.e_type = ET_EXEC;
	header.e_machine = target->machine;
	header.e_version = EV_CURRENT;
	header.e_shstrndx = STRTAB;
	return gelf_update_ehdr(elf, &header);
}

static bool add_code(Elf *elf, struct tables *tables, const char *name,
		     const struct symfile_entry *entries, size_t count)
{
	GElf_Shdr header = {
		.sh_name = add_string(tables, name),
		.sh_type = SHT_NOBITS,
		.sh_flags = SHF_ALLOC | SHF_EXECINSTR,
		.sh_addr = UINT64_MAX,
		.sh_addralign = 1,
	};
	uint64_t end = 0;

	for (size_t i = 0; i < count; i++) {
		if (entries[i].start < header.sh_addr)
			header.sh_addr = entries[i].start;
		if (entries[i].end > end)
			end = entries[i].end;
	}
	header.sh_size = end - header.sh_addr;
	return add_section(elf, header, ELF_T_BYTE, NULL);
}

/*
 * Every symbol is global. gprof drops a local one whose name it dislikes, such as
 * foo.isra.0, and credits its calls and time to the function before it.
 */
static bool add_symbols(Elf *elf, struct tables *tables, const struct symfile_entry *entries,
			size_t count)
{
	GElf_Shdr header = {
		.sh_name = add_string(tables, ".symtab"),
		.sh_type = SHT_SYMTAB,
		.sh_size = gelf_fsize(elf, ELF_T_SYM, count + 1, EV_CURRENT),
		.sh_link = STRTAB,
		.sh_info = 1,
		.sh_addralign = 8,
	};
	Elf_Data *data;

	tables->symbols = xcalloc(1, header.sh_size);
	data = add_section(elf, header, ELF_T_SYM, tables->symbols);
	for (size_t i = 0; data && i < count; i++) {
		const char *name = entries[i].name;
		char *shown = xasprintf("%s%s", name, hidden_by_gprof(name) ? "@" : "");
		GElf_Sym symbol = {
			.st_name = add_string(tables, shown),
			.st_info = GELF_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx = i < count - 1 ? CODE : TEXT,
			.st_value = entries[i].start,
			.st_size = entries[i].end - entries[i].start,
		};

		free(shown);
		if (!gelf_update_sym(data, (int)i + 1, &symbol))
			return false;
	}
	return data;
}

static bool add_strings(Elf *elf, struct tables *tables)
{
	GElf_Shdr header = {
		.sh_name = add_string(tables, ".strtab"),
		.sh_type = SHT_STRTAB,
		.sh_addralign = 1,
	};

	if (fflush(tables->strings) || ferror(tables->strings))
		die("out of memory");
	header.sh_size = tables->text_size;
	return add_section(elf, header, ELF_T_BYTE, tables->text);
}

/* Returns the file's size, or -1 with libelf's error set. */
static int64_t write_elf(int fd, const struct target *target, const struct symfile_entry *entries,
			 size_t count)
{
	struct tables tables = { 0 };
	int64_t size = -1;
	Elf *elf;

	tables.strings = must(open_memstream(&tables.text, &tables.text_size));
	add_string(&tables, "");
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_WRITE, NULL);
	if (elf && add_header(elf, target) && add_code(elf, &tables, ".code", entries, count - 1) &&
	    add_code(elf, &tables, ".text", &entries[count - 1], 1) &&
	    add_symbols(elf, &tables, entries, count) && add_strings(elf, &tables))
		size = elf_update(elf, ELF_C_WRITE);
	elf_end(elf);
	fclose(tables.strings);
	free(tables.text);
	free(tables.symbols);
	return size;
}

const char *symfile_encode(struct buffer *out, const struct target *target,
			   const struct symfile_entry *entries, size_t count)
{
	int fd = memfd_create("symbols.elf", MFD_CLOEXEC); /* libelf only writes to a file */
	const char *error = NULL;
	int64_t size;

	if (fd < 0)
		return strerror(errno);
	size = write_elf(fd, target, entries, count);
	if (size < 0)
		error = elf_errmsg(-1);
	else if (pread(fd, buffer_extend(out, size), size, 0) != size)
		error = "cannot read it back from memory";
	close(fd);
	return error;
}
