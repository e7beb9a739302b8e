// SPDX-License-Identifier: GPL-2.0
/*
 * Walks a function's RTL just before register allocation. Every optimisation
 * that removes, widens or moves an access has run by then, and struct copies,
 * atomics and intrinsics have all become instructions with memory operands.
 */
#include "instrument.h"

#include "bases.h"
#include "count.h"
#include "emit.h"
#include "irregular.h"

/* What holds on every path to a point, since the last call or loop head. */
struct knowledge {
	struct bases bases;
	struct merge_state merged;
};

/* Straight-line accesses that await their hints. The vectors go in step. */
struct run {
	auto_vec<struct merge_access> accesses;
	auto_vec<struct site> sites;
	auto_vec<rtx> operands;
};

/* The alignment that the layout guarantees, whatever the program casts. */
static long base_alignment(const_rtx base)
{
	if (base == frame_pointer_rtx)
		return crtl->stack_alignment_needed / BITS_PER_UNIT;
	if (!SYMBOL_REF_P(base))
		return 1;
	if (CONSTANT_POOL_ADDRESS_P(base))
		return GET_MODE_ALIGNMENT(get_pool_mode(base)) / BITS_PER_UNIT;
	if (SYMBOL_REF_DECL(base) && VAR_P(SYMBOL_REF_DECL(base)))
		return DECL_ALIGN_UNIT(SYMBOL_REF_DECL(base));
	return 1;
}

/* Whether the bytes @first and @last, counted from @mem, must share a line. */
static bool is_one_line(rtx mem, long first, long last)
{
	poly_int64 offset;
	long alignment = base_alignment(strip_offset(XEXP(mem, 0), &offset));
	long block = -MIN(alignment, MERGE_LINE);

	return (((long)offset + first) & block) ==
	       (((long)offset + last) & block);
}

static void hint_planned(const struct site *site, rtx mem, long start,
			 struct merge_plan plan)
{
	long first = plan.first - start, last = plan.last - start;
	long size = GET_MODE_SIZE(GET_MODE(mem));

	if (plan.hint_first && is_one_line(mem, first, last))
		plan.hint_last = false;
	if (plan.hint_first && plan.hint_last && last - first + 1 == size &&
	    pow2p_hwi(size) && MEM_ALIGN(mem) >= size * BITS_PER_UNIT &&
	    !site->keep_flags) {
		hint_likely_aligned(site, emit_address(site, mem, 0), size);
		return;
	}
	if (plan.hint_first)
		hint_byte(site, emit_address(site, mem, first));
	if (plan.hint_last)
		hint_byte(site, emit_address(site, mem, last));
}

static void finish_run(struct run *run, struct merge_state *merged)
{
	unsigned int count = run->accesses.length();

	for (unsigned int i = 0; i < count; i++)
		hint_planned(&run->sites[i], run->operands[i],
			     run->accesses[i].first,
			     merge_next(merged, &run->accesses[i], count - i));
	run->accesses.truncate(0);
	run->sites.truncate(0);
	run->operands.truncate(0);
}

/* Pushes, barriers, %gs and the GOT have no address that lea could compute. */
static bool has_address(const_rtx mem)
{
	subrtx_stack_t parts;

	if (MEM_ADDR_SPACE(mem) == ADDR_SPACE_SEG_GS)
		return false;
	FOR_EACH_SUBRTX(part, parts, XEXP(mem, 0), ALL) {
		const_rtx x = *part;

		if (GET_CODE(x) == SCRATCH ||
		    GET_RTX_CLASS(GET_CODE(x)) == RTX_AUTOINC)
			return false;
		if (GET_CODE(x) == UNSPEC && XINT(x, 1) != UNSPEC_TP &&
		    XINT(x, 1) != UNSPEC_NTPOFF &&
		    XINT(x, 1) != UNSPEC_DTPOFF &&
		    XINT(x, 1) != UNSPEC_VSIBADDR)
			return false;
	}
	return true;
}

