// SPDX-License-Identifier: GPL-2.0
#include "plugin.h"

#include "plugin-version.h"

int plugin_is_GPL_compatible;

static bool per_cpu, values;

static const pass_data pass_description = {
	GIMPLE_PASS, "profbuf", OPTGROUP_NONE, TV_NONE, PROP_cfg | PROP_ssa, 0, 0, 0, 0,
};

struct rewriting_pass : gimple_opt_pass {
	rewriting_pass() : gimple_opt_pass(pass_description, g)
	{
	}

	opt_pass *clone() override
	{
		return new rewriting_pass;
	}

	unsigned int execute(function *fun) override
	{
		bool changed = values && values_rewrite(fun);

		changed |= per_cpu && percpu_rewrite(fun);
		if (!changed)
			return 0;
		cgraph_edge::rebuild_edges();
		return TODO_update_ssa_only_virtuals;
	}
};

static void start_unit(void *, void *)
{
	const char *obstacle = per_cpu ? percpu_obstacle() : NULL;

	if (values && flag_lto)
		obstacle = "value profiles do not work with -flto";
	if (obstacle)
		fatal_error(UNKNOWN_LOCATION, "profbuf: %s", obstacle);
}

static void finish_unit(void *, void *)
{
	if (per_cpu && !seen_error())
		percpu_finish();
	if (values && !seen_error())
		values_finish();
}

/* A toolchain that was moved, as conda's are, differs from its headers in the paths it names. */
static bool built_for(plugin_gcc_version running)
{
	running.configuration_arguments = gcc_version.configuration_arguments;
	return plugin_default_version_check(&running, &gcc_version);
}

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version)
{
	if (!built_for(*version)) {
		error("profbuf: the plugin was built for another build of GCC (%s); build it again",
		      gcc_version.basever);
		return 1;
	}
	for (int i = 0; i < plugin->argc; i++) {
		if (!strcmp(plugin->argv[i].key, "values")) {
			values = true;
			continue;
		}
		if (strcmp(plugin->argv[i].key, "percpu")) {
			error("profbuf: the plugin has no option %qs", plugin->argv[i].key);
			return 1;
		}
		per_cpu = true;
	}

	/*
	 * That pass runs on each function once all are instrumented, and before inlining.
	 * GCC 16 has an earlier one of that name too, and 0 asks for each.
	 */
	register_pass_info place = { new rewriting_pass, "feedback_fnsplit", 0,
				     PASS_POS_INSERT_BEFORE };

	register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, NULL, &place);
	register_callback(plugin->base_name, PLUGIN_START_UNIT, start_unit, NULL);
	register_callback(plugin->base_name, PLUGIN_ALL_PASSES_START, values_note_target, NULL);
	register_callback(plugin->base_name, PLUGIN_FINISH_UNIT, finish_unit, NULL);
	return 0;
}
