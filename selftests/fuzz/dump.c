// SPDX-License-Identifier: GPL-2.0
/*
 * An ELF file and a dump of the RAM that it describes, through --elf and --memory. In place
 * of the dump, a module has a capture, and either kind of file may have its debug file.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host.h"

/* seeds.sh links the data there. */
#define RAM 0x20000000

static void use_dump(const struct elf_file *elf, struct buffer contents)
{
	struct ram_dump dump = { "dump", RAM, contents };
	AUTO_FREE struct buffer stream = {};
	AUTO_FREE struct ranges missing = {};

	firmware_cost(elf);
	ram_dumps_missing((struct ram_dumps){ &dump, 1 }, elf, &missing);
	if (contents.size && ram_dumps_capture((struct ram_dumps){ &dump, 1 }, elf, &stream))
		run_commands(&stream, elf);
	diagnostics_clear();
}

/* All that elf_file_open() does to one file, but for libdwfl's search. */
static bool open_file(struct elf_file *elf, const struct buffer *contents)
{
	int fd = memfd_create("elf", MFD_CLOEXEC);
	int error = write_all(fd, contents->data, contents->size);
	char *path = xasprintf("/proc/self/fd/%d", fd);
	struct buffer image = {};
	bool good;

	assert(!error);
	*elf = (struct elf_file){ .path = "elf" };
	good = !read_unpacked(path, &elf->contents, &elf->packed) && !elf_file_parse(elf) &&
	       !unpack_sections(elf, &image);
	buffer_free(&image);
	free(path);
	close(fd);
	return good;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buffer first, second;
	struct elf_file elf;
	bool good;

	split_input(data, size, &first, &second);
	good = open_file(&elf, &first);
	if (good && second.size > SELFMAG && !memcmp(second.data, ELFMAG, SELFMAG)) {
		elf.debug = xcalloc(1, sizeof(*elf.debug));
		good = open_file(elf.debug, &second) && !elf_file_adopt(&elf);
	}
	if (good && elf.module)
		run_commands(&second, &elf);
	else if (good && elf.symbols.count)
		use_dump(&elf, second);
	elf_file_close(&elf);
	buffer_free(&first);
	buffer_free(&second);
	return 0;
}
