// SPDX-License-Identifier: GPL-2.0

#include <assert.h>

#include "count/sample_mask.h"
#include "rig.h"

/* Where Linux puts mappings, in units of 2 MiB. */
#define FIRST_INDEX (0x7f0000000000UL >> 21)

static void *zeroed(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	assert(memory);
	return memory;
}

static void empty_space(struct rig *rig)
{
	unsigned int i, w;

	for (i = 0; i < rig->nr_tables; i++) {
		struct rig_table *table = &rig->tables[i];

		for (w = 0; table->node.blocks && w < WSET_NODE_WORDS; w++)
			free(table->node.blocks[w]);
		free(table->node.blocks);
		free(table->node.unsure);
		free(table->hints);
		*table = (struct rig_table){ .node.index = FIRST_INDEX + i };
	}
	rig->levels = (struct wset_levels){
		.seed = random_word(),
		.snapshots = rig->windows.snapshots,
	};
}

struct rig *rig_new(unsigned int pages, unsigned int step, bool snapshots)
{
	struct rig *rig = zeroed(1, sizeof(*rig));

	if (wset_windows_init(&rig->windows, RIG_PERIOD_NS, step, snapshots,
			      NULL, NULL))
		abort();
	wset_windows_start(&rig->windows, RIG_ORIGIN_NS);
	rig->nr_tables = DIV_ROUND_UP(pages, WSET_NODE_PAGES);
	rig->tables = zeroed(rig->nr_tables, sizeof(*rig->tables));
	empty_space(rig);
	return rig;
}

void rig_free(struct rig *rig)
{
	empty_space(rig);
	wset_windows_destroy(&rig->windows);
	free(rig->tables);
	free(rig);
}

void rig_touch(struct rig *rig, unsigned int page, u64 lines)
{
	struct rig_table *table = &rig->tables[page / WSET_NODE_PAGES];

	page %= WSET_NODE_PAGES;
	table->young.words[page / 64] |= BIT_ULL(page % 64);
	if (!lines)
		return;
	if (!table->hints)
		table->hints = zeroed(WSET_NODE_PAGES, sizeof(*table->hints));
	table->hints[page] |= lines;
}

void rig_touch_first(struct rig *rig, unsigned int pages)
{
	unsigned int page;

	for (page = 0; page + WSET_NODE_PAGES <= pages; page += WSET_NODE_PAGES)
		wset_plane_fill(&rig->tables[page / WSET_NODE_PAGES].young);
	for (; page < pages; page++)
		rig_touch(rig, page, 0);
}

void rig_touch_huge(struct rig *rig, unsigned int table)
{
	rig->tables[table].young_huge = true;
}

void rig_steal(struct rig *rig, unsigned int page)
{
	struct rig_table *table = &rig->tables[page / WSET_NODE_PAGES];
	struct wset_plane stolen = {};

	page %= WSET_NODE_PAGES;
	table->young.words[page / 64] &= ~BIT_ULL(page % 64);
	wset_plane_set(&stolen, page);
	if (!table->node.unsure)
		table->node.unsure = zeroed(1, sizeof(*table->node.unsure));
	wset_levels_add_unsure(&rig->levels, &table->node, &stolen);
}

static void take_hints(struct rig *rig, struct rig_table *table,
		       unsigned int page)
{
	struct wset_node *node = &table->node;

	if (!table->hints[page])
		return;
	if (!node->blocks)
		node->blocks = zeroed(WSET_NODE_WORDS, sizeof(*node->blocks));
	if (!node->blocks[page / 64])
		node->blocks[page / 64] = zeroed(1, sizeof(**node->blocks));
	wset_levels_add_lines(&rig->levels, node, page, table->hints[page]);
	table->hints[page] = 0;
}

static void scan_table(struct rig *rig, struct rig_table *table,
		       unsigned int shift)
{
	struct wset_node *node = &table->node;
	struct wset_plane taken;
	unsigned int w, bit;
	u64 rest;

	if (!wset_sample_has_node(rig->levels.seed, node->index, shift))
		return;
	if (table->young_huge) {
		wset_levels_add_huge(&rig->levels, node);
		table->young_huge = false;
		rig->cleared++;
	}
	wset_sample_mask(rig->levels.seed, node->index, shift, &taken);
	for (w = 0; w < WSET_NODE_WORDS; w++) {
		taken.words[w] &= table->young.words[w];
		table->young.words[w] &= ~taken.words[w];
		rig->cleared += hweight64(taken.words[w]);
		wset_for_each_bit(bit, rest, table->hints ? taken.words[w] : 0)
			take_hints(rig, table, w * 64 + bit);
	}
	if (wset_plane_any(&taken))
		wset_levels_add_pages(&rig->levels, node, &taken);
}

static void scan(struct rig *rig, unsigned int shift)
{
	unsigned int i;

	for (i = 0; i < rig->nr_tables; i++)
		scan_table(rig, &rig->tables[i], shift);
}

void rig_harvest(struct rig *rig)
{
	scan(rig, 0);
}

void rig_tick_at(struct rig *rig, u64 tick, u64 time_ns)
{
	struct wset_windows *windows = &rig->windows;
	struct wset_plan plan = { .tick = tick, .time_ns = time_ns };
	struct wset_spending spent = {
		.ticks = tick - windows->tick,
		.elapsed_ns = (tick - windows->tick) * RIG_PERIOD_NS,
		.reset_ns = RIG_RESET_NS,
		.flush_ns = rig->flush_ns,
	};
	u64 cleared_before = rig->cleared;

	plan.shift = wset_budget_shift(&rig->budget, windows->step,
				       wset_windows_top(windows, tick));
	plan.whole = !plan.shift;
	scan(rig, plan.shift);
	wset_windows_tick(windows, &rig->levels, &plan);

	spent.cleared = rig->cleared - cleared_before;
	spent.scan_ns = spent.cleared * RIG_SCAN_NS;
	if (windows->snapshots)
		wset_budget_update(&rig->budget, windows, &spent);
}

void rig_tick(struct rig *rig)
{
	u64 tick = rig->windows.tick + 1;

	rig_tick_at(rig, tick, rig_time_of(tick));
}

void rig_retire(struct rig *rig)
{
	rig_harvest(rig);
	wset_windows_retire(&rig->windows, &rig->levels);
	empty_space(rig);
}
