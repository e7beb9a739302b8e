// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/deduction.h"

#include "lib/recording/own_code.h"
#include "lib/recording/ranges.h"
#include "lib/recording/stays.h"
#include "lib/util.h"

#define PAGE_LINES (WSET_PAGE_SIZE / WSET_LINE_SIZE)
#define NEVER UINT64_MAX

struct share {
	uint64_t pages, file_pages;
};

/* A page of ours. The total has had it since @time_ns, which may be NEVER. */
struct find {
	/* A group counts a file's page once, and a forked one too until written. */
	const void *owner;
	uint64_t offset;
	uint64_t time_ns;
	bool of_file;
	/* In each process, from the first sign of it to that process's end. */
	GArray *stays;
	const struct wset_window *counted_in;
};

/* One mapping of a page of ours, in one run. */
struct sighting {
	struct find *find;
	const struct wset_run *run;
	const struct wset_space *space;
	bool repeat;
};

typedef void visit_fn(const struct sighting *sighting, void *context);

struct deduction {
	struct wset_recording *recording;
	GPtrArray *codes;
	GHashTable *finds;
	struct wset_occupancy resident, ever_touched;
};

static unsigned int find_hash(const void *key)
{
	const struct find *find = key;

	return g_direct_hash(find->owner) + find->offset / WSET_PAGE_SIZE;
}

static gboolean same_find(const void *left, const void *right)
{
	const struct find *a = left, *b = right;

	return a->owner == b->owner && a->offset == b->offset;
}

static void free_find(void *find)
{
	g_array_unref(((struct find *)find)->stays);
	g_free(find);
}

static struct find *find_at(struct deduction *deduction,
			    const struct wset_own_code *code, uint64_t address)
{
	const struct wset_own_library *library =
		wset_own_library_at(code, address);
	struct find find = { library, address - library->start, NEVER,
			     .of_file = address < library->data };
	struct find *known;

	if (find.of_file && deduction->recording->report.target.is_group)
		find.owner = g_intern_string(library->path);
	known = g_hash_table_lookup(deduction->finds, &find);
	if (known)
		return known;
	find.stays = wset_stays_new();
	known = g_memdup2(&find, sizeof(find));
	g_hash_table_add(deduction->finds, known);
	return known;
}

/* Visits the pages of ours in @run, which leaves them out from then on. */
static void mask_run(struct deduction *deduction, struct wset_run *run,
		     visit_fn *visit, void *context)
{
	const struct wset_space *space = wset_spaces_find(
		deduction->recording->spaces, run->pid, run->time_ns);
	const struct wset_own_code *code =
		space ? deduction->codes->pdata[space->number] : NULL;
	struct sighting sighting = { .run = run, .space = space };
	struct wset_ranges ranges = wset_ranges_of(run, 1);
	struct wset_unpacked next;

	if (!code || !code->count)
		return;
	run->own_code = NULL;
	while (wset_ranges_next(&ranges, &next)) {
		struct wset_range whole = next.range;

		wset_own_code_mask(code, &next);
		for (int word = 0; word < WSET_RANGE_WORDS; word++) {
			uint64_t left = whole.bitmap[word] &
					~next.range.bitmap[word];

			for (; left; left &= left - 1) {
				uint64_t address =
					whole.address +
					(64 * word + __builtin_ctzll(left)) *
						WSET_PAGE_SIZE;

				sighting.find =
					find_at(deduction, code, address);
				sighting.repeat = whole.repeats[word] & left &
						  -left;
				visit(&sighting, context);
			}
		}
	}
	run->own_code = code;
}

static void mask_runs(struct deduction *deduction, struct wset_ranges ranges,
		      visit_fn *visit, void *context)
{
	for (const struct wset_run *run = ranges.run; run != ranges.end; run++)
		mask_run(deduction, (struct wset_run *)run, visit, context);
}

static void note_page(const struct sighting *sighting, void *context)
{
	const struct wset_run *run = sighting->run;
	struct find *find = sighting->find;
	struct share *share = context;

	wset_stays_add(find->stays, run->time_ns,
		       sighting->space->end_ns ?: NEVER);
	if (sighting->repeat && !run->resident)
		return;
	share->pages++;
	share->file_pages += find->of_file;
	if (!run->resident)
		find->time_ns = MIN(find->time_ns, run->time_ns);
}

static struct share take_share(struct deduction *deduction,
			       struct wset_ranges ranges)
{
	struct share share = { 0 };

	mask_runs(deduction, ranges, note_page, &share);
	return share;
}

static void lower(uint64_t *count, uint64_t by)
{
	if (*count != WSET_UNBOUNDED)
		*count -= MIN(*count, by);
}

