// SPDX-License-Identifier: GPL-2.0
/*
 * The plugin's entry point. It parses these options, and inserts its passes among GCC's.
 *
 *	count=KIND	coverage, with per-cpu, atomic, narrow or hits counters
 *	tables=elf	in firmware, leave the tables to the ELF file
 *	retain		in firmware, put the counters in RAM that survives a reset
 *	percpu		make GCC's own counters per CPU, for a profile-guided build
 *	values		send value profiles to profbuf's hooks
 */
#include "plugin.h"

#include "plugin-version.h"

int plugin_is_GPL_compatible;

static bool pgo_per_cpu, pgo_values;

/* A pass that is one function. */
template <typename base, opt_pass_type kind> struct simple_pass : base {
	unsigned int (*run)(function *);

	simple_pass(const char *name, unsigned int (*run)(function *))
	    : base({ kind, name, OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0 }, g), run(run)
	{
	}

	opt_pass *clone() override
	{
		return new simple_pass(this->name, run);
	}

	unsigned int execute(function *fun) override
	{
		return seen_error() && kind != GIMPLE_PASS ? 0 : run(fun);
	}
};

using function_pass = simple_pass<gimple_opt_pass, GIMPLE_PASS>;
using object_pass = simple_pass<simple_ipa_opt_pass, SIMPLE_IPA_PASS>;

/* Places @pass beside every pass that has the name @other. */
static void add_pass(opt_pass *pass, pass_positioning_ops side, const char *other)
{
	register_pass_info place = { pass, other, 0, side };

	register_callback("profbuf", PLUGIN_PASS_MANAGER_SETUP, NULL, &place);
}

/* Stops the compiler, unless @reason is NULL. */
static void refuse(const char *reason)
{
	if (reason)
		fatal_error(UNKNOWN_LOCATION, "profbuf: %s", reason);
}

static void start_unit(void *, void *)
{
	if (flag_lto)
		refuse("the plugin does not work with -flto; put -fno-lto after it");
	if (counting == COUNT_PER_CPU || pgo_per_cpu)
		refuse(percpu_unsupported());
	if (pgo_per_cpu && flag_profile_update == PROFILE_UPDATE_SINGLE)
		refuse("per-CPU counters need -fprofile-update=atomic");
	if (!counting)
		return;
	if (!flag_test_coverage || !profile_info_section || flag_compare_debug)
		refuse("coverage needs -ftest-coverage and -fprofile-info-section, and no -fcompare-debug");
	if ((tables_in_elf || retain_counters) && !is_for_firmware())
		refuse("the options tables and retain are only for firmware");
	profile_arc_flag = 0;
	flag_profile_update = PROFILE_UPDATE_ATOMIC; /* for conditions and paths */
}

static void skip_gcc_counters(void *gate, void *)
{
	if (current_pass->type == SIMPLE_IPA_PASS && !strcmp(current_pass->name, "profile"))
		*(bool *)gate = false;
}

static void finish_unit(void *, void *)
{
	if (seen_error())
		return;
	if (pgo_per_cpu)
		pgo_finish();
	if (pgo_values)
		values_finish();
	if (!counting)
		return;
	placement_add_sums();
	markers_add_sums();
	table_emit(gcno_write());
}

static void set_up_coverage(void)
{
	/* Otherwise GCC folds "a && b" into one test, and counts the line of b when a is false. */
	param_logical_op_non_short_circuit = 0;
	add_pass(new function_pass("*profbuf_jumps", jumps_before_graph), PASS_POS_INSERT_BEFORE,
		 "cfg");
	add_pass(new function_pass("*profbuf_graph", jumps_after_graph), PASS_POS_INSERT_AFTER,
		 "cfg");
	add_pass(new object_pass("profbuf_markers", markers_insert), PASS_POS_INSERT_AFTER,
		 "build_ssa_passes");
	add_pass(new function_pass("profbuf_counters", placement_run), PASS_POS_INSERT_BEFORE,
		 "optimized");
	register_callback("profbuf", PLUGIN_FINISH_PARSE_FUNCTION, jumps_after_parsing, NULL);
	register_callback("profbuf", PLUGIN_OVERRIDE_GATE, skip_gcc_counters, NULL);
	register_callback("profbuf", PLUGIN_ALL_IPA_PASSES_END, bitsets_drop_tables, NULL);
}

static unsigned int adapt_for_pgo(function *fun)
{
	bool changed = false;

	if (pgo_values)
		for_each_statement(fun, [&](auto *gsi) { changed |= values_rewrite(gsi); });
	if (pgo_per_cpu)
		for_each_statement(fun, [&](auto *gsi) { changed |= pgo_rewrite(gsi); });
	if (!changed)
		return 0;
	cgraph_edge::rebuild_edges();
	return TODO_update_ssa_only_virtuals;
}

static void set_up_pgo(void)
{
	/* feedback_fnsplit runs on each function once all are instrumented, and before inlining. */
	add_pass(new function_pass("profbuf", adapt_for_pgo), PASS_POS_INSERT_BEFORE,
		 "feedback_fnsplit");
	register_callback("profbuf", PLUGIN_ALL_PASSES_START, values_record_target, NULL);
}

static bool take_option(const char *key, const char *value)
{
	static const std::map<std::string, enum counting> kinds = {
		{ "per-cpu", COUNT_PER_CPU },
		{ "atomic", COUNT_ATOMIC },
		{ "narrow", COUNT_NARROW },
		{ "hits", COUNT_HITS },
	};

	if (!strcmp(key, "count") && value && kinds.count(value))
		counting = kinds.at(value);
	else if (!strcmp(key, "tables") && value && !strcmp(value, "elf"))
		tables_in_elf = true;
	else if (!strcmp(key, "retain"))
		retain_counters = true;
	else if (!strcmp(key, "percpu"))
		pgo_per_cpu = true;
	else if (!strcmp(key, "values"))
		pgo_values = true;
	else
		return false;
	return true;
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
		if (!take_option(plugin->argv[i].key, plugin->argv[i].value)) {
			error("profbuf: the plugin has no option %qs, or none with that value",
			      plugin->argv[i].key);
			return 1;
		}
	}
	if (counting)
		set_up_coverage();
	else
		set_up_pgo();
	register_callback("profbuf", PLUGIN_START_UNIT, start_unit, NULL);
	register_callback("profbuf", PLUGIN_FINISH_UNIT, finish_unit, NULL);
	return 0;
}
