// SPDX-License-Identifier: GPL-2.0
/*
 * Checks of a .ko file. All that they look for is a string that stripping leaves in.
 */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/files.h"
#include "lib/doctor/checkup.h"
#include "lib/elf/unpack.h"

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

static void check_instrumentation(struct checkup *checkup, const char *path,
				  const struct buffer *file)
{
	if (find(file, "\0name=profbuf\0")) {
		diagnose(checkup, "file", HEALTH_GOOD, "%s is profbuf itself", path);
	} else if (find(file, "profbuf_anchor_v1\0")) {
		diagnose(checkup, "file", HEALTH_GOOD, "%s is instrumented%s%s%s%s", path,
			 find(file, ".gcda\0") ? "; coverage" : "",
			 find(file, "profbuf_value_") ? "; value profiles" : "",
			 find(file, "__cyg_profile_func_enter\0") ? "; timing" : "",
			 find(file, "profbuf_scope_enter\0") ? "; scopes" : "");
	} else {
		diagnose(checkup, "file", HEALTH_BAD,
			 "%s is not instrumented, so it can give only calls and samples", path);
		prescribe(checkup,
			  "build it with 'profbuf build --coverage -- make ...'; if you did, "
			  "look for GCOV_PROFILE := n, and at --include and --exclude");
	}
}

static void check_fit(struct checkup *checkup, const char *path, const struct buffer *file,
		      const char *vermagic)
{
	char *release = must(strndup(vermagic, strcspn(vermagic, " ")));

	if (checkup->release && strcmp(release, checkup->release) != 0) {
		diagnose(checkup, "file", HEALTH_BAD, "%s was built for %s, not for %s", path,
			 release, checkup->release);
		prescribe(checkup,
			  "build it against that kernel's headers, or name its own with --kdir");
	} else if (checkup->needs_signatures && !find(file, SIGNATURE_END)) {
		diagnose(checkup, "file", HEALTH_BAD, "%s is not signed", path);
		prescribe(checkup, "sign it with the kernel's scripts/sign-file, after any strip");
	}
	free(release);
}

void check_module_file(struct checkup *checkup, const char *path)
{
	struct buffer file = {};
	const char *failure = read_module(path, &file), *vermagic = NULL;

	buffer_add(&file, "", 1);
	if (file.size > SELFMAG && !memcmp(file.data, ELFMAG, SELFMAG))
		vermagic = find(&file, "vermagic=");
	if (failure || !vermagic) {
		diagnose(checkup, "file", HEALTH_BAD, "%s: %s", path,
			 failure ?: "not a kernel module");
		prescribe(checkup, FILE_REMEDY);
	} else {
		check_instrumentation(checkup, path, &file);
		check_fit(checkup, path, &file, strchr(vermagic, '=') + 1);
	}
	buffer_free(&file);
}
