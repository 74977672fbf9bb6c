// SPDX-License-Identifier: GPL-2.0
#include <sys/utsname.h>

#include "cli/cli.h"
#include "cli/json.h"
#include "lib/doctor/checkup.h"

static const char *const health_names[] = {
	[HEALTH_GOOD] = "ok",
	[HEALTH_LIMITED] = "warn",
	[HEALTH_BAD] = "fail",
};

static void print_text(const struct checkup *checkup)
{
	for (size_t i = 0; i < checkup->count; i++) {
		const struct diagnosis *one = &checkup->list[i];

		print_line(stdout, "%-5s %-12s %s", health_names[one->health], one->subject,
			   one->text);
		if (one->fix)
			print_line(stdout, "%18s fix: %s", "", one->fix);
	}
}

static json_t *checkup_json(const struct checkup *checkup)
{
	json_t *list = must(json_array());

	for (size_t i = 0; i < checkup->count; i++) {
		const struct diagnosis *one = &checkup->list[i];

		json_array_append_new(
			list, json_pack("{ss ss so so}", "name", one->subject, "result",
					health_names[one->health], "text", text_json(one->text),
					"fix", one->fix ? text_json(one->fix) : json_null()));
	}
	return json_pack("{so}", "checks", list);
}

#ifdef TARGET_ONLY
#define BUILDS_HERE false
#else
#define BUILDS_HERE true
#endif

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "host", no_argument, NULL, 'H' },
		{ "target", no_argument, NULL, 'T' },
		{ "kdir", required_argument, NULL, 'k' },
		{ "json", no_argument, NULL, 'j' },
		{},
	};
	static struct checkup checkup;
	bool host = false, target = false, json = false;
	const char *kdir = NULL;
	struct utsname name;
	int option;

	while ((option = next_option(argc, argv, "", options)) != -1) {
		host |= option == 'H' || option == 'k';
		target |= option == 'T';
		json |= option == 'j';
		if (option == 'k')
			kdir = optarg;
	}
	if (!host && !target) {
		host = BUILDS_HERE;
		target = true;
	}

	uname(&name);
	if (host)
		check_build_host(&checkup, kdir ?: xasprintf("/lib/modules/%s/build", name.release),
				 data_file("."));
	if (target)
		check_target(&checkup);
	for (int i = optind; i < argc; i++)
		check_module_file(&checkup, argv[i]);

	if (json)
		print_json(checkup_json(&checkup));
	else
		print_text(&checkup);
	for (size_t i = 0; i < checkup.count; i++) {
		if (checkup.list[i].health == HEALTH_BAD)
			return EXIT_FAILED;
	}
	return EXIT_DONE;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "say what is missing on this machine, and how to fix it",
	.help = "usage: profbuf doctor [--host | --kdir DIR] [--target] [--json] [MODULE.ko...]\n"
		"\n"
		"Checks this machine, as a build host and as a target, and changes nothing. It also\n"
		"says whether each MODULE.ko is instrumented, and whether it fits the kernel.\n"
		"\n"
		"  --host      check only kernel headers, compiler, gcov and plugin\n"
		"  --kdir DIR  the same, for the kernel whose headers are in DIR\n"
		"  --target    check only module, permissions, ftrace, preemption, lockdown, signing\n"
		"  --json      print the checks as JSON\n"
		"\n"
		"The status is 1 if a check fails. After a warning, coverage still works.\n",
	.run = run,
};
