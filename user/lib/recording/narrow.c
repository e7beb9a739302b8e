// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/narrow.h"

#include <errno.h>

#include "lib/levels/run_phases.h"
#include "lib/recording/records.h"
#include "lib/recording/windows.h"

#define PAGE_LINES (WSET_PAGE_SIZE / WSET_LINE_SIZE)

static bool lies_within(const struct wset_sample *sample, uint64_t from_ns,
			uint64_t to_ns)
{
	return sample->start_ns >= from_ns && sample->end_ns <= to_ns &&
	       sample->start_ns < sample->end_ns;
}

/* The first of @series that lies in the stretch, or its count. */
static size_t first_within(const struct wset_series *series, uint64_t from_ns,
			   uint64_t to_ns)
{
	size_t first = 0;

	while (first < series->count &&
	       !lies_within(&series->samples[first], from_ns, to_ns))
		first++;
	return first;
}

/* Samples are in order, so a part can point into the arrays of its whole. */
static void narrow_level(struct wset_recording *part, unsigned int level,
			 uint64_t from_ns, uint64_t to_ns)
{
	struct wset_series *series = &part->report.series[level];
	size_t first = first_within(series, from_ns, to_ns),
	       end = series->count;

	while (end > first &&
	       !lies_within(&series->samples[end - 1], from_ns, to_ns))
		end--;
	series->count = end - first;
	if (!series->count)
		return;
	series->samples += first;
	part->windows[level] += first;
}

struct seen_range {
	uint64_t address, space;
	uint64_t bitmap[WSET_RANGE_WORDS];
	uint64_t *lines; /* for every page, if lines are counted */
};

/* What the windows' ranges hold between them. Unbounded if any is missing. */
struct distinct {
	uint64_t pages, lines;
};

static void free_range(void *range)
{
	g_free(((struct seen_range *)range)->lines);
	g_free(range);
}

static guint hash_range(const void *key)
{
	const struct seen_range *range = key;

	return (guint)(range->address / WSET_PAGE_SIZE / WSET_RANGE_PAGES +
		       31 * range->space);
}

static gboolean is_same_range(const void *left, const void *right)
{
	const struct seen_range *a = left, *b = right;

	return a->address == b->address && a->space == b->space;
}

static GHashTable *seen_ranges_new(void)
{
	return g_hash_table_new_full(hash_range, is_same_range, free_range,
				     NULL);
}

static struct seen_range *find_range(GHashTable *seen, uint64_t space,
				     uint64_t address)
{
	struct seen_range key = { .address = address, .space = space };
	struct seen_range *known = g_hash_table_lookup(seen, &key);

	if (!known) {
		known = g_memdup2(&key, sizeof(key));
		g_hash_table_add(seen, known);
	}
	return known;
}

/* Returns how many of its pages were not @known before. */
static uint64_t add_pages(struct seen_range *known,
			  const struct wset_range *range)
{
	uint64_t fresh[WSET_RANGE_WORDS];

	for (unsigned int i = 0; i < WSET_RANGE_WORDS; i++) {
		fresh[i] = range->bitmap[i] & ~known->bitmap[i];
		known->bitmap[i] |= fresh[i];
	}
	return wset_bitmap_count(fresh);
}

/* The same for its lines. A page without hints has them all. */
static uint64_t add_lines(struct seen_range *known,
			  const struct wset_range *range)
{
	uint64_t count = 0;
	size_t next = 0;

	if (!known->lines)
		known->lines = g_new0(uint64_t, WSET_RANGE_PAGES);
	for (unsigned int page = 0; page < WSET_RANGE_PAGES; page++) {
		uint64_t lines;

		if (!(range->bitmap[page / 64] >> page % 64 & 1))
			continue;
		lines = (range->lines ? range->lines[next++] : 0) ?: UINT64_MAX;
		count += __builtin_popcountll(lines & ~known->lines[page]);
		known->lines[page] |= lines;
	}
	return count;
}

/* By address, so a shared page counts in each process. */
static struct distinct count_touched(const struct wset_recording *recording,
				     const GPtrArray *windows)
{
	g_autoptr(GHashTable) seen = seen_ranges_new();
	const struct distinct unknown = { WSET_UNBOUNDED, WSET_UNBOUNDED };
	bool has_hints = wset_report_has_hints(&recording->uncut->report);
	struct distinct all = { 0, has_hints ? 0 : WSET_UNBOUNDED };

	if (!wset_recording_has_addresses(recording))
		return unknown;
	for (size_t i = 0; i < windows->len; i++) {
		const struct wset_window *window = windows->pdata[i];
		struct wset_ranges ranges = window->ranges;
		struct wset_unpacked next;

		if (!window->has_all_ranges)
			return unknown;
		while (wset_ranges_next(&ranges, &next)) {
			const struct wset_range *range = &next.range;
			struct seen_range *known =
				find_range(seen,
					   (uint64_t)range->execs << 32 |
						   (uint32_t)range->pid,
					   range->address);

			all.pages += add_pages(known, range);
			if (has_hints)
				all.lines += add_lines(known, range);
		}
	}
	return all;
}

