// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf doctor: runs the checks that the user chose, and prints their results as text
 * or as JSON.
 */
#include "cli/doctor/doctor.h"

struct check_result {
	const char *name;
	enum check_status status;
	char *text;
	char *fix; /* NULL if all is well */
};

static const char *const status_names[] = {
	[CHECK_OK] = "ok",
	[CHECK_WARN] = "warn",
	[CHECK_FAIL] = "fail",
};

const char *kernel_release;
bool kernel_needs_signatures;

static ARRAY(struct check_result) results;
static bool host, target, json, failed;
static const char *kdir;

static const struct cli_option options[] = {
	{ "--host", take_flag, &host, "check only kernel headers, compiler, gcov and plugin" },
	{ "--kdir DIR", take_text, &kdir, "the same, for the kernel whose headers are in DIR" },
	{ "--target", take_flag, &target,
	  "check only module, permissions, ftrace, preemption, lockdown, signing" },
	{ "--json", take_flag, &json, "print the checks as JSON" },
	{},
};

void add_result(const char *name, enum check_status status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	*append(results) = (struct check_result){ name, status, xvasprintf(format, args) };
	va_end(args);
	failed |= status == CHECK_FAIL;
}

void add_fix(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	array_last(results)->fix = xvasprintf(format, args);
	va_end(args);
}

char *line_after(const char *path, const char *start)
{
	FILE *file = fopen(path, "re");
	size_t size = 0, length = strlen(start);
	char *line = NULL, *rest = NULL;

	if (!file)
		return NULL;
	while (!rest && getline(&line, &size, file) > 0)
		if (starts_with(line, start))
			rest = xstrndup(line + length, strcspn(line + length, "\n"));
	free(line);
	fclose(file);
	return rest;
}

static void print_text(void)
{
	for_each(result, results) {
		print_line(stdout, "%-5s %-12s %s", status_names[result->status], result->name,
			   result->text);
		if (result->fix)
			print_line(stdout, "%18s fix: %s", "", result->fix);
	}
}

static void print_json(void)
{
	json_t *all = json_object(), *list = json_add_array(all, "checks");

	for_each(result, results) {
		json_t *check = json_add_object(list, NULL);

		json_add_text(check, "name", result->name);
		json_add_text(check, "result", status_names[result->status]);
		json_add_text(check, "text", result->text);
		json_add_text(check, "fix", result->fix);
	}
	json_print(all, stdout);
}

static int run(struct words modules)
{
	static struct utsname system;

	if (!host && !kdir && !target) {
#ifndef TARGET_ONLY
		host = true;
#endif
		target = true;
	}
	uname(&system);
	if (host || kdir)
		check_build_host(kdir ?: xasprintf("/lib/modules/%s/build", system.release));
	if (target) {
		kernel_release = kernel_release ?: system.release;
		check_target();
	}
	for_each_value(path, modules)
		check_module_file(path);

	if (json)
		print_json();
	else
		print_text();
	return failed ? EXIT_FAILED : EXIT_DONE;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "say what is missing on this machine, and how to fix it",
	.usage =
		"usage: profbuf doctor [--host | --kdir DIR] [--target] [--json] [MODULE.ko...]\n"
		"\n"
		"Checks this machine, as a build host and as a target, and changes nothing. It also\n"
		"says whether each MODULE.ko is instrumented, and whether it fits the kernel.\n",
	.options = options,
	.notes = "The status is 1 if a check fails. After a warning, coverage still works.\n",
	.max_operands = ANY_NUMBER,
	.run = run,
};
