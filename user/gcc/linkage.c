// SPDX-License-Identifier: GPL-2.0
#include "linkage.h"

#define RUNTIME_START "wset_runtime_start"

static const char *const wrapped[] = {
#include "wrapped.inc"
};

bool linkage_is_resolver(tree function)
{
	struct ipa_ref *alias;

	FOR_EACH_ALIAS(cgraph_node::get(function), alias)
		if (lookup_attribute("ifunc",
				     DECL_ATTRIBUTES(alias->referring->decl)))
			return true;
	return false;
}

bool linkage_start_in_resolver(void)
{
	tree start;

	if (!linkage_is_resolver(current_function_decl))
		return false;
	start = build_fn_decl(RUNTIME_START,
			      build_function_type_list(void_type_node,
						       NULL_TREE));
	/* Hidden, so that the call needs no relocation. */
	DECL_VISIBILITY(start) = VISIBILITY_HIDDEN;
	DECL_VISIBILITY_SPECIFIED(start) = 1;
	gsi_insert_on_edge_immediate(single_succ_edge(
					     ENTRY_BLOCK_PTR_FOR_FN(cfun)),
				     gimple_build_call(start, 0));
	return true;
}

void linkage_require_runtime(void)
{
	fputs("\t.hidden " RUNTIME_START "\n", asm_out_file);
}

/* A name that was given by asm("name") is kept with a star before it. */
static bool is_referenced(const char *name)
{
	tree plain = maybe_get_identifier(name);
	tree starred = maybe_get_identifier(ACONCAT(("*", name, NULL)));

	return (plain && TREE_SYMBOL_REFERENCED(plain)) ||
	       (starred && TREE_SYMBOL_REFERENCED(starred));
}

/* A program may have a send() or an index of its own, of any type. */
static bool means_libc(const char *name)
{
	symtab_node *node = symtab_node::get_for_asmname(get_identifier(name));

	for (; node; node = node->next_sharing_asm_name) {
		tree decl = node->decl;

		if (TREE_CODE(decl) != FUNCTION_DECL || !DECL_EXTERNAL(decl) ||
		    DECL_WEAK(decl) || node->in_other_partition)
			return false;
		if (!fndecl_built_in_p(decl) && !DECL_IN_SYSTEM_HEADER(decl))
			return false;
	}
	return true;
}

/*
 * Renaming in the assembler catches every use: calls that GCC makes up for a
 * struct copy, and pointers in tables.
 */
void linkage_redirect_libc(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(wrapped); i++)
		if (is_referenced(wrapped[i]) && means_libc(wrapped[i]))
			fprintf(asm_out_file, "\t.set %s, wset_hinted_%s\n",
				wrapped[i], wrapped[i]);
}
