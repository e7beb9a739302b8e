// SPDX-License-Identifier: GPL-2.0
/* The figures that only a target has: its page cache, and inside its huge pages. */

#include <linux/math.h>
#include <linux/minmax.h>

#include "count/sample_ext.h"

/* Densities are in small pages per huge page, with this many more bits. */
#define FRACTION_BITS 8
#define FULL ((u64)WSET_NODE_PAGES << FRACTION_BITS)
#define SPARSEST (1ULL << FRACTION_BITS)

/* Fills @taken to go with @sample. Any level but the total then starts afresh. */
void wset_ext_take(struct wset_windows_ext *ext, unsigned int level,
		   const struct wset_sample *sample,
		   struct wset_sample_ext *taken)
{
	struct wset_cache_count *cache = &ext->cache[level];
	u64 read = cache->of[WSET_FILE_READ].pages;
	unsigned int use;

	for (use = 0; use < WSET_PROBED_USES; use++) {
		u64 pages = cache->of[use].pages;
		u64 low = pages - min(pages, cache->of[use].recounted);

		taken->cache[use] = pages;
		taken->cache_low[use] = min_t(u64, low, ~0U);
		taken->cache_unsure[use] =
			min_t(u64, cache->of[use].unsure, ~0U);
	}
	taken->cache_flags = cache->flags;
	taken->split = ext->split[level];
	ext->peak_cache[level] = max(ext->peak_cache[level], read);
	ext->peak_sum[level] = max(ext->peak_sum[level], sample->pages + read);
	if (level == WSET_LEVEL_TOTAL)
		return;
	*cache = (struct wset_cache_count){};
	ext->split[level] = (struct wset_split_count){};
}

/* For every open window, and the total. */
void wset_ext_flag(struct wset_windows_ext *ext, unsigned int cache_flags)
{
	unsigned int level;

	for (level = 0; level < WSET_LEVELS; level++)
		ext->cache[level].flags |= cache_flags;
}

void wset_split_count_add(struct wset_split_count *count, unsigned int pages)
{
	count->count++;
	count->sum += pages;
	count->squares += pages * pages;
}

struct wset_figure wset_figure_cache(const struct wset_sample_ext *ext,
				     enum wset_file_use use)
{
	struct wset_figure figure = {
		.kind = WSET_KIND_EXACT,
		.value = ext->cache[use],
		.low = ext->cache_low[use],
		.high = ext->cache[use] + ext->cache_unsure[use],
	};

	if (ext->cache_flags & WSET_CACHE_UNIDENTIFIED)
		figure.low = 0;
	if (ext->cache_flags & WSET_CACHE_LOST)
		figure.high = WSET_FIGURE_UNBOUNDED;
	if (figure.high > figure.value)
		figure.kind = WSET_KIND_ESTIMATE;
	else if (figure.low < figure.value)
		figure.kind = WSET_KIND_BOUND;
	return figure;
}

/*
 * One end of the mean density of @others, two standard deviations out. A sample
 * that is all alike proves little, so it gets one more page, at the @extreme.
 */
static u64 density_end(struct wset_split_count split, u64 others,
		       unsigned int extreme)
{
	u64 n = split.count + 1, mean, variance, reach;

	wset_split_count_add(&split, extreme);
	mean = ((u64)split.sum << FRACTION_BITS) / n;
	variance = ((n * split.squares - (u64)split.sum * split.sum)
		    << 2 * FRACTION_BITS) /
		   (n * (n - 1));
	reach = 2 * (u64)int_sqrt64(variance / n + variance / (others ?: 1));
	if (extreme == WSET_NODE_PAGES)
		return min(mean + reach, FULL);
	return max(mean - min(mean, reach), SPARSEST);
}

/* Takes up to @most from *@huge_pages, and returns how many. */
static u64 take(u64 *huge_pages, u64 most)
{
	most = min(most, *huge_pages);
	*huge_pages -= most;
	return most;
}

/* It needs a split page that was touched. */
struct wset_figure wset_figure_used(const struct wset_sample *sample,
				    const struct wset_sample_ext *ext)
{
	const struct wset_split_count *split = &ext->split;
	u64 unknown = (u64)split->unsplittable + split->unsampled;
	struct wset_sample small = *sample;
	const struct wset_sample huge = {
		.pages = wset_sample_huge(sample),
		.huge_nodes = sample->huge_nodes,
		.shift = sample->shift,
	};
	struct wset_figure count = wset_figure_pages(&huge), used;
	u64 others = sample->huge_nodes;

	small.pages -= huge.pages;
	small.huge_nodes = 0;
	small.hinted = 0;
	used = wset_figure_pages(&small);
	used.kind = WSET_KIND_ESTIMATE;

	take(&others, split->count);
	used.value += take(&others, split->unsplittable) * WSET_NODE_PAGES;
	used.value += split->sum + others * split->sum / split->count;

	/* The low end of a huge page is one small one, so that counts them. */
	others = count.low;
	take(&others, split->count + unknown);
	used.low += split->sum +
		    (others * density_end(*split, others, 1) >> FRACTION_BITS);
	used.low = min(used.low, used.value);
	if (used.high == WSET_FIGURE_UNBOUNDED)
		return used;

	others = DIV_ROUND_UP(count.high, WSET_NODE_PAGES);
	take(&others, split->count);
	used.high += take(&others, unknown) * WSET_NODE_PAGES;
	used.high += split->sum +
		     DIV_ROUND_UP(others * density_end(*split, others,
						       WSET_NODE_PAGES),
				  SPARSEST);
	used.high = max(used.high, used.value);
	return used;
}