static void collect_operands(const struct site *site, rtx pattern,
			     struct bases *bases, struct run *run)
{
	subrtx_var_stack_t parts;
	rtx previous = NULL;

	FOR_EACH_SUBRTX_VAR(part, parts, pattern, NONCONST) {
		rtx x = *part;

		if (GET_CODE(x) == CLOBBER || GET_CODE(x) == USE) {
			part.skip_subrtxes();
		} else if (GET_CODE(x) == CALL) {
			/* The callee is code, though a pointer to it is data. */
			collect_operands(site, XEXP(XEXP(x, 0), 0), bases, run);
			part.skip_subrtxes();
		} else if (MEM_P(x) && has_address(x) &&
			   !rtx_equal_p(x, previous)) {
			previous = x;
			if (irregular_hint(site, x) ||
			    !IN_RANGE(GET_MODE_SIZE(GET_MODE(x)), 1,
				      MERGE_LINE))
				continue;
			run->accesses.safe_push(bases_locate(bases, x));
			run->sites.safe_push(*site);
			run->operands.safe_push(x);
		}
	}
}

/* List the block's instructions, last first. */
static void list_sites(basic_block block, vec<struct site> *sites)
{
	auto_bitmap live;
	rtx_insn *insn;

	bitmap_copy(live, DF_LR_OUT(block));
	df_simulate_initialize_backwards(block, live);
	FOR_BB_INSNS_REVERSE(block, insn) {
		if (!NONDEBUG_INSN_P(insn))
			continue;
		df_simulate_one_insn_backwards(block, insn, live);
		sites->safe_push({ insn, bitmap_bit_p(live, FLAGS_REG) != 0 });
	}
}

static void instrument_block(basic_block block, struct knowledge *known)
{
	auto_vec<struct site> sites;
	struct run run;

	list_sites(block, &sites);
	while (!sites.is_empty()) {
		struct site site = sites.pop();

		collect_operands(&site, PATTERN(site.insn), &known->bases,
				 &run);
		bases_step_over(&known->bases, site.insn);
		if (count_is_counting(site.insn))
			continue;
		/* These may wait for a tick, which wipes the hints so far. */
		if (CALL_P(site.insn) || volatile_refs_p(PATTERN(site.insn))) {
			finish_run(&run, &known->merged);
			known->merged.count = 0;
		}
	}
	finish_run(&run, &known->merged);
}

static void intersect(struct knowledge *known, const struct knowledge *other)
{
	struct merge_state mine = known->merged;

	bases_intersect(&known->bases, &other->bases);
	known->merged.count = 0;
	for (unsigned int i = 0; i < merge_kept(&mine); i++) {
		struct merge_byte byte = mine.hinted[i];

		if (merge_covers(&other->merged, byte.base, byte.offset))
			merge_add(&known->merged, byte.base, byte.offset);
	}
}

/*
 * A block that is yet to be visited knows nothing. So nothing holds at the head
 * of a loop, and each pass stores its hints again.
 */
static struct knowledge on_entry(basic_block block,
				 const struct knowledge *at_end)
{
	struct knowledge known = {};

	if (bb_has_abnormal_pred(block) || bb_has_eh_pred(block))
		return known;
	for (unsigned int i = 0; i < EDGE_COUNT(block->preds); i++) {
		const struct knowledge *path =
			&at_end[EDGE_PRED(block, i)->src->index];

		if (i)
			intersect(&known, path);
		else
			known = *path;
	}
	return known;
}

void instrument_function(void)
{
	struct knowledge *at_end;
	int *order, count;

	df_analyze();
	at_end = XCNEWVEC(struct knowledge, last_basic_block_for_fn(cfun));
	order = XNEWVEC(int, n_basic_blocks_for_fn(cfun));
	count = pre_and_rev_post_order_compute(NULL, order, false);
	for (int i = 0; i < count; i++) {
		basic_block block = BASIC_BLOCK_FOR_FN(cfun, order[i]);
		struct knowledge known = on_entry(block, at_end);

		instrument_block(block, &known);
		at_end[block->index] = known;
	}
	free(order);
	free(at_end);
}
