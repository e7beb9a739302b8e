// SPDX-License-Identifier: GPL-2.0
#include "bases.h"

static unsigned long last_number;

static void forget(struct bases *bases, unsigned int i)
{
	bases->count--;
	memmove(&bases->known[i], &bases->known[i + 1],
		(bases->count - i) * sizeof(bases->known[0]));
}

static void remember(struct bases *bases, struct base base)
{
	if (bases->count == MAX_BASES)
		forget(bases, 0);
	bases->known[bases->count++] = base;
}

static const struct base *find(const struct bases *bases, const_rtx value)
{
	for (unsigned int i = 0; i < bases->count; i++)
		if (rtx_equal_p(bases->known[i].value, value))
			return &bases->known[i];
	return NULL;
}

/* Express @address by a numbered base, which is new if none fits. */
static struct base resolve(struct bases *bases, rtx address)
{
	poly_int64 offset;
	rtx value = strip_offset(address, &offset);
	const struct base *known = find(bases, value);
	struct base base = { value, known ? known->number : ++last_number,
			     known ? known->offset : 0 };

	if (!known)
		remember(bases, base);
	base.offset += (long)offset;
	return base;
}

struct merge_access bases_locate(struct bases *bases, rtx mem)
{
	struct base base = { NULL, ++last_number, 0 };
	struct merge_access access;

	/* An offset into a segment is not comparable with an address. */
	if (ADDR_SPACE_GENERIC_P(MEM_ADDR_SPACE(mem)))
		base = resolve(bases, XEXP(mem, 0));
	access.base = base.number;
	access.first = base.offset;
	access.last = base.offset + GET_MODE_SIZE(GET_MODE(mem)) - 1;
	return access;
}

/* Whether @set copies one pointer register to another, plus a constant. */
static bool is_pointer_step(const_rtx set)
{
	poly_int64 offset;

	return set && REG_P(SET_DEST(set)) &&
	       GET_MODE(SET_DEST(set)) == Pmode &&
	       REG_P(strip_offset(SET_SRC(set), &offset));
}

void bases_step_over(struct bases *bases, rtx_insn *insn)
{
	rtx set = single_set(insn);
	struct base stepped = { NULL, 0, 0 };

	if (is_pointer_step(set)) {
		stepped = resolve(bases, SET_SRC(set));
		stepped.value = SET_DEST(set);
	}
	for (unsigned int i = bases->count; i--;)
		if (modified_in_p(bases->known[i].value, insn))
			forget(bases, i);
	if (stepped.value)
		remember(bases, stepped);
}

void bases_intersect(struct bases *bases, const struct bases *other)
{
	for (unsigned int i = bases->count; i--;) {
		const struct base *mine = &bases->known[i];
		const struct base *theirs = find(other, mine->value);

		if (!theirs || theirs->number != mine->number ||
		    theirs->offset != mine->offset)
			forget(bases, i);
	}
}
