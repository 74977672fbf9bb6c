// SPDX-License-Identifier: GPL-2.0
/*
 * Checks that a .ko file is instrumented, and that the kernel would load it. It searches
 * only for strings that stripping leaves in, so it needs no ELF library.
 */
#include "cli/doctor/doctor.h"

#define SIGNATURE_END "~Module signature appended~\n"

/* The length leaves out the literal's own NUL, and takes in any that are written. */
#define find(file, text) ((const char *)memmem((file)->data, (file)->size, text, sizeof(text) - 1))

#ifdef TARGET_ONLY
#define read_module read_file
#define FILE_REMEDY "give the path of a .ko file; this small tool needs it decompressed"
#else
#define read_module(path, file) read_unpacked(path, file, &(bool){ false })
#define FILE_REMEDY "give the path of a .ko file, which may be compressed"
#endif

static void check_instrumentation(const char *path, const struct buffer *file)
{
	if (find(file, "\0name=profbuf\0")) {
		add_result("file", CHECK_OK, "%s is profbuf itself", path);
	} else if (find(file, "profbuf_anchor_v1\0")) {
		add_result("file", CHECK_OK, "%s is instrumented%s%s%s%s", path,
			   find(file, ".gcda\0") ? "; coverage" : "",
			   find(file, "profbuf_value_") ? "; value profiles" : "",
			   find(file, "__cyg_profile_func_enter\0") ? "; timing" : "",
			   find(file, "profbuf_scope_enter\0") ? "; scopes" : "");
	} else {
		add_result("file", CHECK_FAIL,
			   "%s is not instrumented, so it can give only calls and samples", path);
		add_fix("build it with 'profbuf build --coverage -- make ...'; if you did, "
			"look for GCOV_PROFILE := n, and at --include and --exclude");
	}
}

static void check_fit(const char *path, const struct buffer *file, const char *vermagic)
{
	AUTO_FREE char *release = xstrndup(vermagic, strcspn(vermagic, " "));

	if (kernel_release && !streq(release, kernel_release)) {
		add_result("file", CHECK_FAIL, "%s was built for %s, not for %s", path, release,
			   kernel_release);
		add_fix("build it against that kernel's headers, or name its own with --kdir");
	} else if (kernel_needs_signatures && !find(file, SIGNATURE_END)) {
		add_result("file", CHECK_FAIL, "%s is not signed", path);
		add_fix("sign it with the kernel's scripts/sign-file, after any strip");
	}
}

void check_module_file(const char *path)
{
	AUTO_FREE struct buffer file = {};
	const char *failure = read_module(path, &file), *vermagic = NULL;

	buffer_add(&file, "", 1);
	if (file.size > SELFMAG && !memcmp(file.data, ELFMAG, SELFMAG))
		vermagic = find(&file, "vermagic=");
	if (failure || !vermagic) {
		add_result("file", CHECK_FAIL, "%s: %s", path, failure ?: "not a kernel module");
		add_fix(FILE_REMEDY);
	} else {
		check_instrumentation(path, &file);
		check_fit(path, &file, strchr(vermagic, '=') + 1);
	}
}
