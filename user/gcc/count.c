// SPDX-License-Identifier: GPL-2.0
/*
 * Runs before any optimisation, while accesses still name their fields. The
 * counting is a volatile asm, which the optimiser keeps as often as the source
 * runs it, but which does not tie down the program's own loads and stores.
 */
#include "count.h"

#include "emit.h"
#include "layouts.h"
#include "linkage.h"
#include "uses.h"

/* Straight-line statements, which are all counted just before the first. */
struct stretch {
	gimple *first;
	increments_t increments;
};

typedef std::vector<struct stretch> stretches_t;

/* What follows one of these may never run, or may run in another process. */
static bool ends_stretch(const gimple *statement)
{
	return is_gimple_call(statement) ||
	       gimple_code(statement) == GIMPLE_ASM ||
	       gimple_has_volatile_ops(statement);
}

static void list_stretches(basic_block block, pointers_t *pointers,
			   stretches_t *stretches)
{
	struct stretch stretch = {};

	for (gimple *next = bb_seq(block); next; next = next->next) {
		if (stretch.increments.empty())
			stretch.first = next;
		/* A setjmp() must stay at the start of its block. */
		if (!is_gimple_call(next) ||
		    !(gimple_call_flags(next) & ECF_RETURNS_TWICE))
			uses_collect(next, pointers, &stretch.increments);
		if (!stretch.increments.empty() &&
		    (ends_stretch(next) || !next->next)) {
			stretches->push_back(stretch);
			stretch.increments.clear();
		}
	}
}

/* %1 is the table. Out of line, the lea steps over the red zone. */
static string_t counting_code(const increments_t &increments)
{
	string_t additions;

	for (const increments_t::value_type &increment : increments)
		additions += "addq $" + std::to_string(increment.second) +
			     ", " + std::to_string(increment.first) +
			     "(%0,%1)\n\t";
	return "\n.Lwset_count%=:\n\t"
	       "movq " LAYOUTS_DISTANCE "@gottpoff(%%rip), %0\n\t"
	       "movq %%fs:(%0), %0\n\t"
	       "testq %0, %0\n\t"
	       "jz .Lwset_attach%=\n\t" +
	       additions +
	       ".subsection 1\n"
	       ".Lwset_attach%=:\n\t"
	       "leaq -128(%%rsp), %%rsp\n\t"
	       "call " LAYOUTS_ATTACH "\n\t"
	       "leaq 128(%%rsp), %%rsp\n\t"
	       "jmp .Lwset_count%=\n\t"
	       ".previous";
}

static vec<tree, va_gc> *one_operand(const char *constraint, tree value)
{
	vec<tree, va_gc> *operands = NULL;
	tree text = build_string(strlen(constraint) + 1, constraint);

	vec_safe_push(operands,
		      build_tree_list(build_tree_list(NULL, text), value));
	return operands;
}

static void insert_counting(const struct stretch &stretch, tree table)
{
	gimple_stmt_iterator before = gsi_for_stmt(stretch.first);
	gasm *counting = gimple_build_asm_vec(
		in_units_dialect(counting_code(stretch.increments).c_str()),
		one_operand("r", build_fold_addr_expr(table)),
		one_operand("=&r", create_tmp_var(ptr_type_node)), NULL, NULL);

	gimple_asm_set_volatile(counting, true);
	gimple_asm_set_inline(counting, true);
	gimple_set_location(counting, gimple_location(stretch.first));
	gsi_insert_before(&before, counting, GSI_SAME_STMT);
}

static stretches_t stretches_of(function *body)
{
	stretches_t stretches;
	pointers_t pointers;
	basic_block block;

	FOR_EACH_BB_FN(block, body)
		list_stretches(block, &pointers, &stretches);
	return stretches;
}

/* A resolver may run before there is thread-local storage. */
static bool can_count(tree function)
{
	return !lookup_attribute("naked", DECL_ATTRIBUTES(function)) &&
	       !linkage_is_resolver(function);
}

void count_fields(void)
{
	std::vector<std::pair<function *, stretches_t>> work;
	cgraph_node *node;
	tree table = NULL;

	FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node)
	if (can_count(node->decl))
		work.push_back(
			{ node->get_fun(), stretches_of(node->get_fun()) });
	for (const std::pair<function *, stretches_t> &job : work) {
		if (job.second.empty())
			continue;
		table = table ?: layouts_define_table();
		push_cfun(job.first);
		for (const struct stretch &stretch : job.second)
			insert_counting(stretch, table);
		cgraph_edge::rebuild_references();
		pop_cfun();
	}
}

bool count_is_counting(const rtx_insn *insn)
{
	rtx operands = extract_asm_operands(PATTERN(insn));

	return operands &&
	       strstr(ASM_OPERANDS_TEMPLATE(operands), LAYOUTS_ATTACH);
}
