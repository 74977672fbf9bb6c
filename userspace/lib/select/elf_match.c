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

static void attach_program(struct selection *selection, const struct elf_file *elf)
{
	AUTO_FREE char *id = span_hex(buffer_span(&elf->identity));
	struct build *guess = NULL;
	size_t matches = 0, guesses = 0;

	for_each(build, selection->builds) {
		if (build->accepted && is_firmware(build) && streq(build->id, id)) {
			build->elf = elf;
			matches++;
		} else if (build->accepted && could_be(build, elf)) {
			guess = build;
			guesses++;
		}
	}
	if (matches || guesses != 1)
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
			"%s has no build id, so nothing shows that %s is the same build; link with --build-id and profbuf.ld",
			guess->name, elf->path);
}

void builds_attach_files(struct selection *selection)
{
	if (selection->filter.elf)
		attach_program(selection, selection->filter.elf);
	/* Of a stripped module and a whole one, the build gets the latter. */
	for_each_value(module, selection->filter.modules)
		for_each(build, selection->builds)
			if (!is_firmware(build) && streq(build->id, module->id) &&
			    (!build->module ||
			     build->module->symbols.count < module->symbols.count))
				build->module = module;
}

bool selection_has_program(const struct selection *selection)
{
	const struct elf_file *elf = selection->filter.elf;
	bool firmware = false;

	for_each(build, selection->builds)
		if (build->elf)
			return true;
	for_each(build, selection->builds) {
		if (!is_firmware(build) || !(build->chosen || build->superseded))
			continue;
		firmware = true;
		diag_error("%s is from another build (id %s, capture has %s for %s)", elf->path,
			   or_none(elf->id), or_none(build->id), build->name);
	}
	if (firmware)
		diag_error(
			"give the ELF file that the target ran, or run this one and capture again");
	else
		diag_error("the capture holds no firmware that %s could be; leave out --elf",
			   elf->path);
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

bool selections_have_modules(const struct selection *selection, const struct selection *other)
{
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