/* The distinct pages that were read. Unbounded if any is missing, or not loaded. */
static uint64_t count_read(const GPtrArray *windows)
{
	g_autoptr(GHashTable) seen = seen_ranges_new();
	uint64_t pages = 0;

	for (size_t i = 0; i < windows->len; i++) {
		const struct wset_window *window = windows->pdata[i];
		struct wset_ranges ranges = window->file_ranges;
		struct wset_unpacked next;
		uint64_t listed = 0;

		while (wset_ranges_next(&ranges, &next)) {
			const struct wset_range *range = &next.range;

			if (!(range->flags & WSET_RANGE_READ))
				continue;
			listed += wset_bitmap_count(range->bitmap);
			pages += add_pages(find_range(seen, range->file,
						      range->address),
					   range);
		}
		if (listed < window->sample->cache.value)
			return WSET_UNBOUNDED;
	}
	return pages;
}

static uint64_t add_saturating(uint64_t a, uint64_t b)
{
	return a + MIN(b, WSET_UNBOUNDED - a);
}

/* A union is no smaller than its largest part, and no larger than their sum. */
static void unite(struct wset_figure *all, const struct wset_figure *part)
{
	all->low = MAX(all->low, part->low);
	all->value = add_saturating(all->value, part->value);
	all->high = add_saturating(all->high, part->high);
}

static void cap(struct wset_figure *figure, uint64_t value, uint64_t high)
{
	figure->high = MIN(figure->high, high);
	figure->value = MIN(MIN(figure->value, value), figure->high);
	figure->low = MIN(figure->low, figure->value);
	figure->kind = figure->low == figure->high ? WSET_KIND_EXACT :
						     WSET_KIND_ESTIMATE;
}

static void add_window(struct wset_sample *total,
		       const struct wset_sample *sample)
{
	unite(&total->pages, &sample->pages);
	unite(&total->lines, &sample->lines);
	unite(&total->cache, &sample->cache);
	unite(&total->written, &sample->written);
	total->has_cache &= sample->has_cache;
	total->flags |= sample->flags & ~WSET_SAMPLE_IRREGULAR;
	total->huge_pages = MAX(total->huge_pages, sample->huge_pages);
	total->file_pages = MAX(total->file_pages, sample->file_pages);
	total->shared_pages = MAX(total->shared_pages, sample->shared_pages);
	if (sample->hinted_pages < total->hinted_pages)
		return;
	total->hinted_pages = sample->hinted_pages;
	total->hinted_lines = sample->hinted_lines;
}

static uint64_t lines_in(uint64_t pages)
{
	return pages > WSET_UNBOUNDED / PAGE_LINES ? WSET_UNBOUNDED :
						     pages * PAGE_LINES;
}

/* What one window read, another may have mapped; and then it is no cache. */
static void cap_cache(struct wset_sample *total, const struct wset_sample *run,
		      const GPtrArray *windows)
{
	uint64_t read = count_read(windows);
	bool sees_all = total->cache.high == total->cache.value;
	struct wset_figure sum = wset_sample_part(run, WSET_PART_SUM);

	if (windows->len > 1)
		total->cache.low = total->written.low = 0;
	cap(&total->cache, MIN(read, run->cache.value + run->file_pages),
	    MIN(sees_all ? read : WSET_UNBOUNDED, sum.high));
	cap(&total->written, run->written.value,
	    add_saturating(run->written.high, sum.high));
}

/* A file that was cut short may have none, or one from before its last windows. */
static const struct wset_sample *whole_total(const struct wset_report *report,
					     uint64_t to_ns)
{
	static const struct wset_sample unknown = {
		.pages = { .value = WSET_MAX_PAGES, .high = WSET_UNBOUNDED },
		.lines = { .value = WSET_UNBOUNDED, .high = WSET_UNBOUNDED },
		.cache = { .value = WSET_MAX_PAGES, .high = WSET_UNBOUNDED },
		.written = { .value = WSET_MAX_PAGES, .high = WSET_UNBOUNDED },
		.has_cache = true,
	};
	const struct wset_sample *total = wset_report_total(report);

	return total->end_ns >= to_ns ? total : &unknown;
}

/* Anything may have been touched between windows, so only the run bounds it. */
static void allow_for_gaps(struct wset_sample *total,
			   const struct wset_sample *run)
{
	uint64_t low = MIN(total->pages.low, run->pages.value);

	total->pages = run->pages;
	total->lines = run->lines;
	total->pages.low = total->lines.low = low;
	if (low < total->pages.high && total->pages.kind == WSET_KIND_EXACT)
		total->pages.kind = WSET_KIND_BOUND;
}

