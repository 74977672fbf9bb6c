// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/input.h"
#include "lib/base/alloc.h"
#include "lib/base/files.h"
#include "lib/base/limits.h"
#include "lib/base/progress.h"
#include "lib/log/captures.h"
#include "lib/model/modules.h"
#include "lib/stream/reader.h"

static void add_id(struct words *words, const char *option)
{
	if (!*optarg || optarg[strspn(optarg, "0123456789abcdefABCDEF")])
		usage_error("%s takes the leading hex digits of an id, not '%s'", option, optarg);
	*append(words->list, words->count) = optarg;
}

static void open_elf(struct input *input)
{
	struct filter *filter = &input->filter;
	struct elf_file elf;
	const char *error = elf_file_open(&elf, optarg);

	if (error)
		die("cannot use --elf %s: %s", optarg, error);
	if (elf.module) {
		*append(input->modules, filter->module_count) = elf;
		filter->modules = input->modules;
		return;
	}
	if (filter->elf)
		usage_error("--elf takes any number of modules, but only one linked program");
	input->elf = elf;
	filter->elf = &input->elf;
}

void input_need_program(const struct input *input)
{
	if (input->filter.module_count)
		die("cannot use --elf %s: it is a module, and this needs a linked program",
		    input->modules->path);
	if (input->elf.debug_only)
		die("cannot use --elf %s: it is only a debug file, and this needs the code and data too; give the stripped file that links to it",
		    input->elf.path);
}

static void add_dump(struct input *input)
{
	char *at = strrchr(optarg, '@'), *end = NULL;
	uint64_t address = 0;
	const char *error;

	/* A leading zero is hex that lacks its 0x more often than it is octal. */
	errno = 0;
	if (at && at != optarg && isdigit((unsigned char)at[1]) &&
	    !(at[1] == '0' && isdigit((unsigned char)at[2])))
		address = strtoull(at + 1, &end, 0);
	if (!end || *end || errno)
		usage_error("--memory takes FILE@ADDRESS, such as ram.bin@0x20000000, not '%s'",
			    optarg);
	*at = 0;
	protect_path(optarg);
	error = memory_add(&input->memory, optarg, address);
	if (error)
		die("cannot use --memory %s: %s", optarg, error);
}

static void add_remap(struct remaps *remaps, char *text)
{
	char *equals = strchr(text, '=');

	if (!equals || equals == text)
		usage_error("--remap takes OLD=NEW, not '%s'", text);
	*equals = 0;
	*append(remaps->list, remaps->count) = (struct remap){ .from = text, .to = equals + 1 };
}

static void add_build_dir(struct build_dirs *dirs, const char *path)
{
	struct stat status;
	int error = stat(path, &status) ? errno : 0;

	if (error || !S_ISDIR(status.st_mode))
		die("cannot use --build-dir %s: %s", path, strerror(error ? error : ENOTDIR));
	*append(dirs->list, dirs->count) = (struct build_dir){ .path = path };
}

void input_option(struct input *input, int option)
{
	struct filter *filter = &input->filter;

	if (option == OPTION_STRICT)
		input->strict = true;
	else if (option == OPTION_IMAGE)
		*append(filter->images.list, filter->images.count) = optarg;
	else if (option == OPTION_BUILD)
		add_id(&filter->builds, "--build");
	else if (option == OPTION_RECORDING)
		add_id(&filter->recordings, "--recording");
	else if (option == OPTION_LABEL)
		*append(filter->labels.list, filter->labels.count) = optarg;
	else if (option == OPTION_QUIESCENT)
		filter->quiescent = true;
	else if (option == OPTION_ELF)
		open_elf(input);
	else if (option == OPTION_MEMORY)
		add_dump(input);
	else if (option == OPTION_REMAP)
		add_remap(&input->remaps, optarg);
	else if (option == OPTION_BUILD_DIR)
		add_build_dir(&input->build_dirs, optarg);
}

