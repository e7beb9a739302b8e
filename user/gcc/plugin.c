// SPDX-License-Identifier: GPL-2.0
/* The GCC plugin: where its parts hook into the compiler. */
#include "gcc.h"

#include "plugin-version.h"

#include "count.h"
#include "instrument.h"
#include "linkage.h"

int plugin_is_GPL_compatible;

static bool has_hints;

/* GCC takes a pass only as an object of a class. */
template <typename kind> struct pass_calling : public kind {
	unsigned int (*body)(void);

	explicit pass_calling(const pass_data &data) : kind(data, g)
	{
	}

	unsigned int execute(function *) override
	{
		return body();
	}
};

static unsigned int start_in_resolver(void)
{
	if (!linkage_start_in_resolver())
		return 0;
	(void)cgraph_edge::rebuild_edges();
	mark_virtual_operands_for_renaming(cfun);
	return TODO_update_ssa_only_virtuals;
}

static unsigned int add_counts(void)
{
	count_fields();
	return 0;
}

static unsigned int add_hints(void)
{
	/* A naked function has no registers to spare. */
	if (lookup_attribute("naked", DECL_ATTRIBUTES(current_function_decl)))
		return 0;
	instrument_function();
	has_hints = true;
	return 0;
}

template <typename kind>
static void add_pass(const char *plugin, enum opt_pass_type type,
		     unsigned int (*body)(void), const char *before)
{
	pass_data data = {
		type, plugin, OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0
	};
	pass_calling<kind> *pass = new pass_calling<kind>(data);
	struct register_pass_info place = { pass, before, 1,
					    PASS_POS_INSERT_BEFORE };

	pass->body = body;
	register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, NULL, &place);
}

static void start_unit(void *, void *)
{
	if (!TARGET_LP64)
		fatal_error(
			UNKNOWN_LOCATION,
			"the wset plugin supports only x86-64: build without %<-m32%> and %<-mx32%>");
	if (flag_sanitize & (SANITIZE_ADDRESS | SANITIZE_THREAD))
		fatal_error(
			UNKNOWN_LOCATION,
			"wset and this sanitizer need the same addresses: build without one of them");
}

static void finish_unit(void *, void *)
{
	if (!asm_out_file || seen_error())
		return;
	if (has_hints)
		linkage_require_runtime();
	linkage_redirect_libc();
}

static bool arguments_are_known(const struct plugin_name_args *plugin)
{
	for (int i = 0; i < plugin->argc; i++) {
		if (strcmp(plugin->argv[i].key, "fields") ||
		    plugin->argv[i].value) {
			error("the only argument of the wset plugin is %<-fplugin-arg-wset-fields%>, without a value");
			return false;
		}
	}
	return true;
}

int plugin_init(struct plugin_name_args *plugin,
		struct plugin_gcc_version *version)
{
	if (!plugin_default_version_check(version, &gcc_version)) {
		error("the wset plugin was built for GCC %s: use that compiler, or rebuild the plugin for this one",
		      gcc_version.basever);
		return 1;
	}
	if (!arguments_are_known(plugin))
		return 1;
	/* From the pass after it on, LTO has forgotten the names of types. */
	if (plugin->argc)
		add_pass<simple_ipa_opt_pass>(plugin->base_name,
					      SIMPLE_IPA_PASS, add_counts,
					      "*free_lang_data");
	add_pass<gimple_opt_pass>(plugin->base_name, GIMPLE_PASS,
				  start_in_resolver, "optimized");
	add_pass<rtl_opt_pass>(plugin->base_name, RTL_PASS, add_hints,
			       "asmcons");
	register_callback(plugin->base_name, PLUGIN_START_UNIT, start_unit,
			  NULL);
	register_callback(plugin->base_name, PLUGIN_FINISH_UNIT, finish_unit,
			  NULL);
	return 0;
}