static void lower_figure(struct wset_figure *figure, uint64_t least,
			 uint64_t most)
{
	lower(&figure->value, most);
	lower(&figure->high, most);
	lower(&figure->low, least);
	figure->low = MIN(figure->low, figure->value);
}

/* A page without hints stands for at least one line, and at most all. */
static void lower_sample(struct wset_sample *sample, struct share share)
{
	lower_figure(&sample->pages, share.pages, share.pages);
	lower_figure(&sample->lines, share.pages, share.pages * PAGE_LINES);
	lower_figure(&sample->used, share.pages, share.pages);
	lower(&sample->file_pages, share.file_pages);
}

static bool same_window(const struct wset_sample *a,
			const struct wset_sample *b)
{
	return a->start_ns == b->start_ns && a->end_ns == b->end_ns;
}

/* A level has its own copies of three samples. */
static void lower_window(struct wset_level *level, struct wset_sample *sample,
			 struct share share)
{
	struct wset_sample *copies[] = { &level->last, &level->peak_pages,
					 &level->peak_lines };

	lower_sample(sample, share);
	for (size_t i = 0; i < ARRAY_SIZE(copies); i++)
		if (same_window(copies[i], sample))
			lower_sample(copies[i], share);
}

static void renew_peaks(struct wset_series *series)
{
	struct wset_level *level = &series->level;

	for (size_t i = 0; i < series->count; i++) {
		const struct wset_sample *sample = &series->samples[i];

		if (sample->pages.value > level->peak_pages.pages.value)
			level->peak_pages = *sample;
		if (sample->lines.value > level->peak_lines.lines.value)
			level->peak_lines = *sample;
	}
}

static uint64_t largest_sum(const struct wset_series *series)
{
	const struct wset_sample *last = &series->level.last;
	uint64_t most = last->pages.value + last->cache.value;

	for (size_t i = 0; i < series->count; i++)
		most = MAX(most, series->samples[i].pages.value +
					 series->samples[i].cache.value);
	return most;
}

static void deduct_from_level(struct deduction *deduction, unsigned int level)
{
	struct wset_series *series =
		&deduction->recording->report.series[level];
	const struct wset_window *windows =
		deduction->recording->windows[level];

	for (size_t i = 0; i < series->count; i++) {
		struct share share = take_share(deduction, windows[i].ranges);

		/* An estimate does not have these pages one for one. */
		if (!series->samples[i].shift)
			lower_window(&series->level, &series->samples[i],
				     share);
	}
	renew_peaks(series);
}

static int by_time(const void *left, const void *right)
{
	const struct find *a = left, *b = right;

	return WSET_ORDER(a->time_ns, b->time_ns);
}

/* Adds the finds up to @time_ns to @share, and returns the rest. */
static const GList *add_finds(struct share *share, const GList *next,
			      uint64_t time_ns)
{
	for (; next; next = next->next) {
		const struct find *find = next->data;

		if (find->time_ns > time_ns)
			break;
		share->pages++;
		share->file_pages += find->of_file;
	}
	return next;
}

/* The total's last figure can be later than its last sample. */
static void deduct_from_total(struct deduction *deduction)
{
	struct wset_series *series =
		&deduction->recording->report.series[WSET_LEVEL_TOTAL];
	struct wset_sample *copies[] = { &series->level.last,
					 &series->level.peak_pages,
					 &series->level.peak_lines };
	g_autoptr(GList) finds =
		g_list_sort(g_hash_table_get_keys(deduction->finds), by_time);
	const GList *next = finds;
	struct share share = { 0 };

	for (size_t i = 0; i < series->count; i++) {
		next = add_finds(&share, next, series->samples[i].end_ns);
		lower_sample(&series->samples[i], share);
	}
	for (size_t i = 0; i < ARRAY_SIZE(copies); i++) {
		share = (struct share){ 0 };
		add_finds(&share, finds, copies[i]->end_ns);
		lower_sample(copies[i], share);
	}
}

static void count_stays(struct deduction *deduction)
{
	GHashTableIter next;
	struct find *find;

	deduction->resident = wset_occupancy_new();
	deduction->ever_touched = wset_occupancy_new();
	g_hash_table_iter_init(&next, deduction->finds);
	while (g_hash_table_iter_next(&next, (void **)&find, NULL)) {
		wset_occupancy_add(&deduction->resident, find->stays, 0);
		wset_occupancy_add(&deduction->ever_touched, find->stays,
				   find->time_ns);
	}
	wset_occupancy_settle(&deduction->resident);
	wset_occupancy_settle(&deduction->ever_touched);
}

/* Our pages among those that were resident at a window's close. */
struct parts {
	const struct wset_window *window;
	uint64_t close_ns, live, cold;
};

