/* SPDX-License-Identifier: GPL-2.0 */
/* What the samples of one level add up to. */
#ifndef WSET_LIB_LEVELS_STATS_H
#define WSET_LIB_LEVELS_STATS_H

#include "lib/netlink/client.h"

#define WSET_SAMPLE_FLAG_BITS 32

enum wset_unit {
	WSET_UNIT_PAGES,
	WSET_UNIT_LINES,
	WSET_UNITS,
};

struct wset_unit_stats {
	/* The weakest kind behind any figure: kept samples, last and peak. */
	uint32_t kind;
	/* The rest is over the regular samples, and valid if there are any. */
	uint32_t regular_kind;
	uint64_t median, p95;
};

/* The figures, in pages, that only some samples have. */
enum wset_part {
	WSET_PART_LIVE,
	WSET_PART_COLD,
	WSET_PART_CACHE,
	WSET_PART_SUM, /* pages plus cache */
	WSET_PART_WRITTEN,
	WSET_PART_USED,
	WSET_PARTS,
};

/* Over the samples that have the part. The rest is valid if it is @known. */
struct wset_part_stats {
	bool known;
	size_t regular;
	uint32_t flags, last_flags; /* as from wset_part_flags() */
	struct wset_unit_stats ranks;
	struct wset_figure last, last_pages; /* of the newest of them */
	uint64_t max; /* of cold, written and used: over the kept samples */
	bool unbounded; /* some figure has no high end */
	bool are_lows; /* no value can be too high */
};

struct wset_stats {
	struct wset_unit_stats units[WSET_UNITS];
	struct wset_part_stats parts[WSET_PARTS];
	size_t regular; /* samples that are neither partial nor stretched */
	uint32_t flags; /* of the kept samples, last and peaks together */
	uint32_t regular_flags;
	/* Over the kept samples. */
	size_t flag_counts[WSET_SAMPLE_FLAG_BITS];
	size_t sampled;
	uint64_t hinted_pages, hinted_lines, unhinted_pages;
};

static inline unsigned int wset_unit_bytes(enum wset_unit unit)
{
	return unit == WSET_UNIT_PAGES ? WSET_PAGE_SIZE : WSET_LINE_SIZE;
}

struct wset_figure wset_figure_add(struct wset_figure sum,
				   const struct wset_figure *more);
const struct wset_figure *wset_sample_figure(const struct wset_sample *sample,
					     enum wset_unit unit);
bool wset_sample_has(const struct wset_sample *sample, enum wset_part part);
/* All zeros unless the sample has it. */
struct wset_figure wset_sample_part(const struct wset_sample *sample,
				    enum wset_part part);
/* The sample's flags, which also say "may be low" if @part has no high end. */
uint32_t wset_part_flags(const struct wset_sample *sample, enum wset_part part);
/* What the module keeps of all samples ever; 0 for the parts that have none. */
uint64_t wset_level_part_peak(const struct wset_level *level,
			      enum wset_part part);
/* Of a group's sample: the pages that are neither a file's nor shared. */
uint64_t wset_sample_anonymous(const struct wset_sample *sample);
bool wset_sample_is_mostly_huge(const struct wset_sample *sample);
uint64_t wset_sample_unhinted(const struct wset_sample *sample);
const struct wset_sample *wset_level_peak(const struct wset_level *level,
					  enum wset_unit unit);

/* Percentiles are by nearest rank, so each is the value of a real sample. */
int wset_stats_compute(struct wset_stats *stats, const struct wset_level *level,
		       const struct wset_sample *samples, size_t count);

#endif /* WSET_LIB_LEVELS_STATS_H */
