// SPDX-License-Identifier: GPL-2.0
#include "lib/cgroup/advice.h"

#define MIB (1ULL << 20)
/* A recording can claim anything, and the sums must not wrap. */
#define PAGES_LIMIT (1ULL << 44)

/* Peaks, in bytes. */
struct charges {
	uint64_t held; /* anonymous and shared, in memory or in swap */
	uint64_t tmpfs, page_cache, mapped_files, kernel, current;
};

struct touched {
	uint64_t memory, files;
};

static uint64_t excess(uint64_t value, uint64_t over)
{
	return value > over ? value - over : 0;
}

static void raise_to(uint64_t *peak, uint64_t value)
{
	*peak = MAX(*peak, value);
}

/*
 * The kernel does not say how much of what is mapped is shmem. Shared memory is
 * taken to be mapped first, which gives the larger page cache.
 */
static void add_reading(struct charges *peaks, const uint64_t *values)
{
	uint64_t shmem = values[WSET_COUNTER_SHMEM];
	uint64_t mapped = values[WSET_COUNTER_FILE_MAPPED];
	uint64_t swapped = excess(values[WSET_COUNTER_SWAP],
				  values[WSET_COUNTER_SWAP_CACHED]);

	raise_to(&peaks->held, values[WSET_COUNTER_ANON] + shmem + swapped);
	raise_to(&peaks->tmpfs, excess(shmem, mapped));
	raise_to(&peaks->mapped_files, excess(mapped, shmem));
	raise_to(&peaks->page_cache,
		 excess(values[WSET_COUNTER_FILE], MAX(mapped, shmem)));
	raise_to(&peaks->kernel,
		 values[WSET_COUNTER_KERNEL] + values[WSET_COUNTER_SOCK]);
	raise_to(&peaks->current, values[WSET_COUNTER_CURRENT]);
}

/* Of an estimate, the high end counts. */
static void add_sample(struct touched *peaks, const struct wset_sample *sample)
{
	uint64_t pages = sample->pages.high == WSET_UNBOUNDED ?
				 sample->pages.value :
				 sample->pages.high;

	pages = MIN(pages, PAGES_LIMIT);
	raise_to(&peaks->memory,
		 excess(pages, sample->file_pages) * WSET_PAGE_SIZE);
	raise_to(&peaks->files,
		 MIN(pages, sample->file_pages) * WSET_PAGE_SIZE);
}

static struct touched touched_in(const struct wset_series *series)
{
	struct touched peaks = { 0 };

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

static void add_up(struct wset_limits *limits)
{
	for (size_t i = 0; i < WSET_TERMS; i++)
		limits->sum += limits->terms[i];
	limits->high = with_margin(limits->sum, WSET_HIGH_MARGIN_PERCENT);
	limits->max = with_margin(limits->sum, WSET_MAX_MARGIN_PERCENT);
}

static void fill_terms(uint64_t *terms, const struct charges *charges,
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
}

static uint64_t growth(const struct wset_counters *readings, size_t count,
		       enum wset_counter counter)
{
	return excess(readings[count - 1].values[counter],
		      readings[0].values[counter]);
}

void wset_advise(struct wset_advice *advice, const struct wset_series *series,
		 const struct wset_counters *readings, size_t count)
{
	struct charges charges = { 0 };
	struct touched touched;

	for (size_t i = 0; i < count; i++)
		add_reading(&charges, readings[i].values);
	touched = series ? touched_in(series) :
			   (struct touched){ charges.held - charges.tmpfs,
					     charges.mapped_files };
	*advice = (struct wset_advice){
		.touched_bytes = series ? touched.memory + touched.files : 0,
		.peak_current_bytes = charges.current,
		.refaults = growth(readings, count, WSET_COUNTER_REFAULT_ANON) +
			    growth(readings, count, WSET_COUNTER_REFAULT_FILE),
		.limit_hits = growth(readings, count, WSET_COUNTER_HIGH) +
			      growth(readings, count, WSET_COUNTER_MAX),
		.oom_kills = growth(readings, count, WSET_COUNTER_OOM_KILL),
	};
	/* memory.peak is of this recording only if it rose meanwhile. */
	if (growth(readings, count, WSET_COUNTER_PEAK))
		raise_to(&advice->peak_current_bytes,
			 readings[count - 1].values[WSET_COUNTER_PEAK]);
	fill_terms(advice->without_swap.terms, &charges, &touched);
	advice->without_swap.terms[WSET_TERM_SPIKE] =
		advice->peak_current_bytes - charges.current;
	advice->with_swap = advice->without_swap;
	advice->with_swap.terms[WSET_TERM_COLD] = 0;
	add_up(&advice->with_swap);
	add_up(&advice->without_swap);
}
