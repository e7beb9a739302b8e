// SPDX-License-Identifier: GPL-2.0
#include "lib/counts/rearrange.h"

#include <stdlib.h>

#define LINE_BITS (WSET_LINE_BYTES * 8)

/* In lines per object: less is not worth the change. */
#define WORTH_REORDERING 0.1
#define WORTH_SPLITTING 0.25

/* Each tier is used WSET_HOT_FACTOR times less than the one before. */
#define MAX_TIERS 4
/* A new order is a head, the tiers, and a tail. */
#define PART_HEAD (-1)
#define PART_TAIL MAX_TIERS

struct scheme {
	int tiers;
	bool hot_last, hot_only;
};

struct ranked_slot {
	struct wset_slot slot;
	int part;
	uint32_t alignment; /* to sort by */
};

static uint64_t round_up(uint64_t value, uint64_t unit)
{
	return (value + unit - 1) / unit * unit;
}

/* Whoever is given a field's address will most likely use the field. */
static uint64_t heat(const struct wset_field *field)
{
	return field->count + field->address_taken;
}

static bool has_field(const struct wset_struct *type, uint32_t flags)
{
	for (size_t i = 0; i < type->field_count; i++)
		if (type->fields[i].flags & flags)
			return true;
	return false;
}

/* Neighbours share lines, in a pattern that repeats within 64 objects. */
static double lines_per_object(const struct wset_struct *type,
			       const struct wset_arrangement *layout)
{
	uint64_t stride = layout->size * 8, lines = 0, next = 0;

	/* Objects of unknown length make no array: each starts on a line. */
	if (has_field(type, FIELD_OPEN_ENDED))
		stride = round_up(stride + 1, LINE_BITS);
	for (uint64_t n = 0; n < WSET_LINE_BYTES; n++) {
		for (size_t i = 0; i < layout->count; i++) {
			const struct wset_slot *slot = &layout->slots[i];
			uint64_t start = n * stride + slot->bit_offset;
			uint64_t end =
				round_up(start + MAX(slot->field->bits, 1),
					 LINE_BITS) /
				LINE_BITS;

			if (!slot->hot || end <= next)
				continue;
			lines += end - MAX(start / LINE_BITS, next);
			next = end;
		}
	}
	return (double)lines / WSET_LINE_BYTES;
}

static uint64_t most_heat(const struct wset_struct *type)
{
	uint64_t hottest = 1;

	for (size_t i = 0; i < type->field_count; i++)
		hottest = MAX(hottest, heat(&type->fields[i]));
	return hottest;
}

/* Tier 0 is hot, and the last takes all that are left. */
static int tier_of(const struct wset_field *field, uint64_t hottest, int tiers)
{
	uint64_t below = (hottest - 1) / WSET_HOT_FACTOR;
	int tier = 0;

	for (; tier < tiers - 1 && heat(field) <= below; tier++)
		below /= WSET_HOT_FACTOR;
	return tier;
}

static struct wset_arrangement as_it_is(const struct wset_struct *type)
{
	struct wset_arrangement now = {
		.slots = g_new(struct wset_slot, type->field_count),
		.count = type->field_count,
		.size = type->size,
	};
	uint64_t hottest = most_heat(type);

	for (size_t i = 0; i < now.count; i++) {
		const struct wset_field *field = &type->fields[i];

		now.slots[i] = (struct wset_slot){ field, field->bit_offset,
						   !tier_of(field, hottest,
							    MAX_TIERS) };
	}
	now.lines = lines_per_object(type, &now);
	return now;
}

/* Where the x86-64 ABI puts @field, after @end bits of others. */
static uint64_t place(const struct wset_struct *type,
		      const struct wset_field *field, uint64_t end)
{
	uint64_t unit = field->alignment * 8ULL;

	if (field->flags & FIELD_BITS &&
	    (type->flags & LAYOUT_PACKED || end % unit + field->bits <= unit))
		return end;
	return round_up(end, unit);
}

/* Bit-fields keep together, and a long array should not part the small fields. */
static uint32_t sorting_alignment(const struct wset_slot *slot,
				  struct scheme scheme)
{
	if (scheme.tiers == MAX_TIERS && slot->hot &&
	    slot->field->bits > LINE_BITS)
		return 0;
	return slot->field->flags & FIELD_BITS ? 1 : 1 + slot->field->alignment;
}

/* Alignment falls and rises in turns. With two tiers, no order has less padding. */
static int compare_slots(const void *a, const void *b)
{
	const struct ranked_slot *left = a, *right = b;
	const struct wset_field *x = left->slot.field, *y = right->slot.field;
	bool sorted = left->part != PART_HEAD && left->part != PART_TAIL;
	int rising = left->part % 2 ? 1 : -1;

	if (left->part != right->part)
		return left->part - right->part;
	if (sorted && left->alignment != right->alignment)
		return left->alignment > right->alignment ? rising : -rising;
	if (sorted && heat(x) != heat(y))
		return heat(x) > heat(y) ? -1 : 1;
	return (x > y) - (x < y);
}

/* Bases and the vtable pointer stay at either end, and a flexible array last. */
static struct ranked_slot *sort_slots(const struct wset_struct *type,
				      const struct wset_arrangement *now,
				      struct scheme scheme)
{
	struct ranked_slot *order = g_new(struct ranked_slot, now->count + 1);
	uint64_t hottest = most_heat(type);
	bool at_head = true;

