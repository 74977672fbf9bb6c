// SPDX-License-Identifier: GPL-2.0
/*
 * Undoes the compression of an ELF file: of the whole, as Kbuild installs modules, and of
 * those of its sections that libdw may not be able to read.
 */
#include <archive.h>
#include <gelf.h>

#include "lib/base/limits.h"
#include "lib/format/elf_file.h"

#define BLOCK (64 << 10)

/* ELFCOMPRESS_ZSTD, which older headers lack. */
#define SECTION_ZSTD 2

/* Appends what @packed holds to @out, which may not grow past @limit. */
static const char *unpack(struct span packed, struct buffer *out, uint64_t limit)
{
	struct archive *archive = must(archive_read_new());
	struct archive_entry *entry;
	ssize_t got = -1;

	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_format_raw(archive);
	if (!archive_read_open_memory(archive, packed.data, packed.size) &&
	    !archive_read_next_header(archive, &entry)) {
		do {
			got = archive_read_data(archive, buffer_extend(out, BLOCK), BLOCK);
			out->size -= BLOCK - (got > 0 ? got : 0);
		} while (got > 0 && out->size <= limit);
	}
	archive_read_free(archive);
	if (got > 0)
		return "it expands past the limit for a file of its size; decompress it first";
	return got ? "its compressed data is cut short or damaged; copy it again" : NULL;
}

const char *read_unpacked(const char *path, struct buffer *contents, bool *packed)
{
	const char *error = read_file(path, contents);
	struct buffer file = *contents;

	protect_path(path);
	*packed = !error && file.size >= SELFMAG && memcmp(file.data, ELFMAG, SELFMAG) != 0;
	if (!*packed)
		return error;
	*contents = (struct buffer){};
	error = unpack(buffer_span(&file), contents, allowed_unpacked(file.size));
	buffer_free(&file);
	return error;
}

/* A section's header begins with two 32-bit fields, and then has these as words. */
static void rewrite_header(const struct elf_file *elf, uint8_t *at, const GElf_Shdr *header)
{
	const uint64_t words[] = { header->sh_flags, header->sh_addr, header->sh_offset,
				   header->sh_size };
	AUTO_FREE struct buffer fields = { .big_endian = elf->target.big_endian };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		buffer_number(&fields, words[i], elf->target.word);
	memcpy(at + 2 * sizeof(uint32_t), fields.data, fields.size);
}

const char *unpack_sections(const struct elf_file *elf, struct buffer *image)
{
	size_t head = gelf_fsize(elf->handle, ELF_T_CHDR, 1, EV_CURRENT);
	size_t entry = gelf_fsize(elf->handle, ELF_T_SHDR, 1, EV_CURRENT);
	const struct buffer *file = &elf->contents;
	Elf_Scn *section = NULL;
	const char *error = NULL;
	GElf_Shdr header;
	GElf_Ehdr start;

	gelf_getehdr(elf->handle, &start);
	while (!error && (section = elf_nextscn(elf->handle, section))) {
		uint64_t entry_offset = start.e_shoff + elf_ndxscn(section) * entry;
		struct span packed;

		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED) ||
		    header.sh_size < head || header.sh_size > file->size ||
		    header.sh_offset > file->size - header.sh_size ||
		    entry_offset > file->size - entry ||
		    elf_file_number(elf, file->data + header.sh_offset, 4) != SECTION_ZSTD)
			continue;
		packed = (struct span){ file->data + header.sh_offset + head,
					header.sh_size - head };
		if (!image->size)
			buffer_add(image, file->data, file->size);
		header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
		header.sh_offset = image->size;
		error = unpack(packed, image, allowed_unpacked(file->size));
		header.sh_size = image->size - header.sh_offset;
		rewrite_header(elf, image->data + entry_offset, &header);
	}
	return error;
}