static struct wset_sample total_of(const struct wset_recording *recording,
				   const GPtrArray *windows)
{
	const struct wset_sample *run =
		whole_total(&recording->report, recording->to_ns);
	struct distinct touched = count_touched(recording, windows);
	uint64_t addresses = touched.pages;
	struct wset_sample total = { .start_ns = recording->from_ns,
				     .end_ns = recording->to_ns,
				     .has_cache = run->has_cache };
	uint64_t shareable = 0; /* a group counts those once, at any address */
	bool sees_all = addresses != WSET_UNBOUNDED;
	bool is_exact = sees_all && recording->report.target.processes < 2;
	bool has_exact_lines = true;

	for (size_t i = 0; i < windows->len; i++) {
		const struct wset_sample *sample =
			((const struct wset_window *)windows->pdata[i])->sample;

		add_window(&total, sample);
		shareable += sample->file_pages + sample->shared_pages;
		sees_all &= sample->pages.high == sample->pages.value;
		is_exact &= sample->pages.kind == WSET_KIND_EXACT;
		has_exact_lines &= sample->lines.kind == WSET_KIND_EXACT;
	}
	if (is_exact)
		total.pages.low = MAX(total.pages.low,
				      addresses - MIN(addresses, shareable));
	cap(&total.pages, MIN(addresses, run->pages.value),
	    MIN(sees_all ? addresses : WSET_UNBOUNDED, run->pages.high));
	total.lines.low = MAX(total.lines.low, total.pages.low);
	if (is_exact && has_exact_lines && !shareable &&
	    touched.lines != WSET_UNBOUNDED)
		total.lines.low = MAX(total.lines.low, touched.lines);
	cap(&total.lines, touched.lines,
	    sees_all ? touched.lines : WSET_UNBOUNDED);
	cap(&total.lines, MIN(lines_in(total.pages.value), run->lines.value),
	    MIN(lines_in(total.pages.high), run->lines.high));
	cap_cache(&total, run, windows);
	if (wset_windows_are_sparse(&recording->report) &&
	    run->pages.high != WSET_UNBOUNDED)
		allow_for_gaps(&total, run);
	return total;
}

/* A reading stands until the next, so the last one before the stretch stays. */
static void narrow_rss(struct wset_recording *recording)
{
	size_t kept = 0;

	recording->rss = g_memdup2(
		recording->rss, recording->rss_count * sizeof(*recording->rss));
	for (size_t i = 0; i < recording->rss_count; i++) {
		struct wset_rss rss = recording->rss[i];

		if (rss.time_ns > recording->to_ns)
			break;
		kept = rss.time_ns <= recording->from_ns ? 0 : kept;
		rss.time_ns = MAX(rss.time_ns, recording->from_ns);
		recording->rss[kept++] = rss;
	}
	recording->rss_count = kept;
}

static int settle(struct wset_series *series, unsigned int level)
{
	int err;

	wset_series_derive_level(series);
	series->level.number = level;
	err = wset_series_settle(series);
	series->level.dropped = 0;
	return err;
}

static int narrow(struct wset_recording *part, uint64_t from_ns, uint64_t to_ns)
{
	g_autoptr(GPtrArray) windows = NULL;
	struct wset_series *series = part->report.series;
	struct wset_window **cover;
	struct wset_sample total;
	int err = 0;

	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		narrow_level(part, k, from_ns, to_ns);
	windows = wset_windows_cover(part);
	cover = (struct wset_window **)windows->pdata;
	part->from_ns = cover[0]->sample->start_ns;
	part->to_ns =
		MAX(cover[windows->len - 1]->sample->end_ns, part->from_ns);
	narrow_rss(part);

	total = total_of(part, windows);
	series[WSET_LEVEL_TOTAL].samples = g_memdup2(&total, sizeof(total));
	series[WSET_LEVEL_TOTAL].count = 1;
	for (unsigned int k = 0; !err && k < WSET_LEVELS; k++)
		err = settle(&series[k], k);
	return err;
}

int wset_recording_part(struct wset_recording **part,
			const struct wset_recording *whole, uint64_t from_ns,
			uint64_t to_ns)
{
	int err;

	*part = NULL;
	if (first_within(whole->report.series, from_ns, to_ns) ==
	    whole->report.series->count)
		return -ENODATA;
	*part = g_memdup2(whole, sizeof(*whole));
	(*part)->uncut = whole;
	(*part)->owned_uncut = NULL;
	(*part)->narrowed = true;
	err = narrow(*part, from_ns, to_ns);
	if (err) {
		wset_recording_free(*part);
		*part = NULL;
	}
	return err;
}
