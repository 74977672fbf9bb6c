// SPDX-License-Identifier: GPL-2.0
/*
 * Turns the version word of a .gcno, a .gcda or a compiler's table into a release and a name.
 */
#include "lib/format/gcov.h"

static int minor_version(uint32_t version)
{
	return (int)(version >> 8 & 0xff) - '0';
}

/* "408*" up to Clang 19 and then "B11*", unless -coverage-version gave another. */
int clang_format_version(uint32_t version)
{
	int first = version >> 24, minor = minor_version(version);
	int major = first >= '1' && first <= '9' ? first - '0' : profbuf_gcc_major(version);

	return major >= 0 && minor >= 0 && minor <= 9 ? 10 * major + minor : -1;
}

struct compiler_name compiler_name(uint32_t compiler, uint32_t version)
{
	bool gcc = compiler == PROFBUF_COMPILER_GCC || compiler == PROFBUF_COMPILER_PLUGIN;
	bool clang = compiler == PROFBUF_COMPILER_CLANG;
	struct compiler_name name;

	if (gcc && profbuf_gcc_major(version) >= 0)
		snprintf(name.text, sizeof(name.text), "GCC %d.%d", profbuf_gcc_major(version),
			 minor_version(version));
	else if (clang && clang_format_version(version) >= 0)
		snprintf(name.text, sizeof(name.text), "Clang, in the format of GCC %d.%d",
			 clang_format_version(version) / 10, minor_version(version));
	else
		snprintf(name.text, sizeof(name.text), "%s, version word %08x",
			 clang ? "Clang" : "a compiler", version);
	return name;
}
