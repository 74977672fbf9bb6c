// SPDX-License-Identifier: GPL-2.0
/*
 * The options that say which captures to read and which part of them to use, and the
 * reading itself. Several commands share them, and so behave alike.
 */
#include "cli/input.h"

struct input input = { .sources.tree = &input.tree };

static void take_id(const struct cli_option *option, char *value)
{
	if (!*value || value[strspn(value, "0123456789abcdefABCDEF")])
		usage_error("%s takes the leading hex digits of an id, not '%s'",
			    option_name(option), value);
	take_word(option, value);
}

void take_elf(const struct cli_option *option, char *value)
{
	struct elf_file *elf = xcalloc(1, sizeof(*elf));
	const char *error = elf_file_open(elf, value);

	if (error)
		die("cannot use --elf %s: %s", value, error);
	if (elf->module)
		*append(input.filter.modules) = elf;
	else
		*append(input.filter.programs) = elf;
}

static void take_memory(const struct cli_option *option, char *value)
{
	char *at = strrchr(value, '@'), *end = NULL;
	uint64_t address = 0;
	const char *error;

	/* A leading zero is hex that lacks its 0x more often than it is octal. */
	errno = 0;
	if (at && at != value && isdigit((unsigned char)at[1]) &&
	    !(at[1] == '0' && isdigit((unsigned char)at[2])))
		address = strtoull(at + 1, &end, 0);
	if (!end || *end || errno)
		usage_error("--memory takes FILE@ADDRESS, such as ram.bin@0x20000000, not '%s'",
			    value);
	*at = 0;
	error = ram_dumps_add(&input.memory, value, address);
	if (error)
		die("cannot use --memory %s: %s", value, error);
}

static void take_remap(const struct cli_option *option, char *value)
{
	char *equals = strchr(value, '=');

	if (!equals || equals == value)
		usage_error("--remap takes OLD=NEW, not '%s'", value);
	*equals = 0;
	*append(input.tree.remaps) = (struct remap){ .from = value, .to = equals + 1 };
}

static void take_build_dir(const struct cli_option *option, char *value)
{
	int error = folder_error(value);

	if (error)
		die("cannot use --build-dir %s: %s", value, strerror(error));
	*append(input.tree.build_dirs) = (struct build_dir){ .path = value };
}

static void take_pattern(const struct cli_option *option, char *value)
{
	*append(*(struct file_patterns *)option->target) = (struct file_pattern){ value };
}

static void take_root(const struct cli_option *option, char *value)
{
	int error = folder_error(value);

	if (error)
		die("cannot use --root %s: %s", value, strerror(error));
	input.sources.root = must(realpath(value, NULL));
}

const struct cli_option source_options[] = {
	{ "--include PATTERN", take_pattern, &input.sources.include,
	  "coverage of only these sources, such as 'fat/*'; can be repeated", .repeats = true },
	{ "--exclude PATTERN", take_pattern, &input.sources.exclude,
	  "leave out these sources; can be repeated", .repeats = true },
	{ "--all-sources", take_flag, &input.sources.all,
	  "count the headers of the kernel and the toolchain too" },
	{ "--root DIR", take_root,
	  .help = "where the sources are, and what their names start from (default: the top of the git repository)" },
	{ "--saved FILE", take_word, &input.sources.saved,
	  "add the coverage that 'export --format json' saved, such as that of another kernel; can be repeated",
	  .repeats = true },
	{},
};

const struct cli_option tree_options[] = {
	{ "--build-dir DIR", take_build_dir, .repeats = true,
	  .help = "look for .gcno files in a tree that has moved to DIR; can be repeated" },
	{ "--remap OLD=NEW", take_remap, .repeats = true,
	  .help = "replace the leading folders OLD of object paths; can be repeated" },
	{},
};

const struct cli_option memory_options[] = {
	{ "--memory FILE@ADDRESS", take_memory, .repeats = true,
	  .help = "with --elf, read the counters and tables from a raw dump of the memory that starts at ADDRESS, such as 0x20000000; repeat it for each region" },
	{ "--strict", take_flag, &input.strict, "exit with status 3 after a warning" },
	{},
};