void input_give_up(struct input *input)
{
	input_finish(input);
	exit(EXIT_FAILED);
}

static void read_memory(struct input *input)
{
	struct buffer stream = {};
	struct reader reader;

	input_need_program(input);
	if (!input->filter.elf)
		usage_error("--memory needs --elf, which says where the counters are");
	if (!memory_capture(&input->memory, &input->elf, &stream, &input->findings))
		input_give_up(input);
	reader_init(&reader, &input->capture);
	reader_feed(&reader, stream.data, stream.size);
	reader_end_file(&reader, input->memory.dumps->path, &input->findings);
	reader_end(&reader);
	buffer_free(&stream);
}

static void protect_captures(const struct input *input, int argc, char **argv)
{
	if (optind == argc && !input->memory.count)
		protect_fd(STDIN_FILENO);
	for (int i = optind; i < argc; i++) {
		if (strcmp(argv[i], "-") != 0)
			protect_path(argv[i]);
		else
			protect_fd(STDIN_FILENO);
	}
}

void input_read(struct input *input, int argc, char **argv)
{
	struct stat status;

	if (!input->may_be_output)
		protect_captures(input, argc, argv);
	/* With ">", the shell has emptied the file already, and reading it says so. */
	if (!fstat(STDOUT_FILENO, &status) && status.st_size && is_protected(&status))
		die("cannot write to standard output: %s", write_problem(-EPROTECTED));
	if (!input->keeps_records)
		input->capture.spool_at = MAX_MEMORY_BEFORE_SPOOL;
	if (input->memory.count)
		read_memory(input);
	if (optind < argc)
		captures_read(&input->capture, argv + optind, argc - optind, &input->findings);
	else if (!input->memory.count)
		captures_read(&input->capture, (char *[]){ "-" }, 1, &input->findings);
	progress_clear();
	if (!input->capture.arrivals)
		input_give_up(input);
}

void input_select(struct input *input)
{
	const struct selection *selection = &input->selection;

	if (!selection_init(&input->selection, &input->capture, &input->filter, &input->findings) ||
	    !modules_all_used(&input->filter, &selection, 1, &input->findings))
		input_give_up(input);
}

bool input_tree_matched(struct input *input)
{
	bool matched = true, searched = false, used = false;

	for (size_t i = 0; i < input->remaps.count; i++) {
		if (input->remaps.list[i].used)
			continue;
		findings_add(
			&input->findings, FINDING_PARTIAL,
			"no object's path starts with '%s' of --remap; 'profbuf inspect --objects' lists them",
			input->remaps.list[i].from);
		matched = false;
	}
	for (size_t i = 0; i < input->build_dirs.count; i++) {
		searched |= input->build_dirs.list[i].searched;
		used |= input->build_dirs.list[i].used;
	}
	if (searched && !used)
		findings_add(
			&input->findings, FINDING_PARTIAL,
			"--build-dir holds the .gcno of no object; give the tree that was built");
	return matched && searched == used;
}

int input_finish(struct input *input)
{
	const struct findings *findings = &input->findings;
	bool partial = findings->worst >= (input->strict ? FINDING_WARNING : FINDING_PARTIAL);

	progress_clear();
	flush_output();
	for (size_t i = 0; i < findings->count; i++)
		message("%s%s", findings->list[i].severity == FINDING_WARNING ? "warning: " : "",
			findings->list[i].text);
	findings_free(&input->findings);
	selection_free(&input->selection);
	capture_free(&input->capture);
	memory_free(&input->memory);
	elf_file_close(&input->elf);
	for (size_t i = 0; i < input->filter.module_count; i++)
		elf_file_close(&input->modules[i]);
	free(input->modules);
	free(input->filter.images.list);
	free(input->filter.builds.list);
	free(input->filter.recordings.list);
	free(input->filter.labels.list);
	free(input->remaps.list);
	free(input->build_dirs.list);
	return partial ? EXIT_PARTIAL : EXIT_DONE;
}
