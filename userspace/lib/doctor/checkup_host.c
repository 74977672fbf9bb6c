// SPDX-License-Identifier: GPL-2.0
/*
 * Checks of a machine that builds modules and reads their counters.
 */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/doctor/checkup.h"

#define OLDEST_KERNEL "5.10"
#define OLDEST_GCC 11

/* The first line that a program prints, or NULL. */
static char *first_line(char **words, bool *succeeded)
{
	char *path, *answer;
	posix_spawn_file_actions_t actions;
	FILE *output = must(tmpfile());
	int status;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
	path = xasprintf("/proc/self/fd/%d", fileno(output));
	*succeeded = !posix_spawnp(&child, *words, &actions, NULL, words, environ) &&
		     waitpid(child, &status, 0) == child && !status;
	answer = line_after(path, "");
	posix_spawn_file_actions_destroy(&actions);
	fclose(output);
	free(path);
	return answer;
}

/* The same, or NULL if the program fails. */
static char *ask(const char *program, const char *option)
{
	bool succeeded;
	char *answer = first_line((char *[]){ (char *)program, (char *)option, NULL }, &succeeded);

	if (succeeded)
		return answer;
	free(answer);
	return NULL;
}

/* The first word of a setting in one of the kernel's generated headers, or NULL. */
static char *setting(const char *kdir, const char *header, const char *name)
{
	char *path = xasprintf("%s/include/generated/%s", kdir, header);
	char *start = xasprintf("#define %s ", name), *value = line_after(path, start);
	char *word = value ? must(strdup(strtok(value, "\" ") ?: "")) : NULL;

	free(value);
	free(start);
	free(path);
	return word;
}

static bool is_set(const char *kdir, const char *option)
{
	char *value = setting(kdir, "autoconf.h", option);
	bool set = value;

	free(value);
	return set;
}

static bool check_headers(struct checkup *checkup, const char *kdir)
{
	checkup->release = setting(kdir, "utsrelease.h", "UTS_RELEASE");
	if (!checkup->release) {
		diagnose(checkup, "headers", HEALTH_BAD, "%s holds no kernel headers", kdir);
		prescribe(checkup, "install them (on Debian, linux-headers-$(uname -r)), "
				   "or name another kernel's with --kdir");
	} else if (strverscmp(checkup->release, OLDEST_KERNEL) < 0) {
		diagnose(checkup, "headers", HEALTH_BAD, "Linux %s is too old", checkup->release);
		prescribe(checkup, "use Linux " OLDEST_KERNEL " or later");
	} else if (!is_set(kdir, "CONFIG_MODULES")) {
		diagnose(checkup, "headers", HEALTH_BAD, "Linux %s has no modules",
			 checkup->release);
		prescribe(checkup, "set CONFIG_MODULES");
	} else {
		diagnose(checkup, "headers", HEALTH_GOOD, "Linux %s, in %s", checkup->release,
			 kdir);
	}
	return checkup->release;
}

/* Another release of gcov misreads the .gcno files, or refuses them. */
static void check_gcov(struct checkup *checkup, const char *version)
{
	long major = strtol(version, NULL, 10);
	char *banner = ask("gcov", "--version"), *wanted = xasprintf(") %ld.", major);

	if (banner && strstr(banner, wanted)) {
		diagnose(checkup, "gcov", HEALTH_GOOD, "%s", banner);
	} else {
		diagnose(checkup, "gcov", banner ? HEALTH_LIMITED : HEALTH_BAD,
			 "the compiler is GCC %ld, and gcov is %s", major, banner ?: "not on PATH");
		prescribe(checkup, "install and use gcov-%ld, as in 'lcov --gcov-tool gcov-%ld'",
			  major, major);
	}
	free(wanted);
	free(banner);
}

/* This builds the plugin, as a first build would. */
static void check_plugin(struct checkup *checkup, const char *compiler, const char *shipped)
{
	char *script = xasprintf("%s/userspace/gcc-plugin/find.sh", shipped);
	char *folder = xasprintf("%s/build/plugins", shipped);
	bool found;
	char *said = first_line((char *[]){ script, folder, (char *)compiler, NULL }, &found);

	if (found) {
		diagnose(checkup, "plugin", HEALTH_GOOD, "there is one for %s", compiler);
	} else {
		diagnose(checkup, "plugin", HEALTH_LIMITED,
			 "there is none, so coverage is slower, and exact only at rest");
		prescribe(checkup, "%s", said ?: "install profbuf again");
	}
	free(said);
	free(folder);
	free(script);
}

static void check_gcc(struct checkup *checkup, const char *compiler, const char *shipped)
{
	char *version = ask(compiler, "-dumpfullversion");

	if (!version) {
		diagnose(checkup, "compiler", HEALTH_BAD, "the kernel's, %s, is not on PATH",
			 compiler);
		prescribe(checkup, "install it, or give make another in CC");
	} else if (strtol(version, NULL, 10) < OLDEST_GCC) {
		diagnose(checkup, "compiler", HEALTH_BAD, "%s is GCC %s", compiler, version);
		prescribe(checkup, "give make GCC %d or later in CC", OLDEST_GCC);
	} else {
		diagnose(checkup, "compiler", HEALTH_GOOD, "%s is GCC %s", compiler, version);
		check_gcov(checkup, version);
		check_plugin(checkup, compiler, shipped);
	}
	free(version);
}

static void check_llvm(struct checkup *checkup, const char *subject, const char *program)
{
	char *banner = ask(program, "--version");

	if (banner) {
		diagnose(checkup, subject, HEALTH_GOOD, "%s: %s", program, banner);
	} else {
		diagnose(checkup, subject, HEALTH_BAD, "%s is not on PATH", program);
		prescribe(checkup, "install Clang and LLVM, as the kernel was built with them");
	}
	free(banner);
}

/* A kernel can be older than any compiler that profbuf supports. Its modules then need another. */
static bool check_kernels_gcc(struct checkup *checkup, const char *kdir)
{
	char *version = setting(kdir, "autoconf.h", "CONFIG_GCC_VERSION");
	long major = version ? strtol(version, NULL, 10) / 10000 : OLDEST_GCC;

	free(version);
	if (major >= OLDEST_GCC)
		return true;
	diagnose(checkup, "kernel's GCC", HEALTH_LIMITED, "GCC %ld is too old for coverage", major);
	prescribe(checkup, "give make GCC %d or later, as in CC=gcc", OLDEST_GCC);
	return false;
}

void check_build_host(struct checkup *checkup, const char *kdir, const char *shipped)
{
	char *compiler = NULL;

	if (!check_headers(checkup, kdir))
		return;
	if (is_set(kdir, "CONFIG_CC_IS_CLANG")) {
		check_llvm(checkup, "compiler", "clang");
		check_llvm(checkup, "gcov", "llvm-cov");
		return;
	}
	if (check_kernels_gcc(checkup, kdir))
		compiler = setting(kdir, "autoconf.h", "CONFIG_CC_VERSION_TEXT");
	check_gcc(checkup, compiler ?: "gcc", shipped);
	free(compiler);
}
