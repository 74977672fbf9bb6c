// SPDX-License-Identifier: GPL-2.0
/*
 * Joins the ELF files that the user gave with --elf to the builds in a capture, by build id,
 * and explains the mismatch when a file belongs to none of them.
 */
#include "lib/select/select.h"

static const char *or_none(const char *id)
{
	return *id ? id : "none";
}

/* For a build whose id cannot be compared. An image whose own record is lost has no loads. */
static bool could_be(const struct build *build, const struct elf_file *elf)
{
	if (build->target.machine && build->target.machine != elf->target.machine)
		return false;
	if (*build->id)
		return elf->id_hidden && is_firmware(build);
	return is_firmware(build) ? !elf->id_bracketed : !build->loads;
}

static bool has_id_of(const struct build *build, const struct elf_file *elf)
{
	AUTO_FREE char *id = span_hex(buffer_span(&elf->identity));

	return is_firmware(build) && streq(build->id, id);
}

/* Of a stripped file and a whole one, a build gets the latter. */
static void offer(const struct elf_file **kept, const struct elf_file *elf)
{
	if (!*kept || (*kept)->symbols.count < elf->symbols.count)
		*kept = elf;
}

static bool has_program(const struct selection *selection, const struct elf_file *elf)
{
	for_each(build, selection->builds)
		if (build->elf == elf || (build->elf && has_id_of(build, elf)))
			return true;
	return false;
}

/* Whether @elf is the only program without a build that @build could be. */
static bool is_only_claim(const struct selection *selection, const struct build *build,
			  const struct elf_file *elf)
{
	for_each_value(other, selection->filter.programs)
		if (span_compare(buffer_span(&other->identity), buffer_span(&elf->identity)) &&
		    !has_program(selection, other) && could_be(build, other))
			return false;
	return true;
}

static void attach_by_elimination(struct selection *selection, const struct elf_file *elf)
{
	struct build *guess = NULL;
	size_t guesses = 0;

	for_each(build, selection->builds) {
		if (build->accepted && !build->elf && could_be(build, elf)) {
			guess = build;
			guesses++;
		}
	}
	if (guesses != 1 || !is_only_claim(selection, guess, elf))
		return;
	guess->elf = elf;
	guess->flags |= PROFBUF_IMAGE_ELF_ADDRESSES;
	guess->target = elf->target;
	if (*guess->id)
		diag_warning(
			"%s is a debug file without the build id, so nothing shows that it fits %s; give the stripped file that links to it",
			elf->path, guess->name);
	else
		diag_warning(
			"%s has no build id, so nothing shows that %s is the same build; link with PROFBUF_LDFLAGS",
			guess->name, elf->path);
}

void builds_attach_files(struct selection *selection)
{
	for_each(build, selection->builds) {
		for_each_value(program, selection->filter.programs)
			if (build->accepted && has_id_of(build, program))
				offer(&build->elf, program);
		for_each_value(module, selection->filter.modules)
			if (!is_firmware(build) && streq(build->id, module->id))
				offer(&build->module, module);
	}
	for_each_value(program, selection->filter.programs)
		if (!has_program(selection, program))
			attach_by_elimination(selection, program);
}

static void explain_program(const struct selection *selection, const struct elf_file *elf)
{
	bool firmware = false, doubt = false;

	for_each(build, selection->builds) {
		if (!is_firmware(build) || build->elf || !(build->chosen || build->superseded))
			continue;
		firmware = true;
		doubt |= !*build->id && could_be(build, elf);
		diag_error("%s is from another build (id %s, capture has %s for %s)", elf->path,
			   or_none(elf->id), or_none(build->id), build->name);
	}
	if (doubt)
		diag_error(
			"without build ids, files cannot be paired with images; link with --build-id, or give one --elf with its --image");
	else if (firmware)
		diag_error(
			"give the ELF file that the target ran, or run this one and capture again");
	else
		diag_error("the capture holds no firmware that %s could be; leave out %s--elf",
			   elf->path, selection->filter.programs.count > 1 ? "that " : "");
}

bool selection_has_program(const struct selection *selection)
{
	for_each(build, selection->builds)
		if (build->elf)
			return true;
	for_each_value(program, selection->filter.programs)
		explain_program(selection, program);
	return false;
}

static bool has_module(const struct selection *selection, const struct elf_file *module)
{
	for_each(build, selection->builds) {
		if (!build->module || !streq(build->id, module->id))
			continue;
		if (build->superseded)
			diag_warning("%s is an older build of %s; choose it with --build %s",
				     module->path, build->name, build->id);
		return true;
	}
	return false;
}

bool selections_have_files(const struct selection *selection, const struct selection *other)
{
	for_each_value(program, selection->filter.programs) {
		if (has_program(selection, program) || has_program(other, program))
			continue;
		explain_program(selection, program);
		return false;
	}
	for_each_value(module, selection->filter.modules) {
		const char *file = path_base_name(module->path);

		if (has_module(selection, module) || has_module(other, module))
			continue;
		diag_error("%s is no build that the capture holds (id %s)", module->path,
			   module->id);
		for_each(build, selection->builds)
			if (starts_with(file, build->name) && file[strlen(build->name)] == '.')
				diag_error("the capture has %s for %s", or_none(build->id),
					   build->name);
		diag_error(
			"give the .ko that the target loaded, or load this one and capture again");
		return false;
	}
	return true;
}
