// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "lib/gcov/compiler.h"

/* A version word reads like "B22*": tens from 'A', units, minor version, phase. */
int gcc_major_version(uint32_t version)
{
	int tens = (int)(version >> 24) - 'A', units = (int)(version >> 16 & 0xff) - '0';

	return tens >= 0 && tens < 26 && units >= 0 && units <= 9 ? 10 * tens + units : -1;
}

/* "408*" up to Clang 19 and then "B11*", unless -coverage-version gave another. */
int clang_format_version(uint32_t version)
{
	int first = version >> 24, minor = (int)(version >> 8 & 0xff) - '0';
	int major = first >= '1' && first <= '9' ? first - '0' : gcc_major_version(version);

	return major >= 0 && minor >= 0 && minor <= 9 ? 10 * major + minor : -1;
}

bool compiler_is_gcc(uint32_t compiler)
{
	return compiler == PROFBUF_COMPILER_GCC || compiler == PROFBUF_COMPILER_PLUGIN;
}

struct compiler_name compiler_name(uint32_t compiler, uint32_t version)
{
	struct compiler_name name;

	if (compiler_is_gcc(compiler) && gcc_major_version(version) >= 0)
		snprintf(name.text, sizeof(name.text), "GCC %d.%d", gcc_major_version(version),
			 (int)(version >> 8 & 0xff) - '0');
	else if (compiler == PROFBUF_COMPILER_CLANG && clang_format_version(version) >= 0)
		snprintf(name.text, sizeof(name.text), "Clang, in the format of GCC %d.%d",
			 clang_format_version(version) / 10, clang_format_version(version) % 10);
	else
		snprintf(name.text, sizeof(name.text), "%s, version word %08x",
			 compiler == PROFBUF_COMPILER_CLANG ? "Clang" : "a compiler", version);
	return name;
}
