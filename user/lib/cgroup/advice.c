// SPDX-License-Identifier: GPL-2.0
#include "lib/cgroup/advice.h"
#include "lib/util.h"

#define MIB (1ULL << 20)
/* A recording can claim anything, and the sums must not wrap. */
#define PAGES_LIMIT (1ULL << 44)
/* The curve lowers nothing if it has fewer steps, or over 1% of them are unsure. */
#define MIN_STEPS 8
#define UNSURE_SHARE 100
/* An earlier peak is another state of the service if it is a tenth higher. */
#define PEAK_SHARE 10

struct touched {
	uint64_t memory, files, cache;
};

/* Of an estimate, the high end counts. */
static void add_sample(struct touched *peaks, const struct wset_sample *sample)
{
	uint64_t pages = sample->pages.high == WSET_UNBOUNDED ?
				 sample->pages.value :
				 sample->pages.high;
	uint64_t files;

	pages = MIN(pages, PAGES_LIMIT);
	files = MIN(pages, sample->file_pages);
	peaks->memory = MAX(peaks->memory, (pages - files) * WSET_PAGE_SIZE);
	peaks->files = MAX(peaks->files, files * WSET_PAGE_SIZE);
	if (sample->cache.high <= PAGES_LIMIT)
		peaks->cache =
			MAX(peaks->cache, sample->cache.high * WSET_PAGE_SIZE);
}

static struct touched touched_in(const struct wset_series *series)
{
	struct touched peaks = { .cache = MIN(series->level.peak_cache,
					      PAGES_LIMIT) *
					  WSET_PAGE_SIZE };

	add_sample(&peaks, &series->level.last);
	add_sample(&peaks, &series->level.peak_pages);
	for (size_t i = 0; i < series->count; i++)
		add_sample(&peaks, &series->samples[i]);
	return peaks;
}

static uint64_t with_margin(uint64_t bytes, unsigned int percent)
{
	bytes += bytes / 100 * percent;
	return (bytes + MIB - 1) / MIB * MIB;
}

uint64_t wset_max_for(uint64_t bytes)
{
	return with_margin(bytes, WSET_MAX_MARGIN_PERCENT);
}

static void add_up(struct wset_limits *limits)
{
	limits->sum = 0;
	for (size_t i = 0; i < WSET_TERMS; i++)
		limits->sum += i < WSET_TERM_SPARE ? limits->terms[i] :
						     -limits->terms[i];
	limits->high = with_margin(limits->sum, WSET_HIGH_MARGIN_PERCENT);
	limits->max = wset_max_for(limits->sum);
}

static void fill_terms(uint64_t *terms, const struct wset_charges *charges,
		       const struct touched *touched)
{
	/* A window adds up memory that was freed, which is not needed at once. */
	uint64_t hot = MIN(touched->memory, charges->held);
	uint64_t tmpfs = MIN(charges->tmpfs, charges->held - hot);

	terms[WSET_TERM_TOUCHED_MEMORY] = hot;
	terms[WSET_TERM_TOUCHED_FILES] = touched->files;
	terms[WSET_TERM_COLD] = charges->held - hot - tmpfs;
	terms[WSET_TERM_TMPFS] = tmpfs;
	terms[WSET_TERM_PAGE_CACHE] = charges->page_cache;
	terms[WSET_TERM_KERNEL] = charges->kernel;
	terms[WSET_TERM_SPIKE] = charges->spike;
	terms[WSET_TERM_HUGETLB] = charges->hugetlb;
	terms[WSET_TERM_OTHER] = charges->other;
}

static bool has_cache(const struct wset_series *series)
{
	return series && series->level.last.has_cache;
}

static enum wset_doubt doubt_of_windows(const struct wset_series *series)
{
	const struct wset_sample *last = &series->level.last;
	const struct wset_sample *first = series->count ? series->samples :
							  last;

	if (series->stats.parts[WSET_PART_CACHE].unbounded)
		return WSET_DOUBT_MISSED;
	if (wset_excess(last->end_ns, first->start_ns) < WSET_SHORT_RUN_NS)
		return WSET_DOUBT_TOO_SHORT;
	return WSET_DOUBT_NONE;
}

static enum wset_doubt doubt_of(const struct wset_evidence *evidence,
				enum wset_pool pool)
{
	const struct wset_curves *curves = evidence->curves;

