// SPDX-License-Identifier: GPL-2.0
/* The shapes matched here are those of GCC's i386.md and sse.md. */
#include "irregular.h"

#define SIGN_BIT 7

/* A vector access, one lane at a time. */
struct lanes {
	machine_mode mode; /* of the data */
	rtx mask; /* a bit for each lane, or a vector with one in each sign */
	rtx indexed; /* base, indices and scale; NULL if lanes are consecutive */
};

static bool is_unspec(const_rtx x, int number)
{
	return GET_CODE(x) == UNSPEC && XINT(x, 1) == number;
}

/* rep movs and rep stos leave each pointer at pointer + count * size. */
static bool hint_repeated(const struct site *site, rtx mem)
{
	rtx pattern = PATTERN(site->insn), start = XEXP(mem, 0);

	if (GET_CODE(pattern) != PARALLEL || !REG_P(start))
		return false;
	for (int i = 0; i < XVECLEN(pattern, 0); i++) {
		rtx set = XVECEXP(pattern, 0, i), end;

		if (GET_CODE(set) != SET || GET_CODE(SET_SRC(set)) != PLUS ||
		    !reg_mentioned_p(start, SET_SRC(set)))
			continue;
		end = emit_value(site, SET_SRC(set));
		hint_range(site, emit_value(site, start), end, NULL, 0);
		return true;
	}
	return false;
}

/* Whether @x is @mem itself, or a load of it that suppresses faults. */
static bool is_load_of(const_rtx x, const_rtx mem)
{
	return rtx_equal_p(is_unspec(x, UNSPEC_MASKLOAD) ? XVECEXP(x, 0, 0) : x,
			   mem);
}

static bool match_lanes(rtx x, rtx mem, struct lanes *lanes)
{
	rtx address = XEXP(mem, 0);

	lanes->mode = GET_MODE(x);
	lanes->indexed = is_unspec(address, UNSPEC_VSIBADDR) ? address : NULL;
	if (is_unspec(x, UNSPEC_GATHER)) {
		/* AVX2 has the mask last, and AVX-512 before the memory. */
		lanes->mask = XVECEXP(x, 0, XVECLEN(x, 0) == 4 ? 3 : 1);
		return lanes->indexed;
	}
	if (is_unspec(x, UNSPEC_SCATTER)) {
		lanes->mask = XVECEXP(x, 0, 0);
		return lanes->indexed;
	}
	if (is_unspec(x, UNSPEC_MASKMOV)) {
		/* maskmovdqu, the only one for bytes, has its value first. */
		lanes->mask =
			XVECEXP(x, 0, GET_MODE_INNER(lanes->mode) == QImode);
		return true;
	}
	if (GET_CODE(x) == VEC_MERGE && !CONSTANT_P(XEXP(x, 2)) &&
	    (is_load_of(XEXP(x, 0), mem) || is_load_of(XEXP(x, 1), mem))) {
		lanes->mask = XEXP(x, 2);
		return true;
	}
	return false;
}

static rtx spill(const struct site *site, rtx value)
{
	machine_mode mode = GET_MODE(value);
	rtx slot = assign_stack_local(mode, GET_MODE_SIZE(mode), 0);

	emit_store(site, copy_rtx(slot), value);
	return slot;
}

static rtx load(const struct site *site, rtx slot, machine_mode mode,
		long offset)
{
	rtx part = adjust_address_nv(slot, mode, offset);

	return emit_value(
		site, mode == Pmode ? part : gen_rtx_SIGN_EXTEND(Pmode, part));
}

static rtx indexed_address(const struct site *site, rtx indexed, rtx indices,
			   int lane)
{
	machine_mode mode = GET_MODE_INNER(GET_MODE(indices));
	rtx offset = load(site, indices, mode, lane * GET_MODE_SIZE(mode));
	rtx scale = XVECEXP(indexed, 0, 2);

	if (scale != const1_rtx)
		offset = gen_rtx_MULT(Pmode, offset, scale);
	return emit_value(
		site, gen_rtx_PLUS(Pmode, offset,
				   emit_value(site, XVECEXP(indexed, 0, 0))));
}

static void hint_lanes(const struct site *site, rtx mem,
		       const struct lanes *lanes)
{
	int size = GET_MODE_UNIT_SIZE(lanes->mode);
	int count = GET_MODE_NUNITS(lanes->mode);
	bool in_signs = VECTOR_MODE_P(GET_MODE(lanes->mask));
	rtx masks = spill(site, lanes->mask), indices = NULL;

	if (lanes->indexed) {
		indices = spill(site, XVECEXP(lanes->indexed, 0, 1));
		count = MIN(count, GET_MODE_NUNITS(GET_MODE(indices)));
	}
	for (int lane = 0; lane < count; lane++) {
		rtx start = indices ? indexed_address(site, lanes->indexed,
						      indices, lane) :
				      emit_address(site, mem, lane * size);
		rtx end = emit_value(site, plus_constant(Pmode, start, size));
		long mask_byte = in_signs ? (lane + 1) * size - 1 :
					    lane / BITS_PER_UNIT;

		hint_range(site, start, end,
			   load(site, masks, QImode, mask_byte),
			   in_signs ? SIGN_BIT : lane % BITS_PER_UNIT);
	}
}

bool irregular_hint(const struct site *site, rtx mem)
{
	subrtx_var_stack_t parts;
	struct lanes lanes;

	if (GET_MODE(mem) == BLKmode)
		return hint_repeated(site, mem);
	FOR_EACH_SUBRTX_VAR(part, parts, PATTERN(site->insn), NONCONST) {
		if (match_lanes(*part, mem, &lanes)) {
			hint_lanes(site, mem, &lanes);
			return true;
		}
	}
	return false;
}