	for (size_t i = 0; i < now->count; i++) {
		const struct wset_field *field = now->slots[i].field;
		int tier = tier_of(field, hottest, scheme.tiers);

		at_head = at_head && field->flags & FIELD_PLACED;
		order[i].slot = now->slots[i];
		order[i].alignment = sorting_alignment(&now->slots[i], scheme);
		if (field->flags & (FIELD_PLACED | FIELD_OPEN_ENDED))
			order[i].part = at_head ? PART_HEAD : PART_TAIL;
		else
			order[i].part = scheme.hot_last ?
						scheme.tiers - 1 - tier :
						tier;
	}
	qsort(order, now->count, sizeof(*order), compare_slots);
	return order;
}

static struct wset_arrangement arrange(const struct wset_struct *type,
				       const struct wset_arrangement *now,
				       struct scheme scheme)
{
	struct ranked_slot *order = sort_slots(type, now, scheme);
	struct wset_arrangement layout = {
		.slots = g_new(struct wset_slot, now->count),
	};
	uint32_t alignment = scheme.hot_only ? 1 : type->alignment;
	uint64_t end = 0;

	for (size_t i = 0; i < now->count; i++) {
		struct wset_slot slot = order[i].slot;

		if (scheme.hot_only && !slot.hot)
			continue;
		if (order[i].part != PART_HEAD)
			slot.bit_offset = place(type, slot.field, end);
		end = slot.bit_offset + slot.field->bits;
		alignment = MAX(alignment, slot.field->alignment);
		layout.slots[layout.count++] = slot;
	}
	layout.size = round_up(end, alignment * 8ULL) / 8;
	layout.lines = lines_per_object(type, &layout);
	g_free(order);
	return layout;
}

/* Not to grow comes before any saving in lines. */
static bool is_better(const struct wset_arrangement *layout,
		      const struct wset_arrangement *best, uint64_t old_size)
{
	if (MAX(layout->size, old_size) != MAX(best->size, old_size))
		return layout->size < best->size;
	return layout->lines < best->lines;
}

/*
 * More tiers keep the warm fields near the hot ones, but may need padding. The hot
 * ones may do better last: next to a hot flexible array, say.
 */
static struct wset_arrangement best_order(const struct wset_struct *type,
					  const struct wset_arrangement *now)
{
	static const struct scheme schemes[] = {
		{ .tiers = MAX_TIERS },
		{ .tiers = 2 },
		{ .tiers = MAX_TIERS, .hot_last = true },
		{ .tiers = 2, .hot_last = true },
	};
	struct wset_arrangement best = arrange(type, now, schemes[0]);

	for (size_t i = 1; i < G_N_ELEMENTS(schemes); i++) {
		struct wset_arrangement layout = arrange(type, now, schemes[i]);

		if (is_better(&layout, &best, type->size)) {
			g_free(best.slots);
			best = layout;
		} else {
			g_free(layout.slots);
		}
	}
	return best;
}

/* A new order is the smaller change, so it wins unless it gains far less. */
static enum wset_action choose(const struct wset_proposal *proposal,
			       bool in_arrays)
{
	double before = proposal->now.lines;
	double by_order = before - proposal->reordered.lines;
	double by_split = in_arrays && proposal->hot_part.count ?
				  before - proposal->hot_part.lines :
				  0;

	if (by_split >= MAX(WORTH_SPLITTING, before / 2) &&
	    by_order < MIN(by_split / 2, 1))
		return WSET_ACTION_SPLIT;
	return by_order >= WORTH_REORDERING ? WSET_ACTION_REORDER :
					      WSET_ACTION_NONE;
}

void wset_propose(struct wset_proposal *proposal,
		  const struct wset_struct *type)
{
	const struct wset_arrangement *now = &proposal->now;
	double hot_uses = 0, uses = 0;
	size_t hot_count = 0;

	*proposal = (struct wset_proposal){ .now = as_it_is(type) };
	for (size_t i = 0; i < now->count; i++) {
		uses += heat(now->slots[i].field);
		hot_uses += now->slots[i].hot ? heat(now->slots[i].field) : 0;
		hot_count += now->slots[i].hot;
	}
	proposal->reordered = best_order(type, now);
	proposal->lines_after = now->lines;
	if (!hot_count)
		return;
	proposal->hot_share = hot_uses / uses;
	if (hot_count < now->count &&
	    !has_field(type, FIELD_PLACED | FIELD_OPEN_ENDED))
		proposal->hot_part = arrange(
			type, now,
			(struct scheme){ .tiers = 2, .hot_only = true });
	if (!(type->flags & LAYOUT_SYSTEM))
		proposal->action =
			choose(proposal, type->flags & LAYOUT_INDEXED);
	if (proposal->action == WSET_ACTION_REORDER)
		proposal->lines_after = proposal->reordered.lines;
	else if (proposal->action == WSET_ACTION_SPLIT)
		proposal->lines_after = proposal->hot_part.lines;
	/* A visit to an object is taken to use each hot field once. */
	proposal->gain = hot_uses / hot_count *
			 (now->lines - proposal->lines_after);
}

void wset_proposal_clear(struct wset_proposal *proposal)
{
	g_free(proposal->now.slots);
	g_free(proposal->reordered.slots);
	g_free(proposal->hot_part.slots);
}