	if (!curves && !has_cache(evidence->series))
		return WSET_DOUBT_UNSEEN;
	if (evidence->charges.limit_hits || evidence->charges.oom_kills)
		return WSET_DOUBT_PRESSURE;
	if (!curves)
		return doubt_of_windows(evidence->series);
	if (curves->unsure_ns > curves->covered_ns / UNSURE_SHARE)
		return WSET_DOUBT_MISSED;
	if (curves->steps < MIN_STEPS || curves->pools[pool].unsettled)
		return WSET_DOUBT_TOO_SHORT;
	return WSET_DOUBT_NONE;
}

/* What is @needed takes the place of what was @counted. */
static void replace(uint64_t *terms, uint64_t counted, uint64_t needed,
		    enum wset_doubt doubt)
{
	terms[WSET_TERM_REUSED] = wset_excess(needed, counted);
	terms[WSET_TERM_SPARE] = doubt ? 0 : wset_excess(counted, needed);
}

/* Puts what the curve needs in the place of the terms whose use it sees. */
static void apply_curve(uint64_t *terms, const struct wset_curves *curves,
			enum wset_pool pool, enum wset_doubt doubt)
{
	const struct wset_curve *curve = &curves->pools[pool];
	uint64_t counted = terms[WSET_TERM_TOUCHED_FILES];
	uint64_t needed = doubt ? MAX(curve->safe_bytes, curve->seen_bytes) :
				  curve->safe_bytes;

	needed = MIN(needed - curve->floor_bytes, PAGES_LIMIT * WSET_PAGE_SIZE);
	if (pool == WSET_POOL_ALL)
		counted += terms[WSET_TERM_TOUCHED_MEMORY];
	if (curves->sees_cache)
		counted += terms[WSET_TERM_PAGE_CACHE];
	replace(terms, counted, needed, doubt);
}

/*
 * memory.peak does not say what it was made of. If it is about what the cgroup
 * has now, it is taken for the same, but for what the processes have released.
 */
static uint64_t start_bytes(const struct wset_charges *charges, uint64_t sum)
{
	uint64_t fall = wset_excess(charges->earlier_peak, charges->current);
	uint64_t all = wset_excess(charges->earlier_peak, sum);

	if (fall > charges->current / PEAK_SHARE)
		return all;
	return MIN(all, MAX(fall, charges->released));
}

void wset_advise(struct wset_advice *advice,
		 const struct wset_evidence *evidence)
{
	const struct wset_charges *charges = &evidence->charges;
	struct wset_limits *with = &advice->with_swap;
	struct wset_limits *without = &advice->without_swap;
	struct touched touched = { .memory = charges->held - charges->tmpfs,
				   .files = charges->mapped_files };

	*advice = (struct wset_advice){ 0 };
	if (evidence->series) {
		touched = touched_in(evidence->series);
		advice->touched_bytes = touched.memory + touched.files;
	}
	fill_terms(without->terms, charges, &touched);
	*with = *without;
	with->terms[WSET_TERM_COLD] = 0;
	with->terms[WSET_TERM_LOCKED] = charges->locked;
	without->terms[WSET_TERM_LOCKED] = charges->locked_files;
	/* What a window touched was in use, whatever became of it by a reading. */
	without->terms[WSET_TERM_LAZY_FREE] = MIN(
		charges->held - charges->kept, without->terms[WSET_TERM_COLD]);
	advice->weighs_cache = evidence->curves ? evidence->curves->sees_cache :
						  has_cache(evidence->series);
	for (enum wset_pool pool = 0; pool < WSET_POOLS; pool++) {
		uint64_t *terms =
			(pool == WSET_POOL_ALL ? with : without)->terms;
		enum wset_doubt doubt = doubt_of(evidence, pool);

		advice->doubts[pool] = doubt;
		if (evidence->curves)
			apply_curve(terms, evidence->curves, pool, doubt);
		else if (advice->weighs_cache)
			replace(terms, charges->page_cache, touched.cache,
				doubt);
	}
	add_up(without);
	without->terms[WSET_TERM_START] = start_bytes(charges, without->sum);
	with->terms[WSET_TERM_START] = without->terms[WSET_TERM_START];
	add_up(without);
	add_up(with);
	/* No recording shows that a collector will not walk what it has not. */
	if (evidence->collector || with->sum > without->sum)
		*with = *without;
}