const struct cli_option filter_options[] = {
	{ "--image NAME", take_word, &input.filter.images,
	  "only this image; this and the next three can be repeated", .repeats = true },
	{ "--build ID", take_id, &input.filter.builds,
	  "only the build whose id starts so, even if it is not the newest", .repeats = true },
	{ "--recording ID", take_id, &input.filter.recordings,
	  "only the recording whose id starts so", .repeats = true },
	{ "--label LABEL", take_word, &input.filter.labels,
	  "only the intervals with this label, in place of the totals", .repeats = true },
	{ "--quiescent", take_flag, &input.filter.quiescent,
	  "no instrumented function was in progress at a dump that does not say so" },
	{ .more = memory_options },
	{},
};

static void take_context(const struct cli_option *option, char *value)
{
	for (int context = 0; context < PROFBUF_CONTEXTS; context++) {
		if (streq(value, context_names[context])) {
			input.filter.contexts |= 1U << context;
			return;
		}
	}
	usage_error("--context takes task, softirq or interrupt, not '%s'", value);
}

const struct cli_option actor_options[] = {
	{ "--task PATTERN", take_word, &input.filter.tasks,
	  "only what the tasks of this name ran; can be repeated", .repeats = true },
	{ "--context KIND", take_context, .repeats = true,
	  .help = "only what ran in a task, a softirq or an interrupt; can be repeated" },
	{},
};

const struct cli_option input_options[] = {
	{ .more = tree_options },
	{ "--elf FILE", take_elf, .repeats = true,
	  .help = "a firmware's ELF file, which chooses its build and names its functions, or a stripped module's original .ko; repeat it for each" },
	{ .more = filter_options },
	{},
};

void input_need_program(void)
{
	if (input.filter.modules.count)
		die("cannot use --elf %s: it is a module, and this needs a linked program",
		    input.filter.modules.items[0]->path);
	for_each_value(program, input.filter.programs)
		if (program->debug_only)
			die("cannot use --elf %s: it is only a debug file, and this needs the code and data too; give the stripped file that links to it",
			    program->path);
}

/* Of several programs, the dumps are of the one that they prove. The others are for captures. */
static void read_memory(void)
{
	struct elf_files programs = input.filter.programs;
	const struct elf_file *dumped = NULL;
	AUTO_FREE struct buffer stream = {};

	input_need_program();
	if (!programs.count)
		usage_error("--memory needs --elf, which says where the counters are");
	for_each_value(program, programs)
		if (!dumped && (programs.count == 1 || ram_dumps_prove(input.memory, program)))
			dumped = program;
	if (!dumped)
		die("nothing shows that the dump is of any of these ELF files; give only one --elf, to see why");
	input_require(ram_dumps_capture(input.memory, dumped, &stream));
	capture_read_bytes(&input.capture, buffer_span(&stream), input.memory.items->path);
}

void input_read(struct words paths)
{
	const char *standard = "-";
	struct stat status;

	if (!paths.count && !input.memory.count)
		paths = (struct words){ &standard, 1 };
	for_each_value(path, paths) {
		if (!input.merging && streq(path, "-"))
			protect_fd(STDIN_FILENO);
		else if (!input.merging)
			protect_path(path);
	}
	/* With ">", the shell has emptied the file already, and reading it says so. */
	if (!fstat(STDOUT_FILENO, &status) && status.st_size && is_protected(&status))
		die("cannot write to standard output: %s", write_problem(-EPROTECTED));
	input.capture.spool_at = input.merging ? 0 : MAX_MEMORY_BEFORE_SPOOL;
	if (input.memory.count)
		read_memory();
	capture_read_files(&input.capture, paths);
	progress_clear();
	input_require(input.capture.arrivals);
}

void input_select(struct words paths)
{
	input_read(paths);
	input_require(selection_init(&input.selection, &input.capture, &input.filter));
	input_require(selections_have_files(&input.selection, &input.selection));
}

void input_profile(struct profile *profile, struct words paths, bool coverage)
{
	if (paths.count || input.memory.count || !input.sources.saved.count)
		input_select(paths);
	profile_init(profile, &input.selection, coverage ? &input.sources : NULL);
}

int input_finish(void)
{
	progress_clear();
	flush_output();
	for_each(diagnostic, diagnostics.list)
		message("%s%s", diagnostic->severity == DIAG_WARNING ? "warning: " : "",
			diagnostic->text);
	return diagnostics.worst >= (input.strict ? DIAG_WARNING : DIAG_ERROR) ? EXIT_PARTIAL :
										 EXIT_DONE;
}

void input_require(bool good)
{
	if (good)
		return;
	input_finish();
	exit(EXIT_FAILED);
}
