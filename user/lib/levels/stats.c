// SPDX-License-Identifier: GPL-2.0
#include "lib/levels/stats.h"

#include <errno.h>
#include <stdlib.h>

const struct wset_figure *wset_sample_figure(const struct wset_sample *sample,
					     enum wset_unit unit)
{
	return unit == WSET_UNIT_PAGES ? &sample->pages : &sample->lines;
}

/* enum wset_kind runs from the strongest to the weakest. */
static void weaken(uint32_t *kind, const struct wset_figure *figure)
{
	if (figure->kind > *kind)
		*kind = figure->kind;
}

struct wset_figure wset_figure_add(struct wset_figure sum,
				   const struct wset_figure *more)
{
	weaken(&sum.kind, more);
	sum.value += more->value;
	sum.low += more->low;
	if (__builtin_add_overflow(sum.high, more->high, &sum.high))
		sum.high = WSET_UNBOUNDED;
	/* A bound plus an estimate bounds nothing. */
	if (sum.kind == WSET_KIND_BOUND && sum.value != sum.high)
		sum.kind = WSET_KIND_ESTIMATE;
	return sum;
}

bool wset_sample_has(const struct wset_sample *sample, enum wset_part part)
{
	if (part == WSET_PART_LIVE || part == WSET_PART_COLD)
		return sample->has_live;
	return part == WSET_PART_USED ? sample->has_used : sample->has_cache;
}

struct wset_figure wset_sample_part(const struct wset_sample *sample,
				    enum wset_part part)
{
	if (!wset_sample_has(sample, part))
		return (struct wset_figure){ 0 };
	switch (part) {
	case WSET_PART_LIVE:
		return sample->live;
	case WSET_PART_COLD:
		return sample->cold;
	case WSET_PART_CACHE:
		return sample->cache;
	case WSET_PART_SUM:
		return wset_figure_add(sample->pages, &sample->cache);
	case WSET_PART_WRITTEN:
		return sample->written;
	default:
		return sample->used;
	}
}

uint32_t wset_part_flags(const struct wset_sample *sample, enum wset_part part)
{
	/* Missed accesses make cold memory high, so its own ends say nothing of them. */
	bool unbounded = part != WSET_PART_COLD &&
			 wset_sample_part(sample, part).high == WSET_UNBOUNDED;

	return sample->flags | (unbounded ? WSET_SAMPLE_INCOMPLETE : 0);
}

uint64_t wset_level_part_peak(const struct wset_level *level,
			      enum wset_part part)
{
	if (part == WSET_PART_LIVE)
		return level->peak_live;
	if (part == WSET_PART_CACHE)
		return level->peak_cache;
	return part == WSET_PART_SUM ? level->peak_sum : 0;
}

uint64_t wset_sample_anonymous(const struct wset_sample *sample)
{
	uint64_t others = sample->file_pages + sample->shared_pages;

	return others < sample->pages.value ? sample->pages.value - others : 0;
}

bool wset_sample_is_mostly_huge(const struct wset_sample *sample)
{
	return sample->huge_pages > sample->pages.value / 2;
}

uint64_t wset_sample_unhinted(const struct wset_sample *sample)
{
	if (sample->hinted_pages > sample->pages.value)
		return 0;
	return sample->pages.value - sample->hinted_pages;
}

const struct wset_sample *wset_level_peak(const struct wset_level *level,
					  enum wset_unit unit)
{
	return unit == WSET_UNIT_PAGES ? &level->peak_pages :
					 &level->peak_lines;
}

static int compare_values(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static uint64_t percentile(const uint64_t *sorted, size_t count, size_t percent)
{
	return sorted[(count * percent + 99) / 100 - 1];
}

static void rank(struct wset_unit_stats *stats, uint64_t *values, size_t count)
{
	if (!count)
		return;
	qsort(values, count, sizeof(*values), compare_values);
	stats->median = percentile(values, count, 50);
	stats->p95 = percentile(values, count, 95);
}

static void rank_unit(struct wset_unit_stats *stats, enum wset_unit unit,
		      const struct wset_sample *samples, size_t count,
		      uint64_t *values)
{
	size_t regular = 0;

	for (size_t i = 0; i < count; i++) {
		const struct wset_figure *figure =
			wset_sample_figure(&samples[i], unit);

		weaken(&stats->kind, figure);
		if (samples[i].flags & WSET_SAMPLE_IRREGULAR)
			continue;
		weaken(&stats->regular_kind, figure);
		values[regular++] = figure->value;
	}
	rank(stats, values, regular);
}

static void rank_part(struct wset_part_stats *stats, enum wset_part part,
		      const struct wset_level *level,
		      const struct wset_sample *samples, size_t count,
		      uint64_t *values)
{
	stats->are_lows = true;
	stats->max = wset_level_part_peak(level, part);
	/* The total's last is newer than its samples. */
	for (size_t i = 0; i <= count; i++) {
		const struct wset_sample *sample = i < count ? &samples[i] :
							       &level->last;
		struct wset_figure figure = wset_sample_part(sample, part);

		if (!wset_sample_has(sample, part))
			continue;
		stats->known = true;
		stats->last_flags = wset_part_flags(sample, part);
		stats->flags |= stats->last_flags;
		stats->last = figure;
		stats->last_pages = sample->pages;
		stats->max = figure.value > stats->max ? figure.value :
							 stats->max;
		stats->unbounded |= figure.high == WSET_UNBOUNDED;
		stats->are_lows &= figure.value == figure.low;
		weaken(&stats->ranks.kind, &figure);
		if (i == count || sample->flags & WSET_SAMPLE_IRREGULAR)
			continue;
		weaken(&stats->ranks.regular_kind, &figure);
		values[stats->regular++] = figure.value;
	}
	rank(&stats->ranks, values, stats->regular);
}

static void count_sample(struct wset_stats *stats,
			 const struct wset_sample *sample)
{
	stats->flags |= sample->flags;
	if (!(sample->flags & WSET_SAMPLE_IRREGULAR)) {
		stats->regular++;
		stats->regular_flags |= sample->flags;
	}
	for (uint32_t flags = sample->flags; flags; flags &= flags - 1)
		stats->flag_counts[__builtin_ctz(flags)]++;
	stats->sampled += sample->shift > 0;
	stats->hinted_pages += sample->hinted_pages;
	stats->hinted_lines += sample->hinted_lines;
	stats->unhinted_pages += wset_sample_unhinted(sample);
}

int wset_stats_compute(struct wset_stats *stats, const struct wset_level *level,
		       const struct wset_sample *samples, size_t count)
{
	uint64_t *values = calloc(count + 1, sizeof(*values));

	if (!values)
		return -ENOMEM;
	*stats = (struct wset_stats){ .flags = level->last.flags };
	for (size_t i = 0; i < count; i++)
		count_sample(stats, &samples[i]);
	for (enum wset_unit unit = 0; unit < WSET_UNITS; unit++) {
		const struct wset_sample *peak = wset_level_peak(level, unit);
		struct wset_unit_stats *out = &stats->units[unit];

		stats->flags |= peak->flags;
		weaken(&out->kind, wset_sample_figure(peak, unit));
		weaken(&out->kind, wset_sample_figure(&level->last, unit));
		rank_unit(out, unit, samples, count, values);
	}
	for (enum wset_part part = 0; part < WSET_PARTS; part++)
		rank_part(&stats->parts[part], part, level, samples, count,
			  values);
	free(values);
	return 0;
}