static void count_live(const struct sighting *sighting, void *context)
{
	struct find *find = sighting->find;
	struct parts *parts = context;

	if (find->counted_in != parts->window)
		parts->live += wset_stays_cover(find->stays, parts->close_ns);
	find->counted_in = parts->window;
}

static struct parts parts_of_window(struct deduction *deduction,
				    const struct wset_window *window)
{
	struct parts parts = { window, .close_ns = window->sample->end_ns };

	if (window->sample->shift || !window->sample->has_live)
		return parts;
	for (const struct wset_run *run = window->ranges.run;
	     run != window->ranges.end; run++)
		parts.close_ns = MAX(parts.close_ns, run->time_ns);
	mask_runs(deduction, window->ranges, count_live, &parts);
	/* Only all of a window's ranges tell what it did not touch. */
	if (window->has_all_ranges)
		parts.cold = wset_occupancy_at(&deduction->resident,
					       parts.close_ns) -
			     parts.live;
	return parts;
}

static struct parts parts_of_total(const struct deduction *deduction,
				   uint64_t end_ns)
{
	uint64_t live = wset_occupancy_at(&deduction->ever_touched, end_ns);

	return (struct parts){
		.live = live,
		.cold = wset_occupancy_at(&deduction->resident, end_ns) - live,
	};
}

static void lower_parts(struct wset_sample *sample, struct parts parts)
{
	struct wset_figure *live = &sample->live;

	lower_figure(live, parts.live, parts.live);
	lower_figure(&sample->cold, parts.cold, parts.cold);
	/* Pages have also lost the copies that forked children made. */
	live->value = MIN(live->value, sample->pages.value);
	live->high = MIN(live->high, sample->pages.high);
	live->low = MIN(live->low, live->value);
}

static uint64_t most_live(const struct wset_series *series)
{
	uint64_t most = series->level.last.live.value;

	for (size_t i = 0; i < series->count; i++)
		most = MAX(most, series->samples[i].live.value);
	return most;
}

/* A window's cold part needs what all levels and censuses have shown. */
static void deduct_parts(struct deduction *deduction, unsigned int k)
{
	struct wset_recording *recording = deduction->recording;
	struct wset_series *series = &recording->report.series[k];
	struct wset_level *level = &series->level;
	struct wset_sample *copies[] = { &level->last, &level->peak_pages,
					 &level->peak_lines };
	bool has_peak = most_live(series) >= level->peak_live;
	bool total = k == WSET_LEVEL_TOTAL;

	for (size_t i = 0; i < series->count; i++) {
		struct wset_sample *sample = &series->samples[i];
		struct parts parts =
			total ? parts_of_total(deduction, sample->end_ns) :
				parts_of_window(deduction,
						&recording->windows[k][i]);

		lower_parts(sample, parts);
		for (size_t j = 0; !total && j < ARRAY_SIZE(copies); j++)
			if (same_window(copies[j], sample))
				lower_parts(copies[j], parts);
	}
	for (size_t j = 0; total && j < ARRAY_SIZE(copies); j++)
		lower_parts(copies[j],
			    parts_of_total(deduction, copies[j]->end_ns));
	level->peak_live =
		has_peak ? most_live(series) :
			   MIN(level->peak_live, level->peak_pages.pages.value);
}

GPtrArray *wset_deduct_own_code(struct wset_recording *recording)
{
	struct deduction deduction = {
		.recording = recording,
		.codes = wset_own_code_find(recording->spaces),
	};
	struct wset_series *series = recording->report.series;
	bool has_peak_sum[WSET_LEVELS];

	if (!deduction.codes)
		return NULL;
	for (unsigned int level = 0; level < WSET_LEVELS; level++)
		has_peak_sum[level] = largest_sum(&series[level]) ==
				      series[level].level.peak_sum;
	deduction.finds =
		g_hash_table_new_full(find_hash, same_find, free_find, NULL);
	for (size_t i = 0; i < recording->census_count; i++) {
		struct wset_census *census = &recording->censuses[i];

		lower(&census->pages,
		      take_share(&deduction, census->ranges).pages);
	}
	for (unsigned int level = 0; level < WSET_LEVEL_TOTAL; level++)
		deduct_from_level(&deduction, level);
	deduct_from_total(&deduction);
	count_stays(&deduction);
	for (unsigned int level = 0; level < WSET_LEVELS; level++) {
		deduct_parts(&deduction, level);
		if (has_peak_sum[level])
			series[level].level.peak_sum =
				largest_sum(&series[level]);
	}
	wset_occupancy_free(&deduction.resident);
	wset_occupancy_free(&deduction.ever_touched);
	g_hash_table_unref(deduction.finds);
	return deduction.codes;
}
