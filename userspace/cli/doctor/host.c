// SPDX-License-Identifier: GPL-2.0
/*
 * Checks a machine that builds modules and reads their counters: the kernel's headers,
 * the compiler that built the kernel, its gcov, and profbuf's plugin for it.
 */
#include "cli/doctor/doctor.h"

#define OLDEST_KERNEL "5.10"
#define OLDEST_GCC 11

/* The first line that a program prints, or NULL. */
static char *first_line(char **words, bool *succeeded)
{
	AUTO_FREE struct buffer output = {};
	struct span text, line;

	*succeeded = !program_run((const char *const *)words, (struct span){}, &output);
	text = buffer_span(&output);
	return span_next_line(&text, &line) ? span_text(line) : NULL;
}

/* The same, or NULL if the program fails. */
static char *ask(const char *program, const char *option)
{
	bool succeeded;
	AUTO_FREE char *answer =
		first_line((char *[]){ (char *)program, (char *)option, NULL }, &succeeded);

	return succeeded && answer ? xstrdup(answer) : NULL;
}

/* The first word of a setting in one of the kernel's generated headers, or NULL. */
static char *setting(const char *kdir, const char *header, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/include/generated/%s", kdir, header);
	AUTO_FREE char *start = xasprintf("#define %s ", name), *value = line_after(path, start);

	return value ? xstrdup(strtok(value, "\" ") ?: "") : NULL;
}

static bool is_set(const char *kdir, const char *option)
{
	AUTO_FREE char *value = setting(kdir, "autoconf.h", option);

	return value;
}

static bool check_headers(const char *kdir)
{
	kernel_release = setting(kdir, "utsrelease.h", "UTS_RELEASE");
	if (!kernel_release) {
		add_result("headers", CHECK_FAIL, "%s holds no kernel headers", kdir);
		add_fix("install them (on Debian, linux-headers-$(uname -r)), "
			"or name another kernel's with --kdir");
	} else if (strverscmp(kernel_release, OLDEST_KERNEL) < 0) {
		add_result("headers", CHECK_FAIL, "Linux %s is too old", kernel_release);
		add_fix("use Linux " OLDEST_KERNEL " or later");
	} else if (!is_set(kdir, "CONFIG_MODULES")) {
		add_result("headers", CHECK_FAIL, "Linux %s has no modules", kernel_release);
		add_fix("set CONFIG_MODULES");
	} else {
		add_result("headers", CHECK_OK, "Linux %s, in %s", kernel_release, kdir);
	}
	return kernel_release;
}

/* Another release of gcov misreads the .gcno files, or refuses them. */
static void check_gcov(const char *version)
{
	long major = strtol(version, NULL, 10);
	AUTO_FREE char *banner = ask("gcov", "--version"), *wanted = xasprintf(") %ld.", major);

	if (banner && strstr(banner, wanted)) {
		add_result("gcov", CHECK_OK, "%s", banner);
	} else {
		add_result("gcov", banner ? CHECK_WARN : CHECK_FAIL,
			   "the compiler is GCC %ld, and gcov is %s", major,
			   banner ?: "not on PATH");
		add_fix("install and use gcov-%ld, as in 'lcov --gcov-tool gcov-%ld'", major,
			major);
	}
}

/* This builds the plugin, as a first build would. */
static void check_plugin(const char *compiler)
{
	AUTO_FREE char *data = data_file(".");
	AUTO_FREE char *script = xasprintf("%s/userspace/gcc-plugin/find.sh", data);
	AUTO_FREE char *folder = xasprintf("%s/build/plugins", data);
	bool found;
	AUTO_FREE char *said =
		first_line((char *[]){ script, folder, (char *)compiler, NULL }, &found);

	if (found) {
		add_result("plugin", CHECK_OK, "there is one for %s", compiler);
	} else {
		add_result("plugin", CHECK_WARN,
			   "there is none, so coverage is slower, and exact only at rest");
		add_fix("%s", said ?: "install profbuf again");
	}
}

static void check_gcc(const char *compiler)
{
	AUTO_FREE char *version = ask(compiler, "-dumpfullversion");

	if (!version) {
		add_result("compiler", CHECK_FAIL, "the kernel's, %s, is not on PATH", compiler);
		add_fix("install it, or give make another in CC");
	} else if (strtol(version, NULL, 10) < OLDEST_GCC) {
		add_result("compiler", CHECK_FAIL, "%s is GCC %s", compiler, version);
		add_fix("give make GCC %d or later in CC", OLDEST_GCC);
	} else {
		add_result("compiler", CHECK_OK, "%s is GCC %s", compiler, version);
		check_gcov(version);
		check_plugin(compiler);
	}
}

static void check_llvm(const char *subject, const char *program)
{
	AUTO_FREE char *banner = ask(program, "--version");

	if (banner) {
		add_result(subject, CHECK_OK, "%s: %s", program, banner);
	} else {
		add_result(subject, CHECK_FAIL, "%s is not on PATH", program);
		add_fix("install Clang and LLVM, as the kernel was built with them");
	}
}

/* A kernel can be older than any compiler that profbuf supports. Its modules then need another. */
static bool check_kernels_gcc(const char *kdir)
{
	AUTO_FREE char *version = setting(kdir, "autoconf.h", "CONFIG_GCC_VERSION");
	long major = version ? strtol(version, NULL, 10) / 10000 : OLDEST_GCC;

	if (major >= OLDEST_GCC)
		return true;
	add_result("kernel's GCC", CHECK_WARN, "GCC %ld is too old for coverage", major);
	add_fix("give make GCC %d or later, as in CC=gcc", OLDEST_GCC);
	return false;
}

void check_build_host(const char *kdir)
{
	AUTO_FREE char *compiler = NULL;

	if (!check_headers(kdir))
		return;
	if (is_set(kdir, "CONFIG_CC_IS_CLANG")) {
		check_llvm("compiler", "clang");
		check_llvm("gcov", "llvm-cov");
		return;
	}
	if (check_kernels_gcc(kdir))
		compiler = setting(kdir, "autoconf.h", "CONFIG_CC_VERSION_TEXT");
	check_gcc(compiler ?: "gcc");
}
