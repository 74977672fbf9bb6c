// SPDX-License-Identifier: GPL-2.0
/*
 * An ELF file and a dump of the RAM that it describes, through --elf and --memory.
 */
#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host.h"
#include "lib/base/alloc.h"
#include "lib/base/files.h"
#include "lib/elf/cost.h"
#include "lib/elf/memory.h"

/* seeds.sh links the data there. */
#define RAM 0x20000000

static void use_dump(const struct elf_file *elf, struct buffer contents)
{
	struct dump dump = { "dump", RAM, contents };
	struct findings findings = {};
	struct buffer stream = {};
	struct cost cost;

	cost_measure(&cost, elf, &findings);
	if (contents.size && memory_capture(&(struct memory){ &dump, 1 }, elf, &stream, &findings))
		run_commands(&stream, elf);
	buffer_free(&stream);
	findings_free(&findings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("elf", MFD_CLOEXEC), error;
	char *path = xasprintf("/proc/self/fd/%d", fd);
	struct buffer program, ram;
	struct elf_file elf;

	split_input(data, size, &program, &ram);
	error = write_all(fd, program.data, program.size);
	assert(!error);
	if (!elf_file_open(&elf, path))
		use_dump(&elf, ram);
	elf_file_close(&elf);
	buffer_free(&program);
	buffer_free(&ram);
	free(path);
	close(fd);
	return 0;
}
