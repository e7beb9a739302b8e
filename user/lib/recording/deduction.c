// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/deduction.h"

#include "lib/recording/own_code.h"
#include "lib/recording/ranges.h"
#include "lib/util.h"

#define PAGE_LINES (WSET_PAGE_SIZE / WSET_LINE_SIZE)

struct share {
	uint64_t pages, file_pages;
};

/* A page of ours that the total has had since @time_ns. */
struct find {
	/* A group counts a file's page once, and a forked one too until written. */
	const void *owner;
	uint64_t offset;
	uint64_t time_ns;
	bool of_file;
};

struct deduction {
	struct wset_recording *recording;
	GPtrArray *codes;
	GHashTable *finds;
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

static void note_page(struct deduction *deduction, struct share *share,
		      const struct wset_run *run,
		      const struct wset_own_library *library, uint64_t address)
{
	struct find find = { library, address - library->start, run->time_ns,
			     address < library->data };
	struct find *known;

	share->pages++;
	share->file_pages += find.of_file;
	if (run->resident)
		return;
	if (find.of_file && deduction->recording->report.target.is_group)
		find.owner = g_intern_string(library->path);
	known = g_hash_table_lookup(deduction->finds, &find);
	if (known)
		known->time_ns = MIN(known->time_ns, find.time_ns);
	else
		g_hash_table_add(deduction->finds,
				 g_memdup2(&find, sizeof(find)));
}

static void mask_run(struct deduction *deduction, struct wset_run *run,
		     struct share *share)
{
	const struct wset_space *space = wset_spaces_find(
		deduction->recording->spaces, run->pid, run->time_ns);
	const struct wset_own_code *code =
		space ? deduction->codes->pdata[space->number] : NULL;
	struct wset_ranges ranges = wset_ranges_of(run, 1);
	struct wset_unpacked next;

	if (!code || !code->count)
		return;
	while (wset_ranges_next(&ranges, &next)) {
		struct wset_range whole = next.range;

		wset_own_code_mask(code, &next);
		for (int word = 0; word < WSET_RANGE_WORDS; word++) {
			uint64_t left = whole.bitmap[word] &
					~next.range.bitmap[word];

			for (left &= run->resident ? ~0ULL :
						     ~whole.repeats[word];
			     left; left &= left - 1) {
				uint64_t address =
					whole.address +
					(64 * word + __builtin_ctzll(left)) *
						WSET_PAGE_SIZE;

				note_page(deduction, share, run,
					  wset_own_library_at(code, address),
					  address);
			}
		}
	}
	run->own_code = code;
}

static struct share mask_runs(struct deduction *deduction,
			      struct wset_ranges ranges)
{
	struct share share = { 0 };

	for (const struct wset_run *run = ranges.run; run != ranges.end; run++)
		mask_run(deduction, (struct wset_run *)run, &share);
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

static void deduct_from_level(struct deduction *deduction, unsigned int level)
{
	struct wset_series *series =
		&deduction->recording->report.series[level];
	const struct wset_window *windows =
		deduction->recording->windows[level];

	for (size_t i = 0; i < series->count; i++) {
		struct share share = mask_runs(deduction, windows[i].ranges);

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

GPtrArray *wset_deduct_own_code(struct wset_recording *recording)
{
	struct deduction deduction = { recording,
				       wset_own_code_find(recording->spaces),
				       NULL };

	if (!deduction.codes)
		return NULL;
	deduction.finds =
		g_hash_table_new_full(find_hash, same_find, g_free, NULL);
	for (size_t i = 0; i < recording->census_count; i++) {
		struct wset_census *census = &recording->censuses[i];

		lower(&census->pages,
		      mask_runs(&deduction, census->ranges).pages);
	}
	for (unsigned int level = 0; level < WSET_LEVEL_TOTAL; level++)
		deduct_from_level(&deduction, level);
	deduct_from_total(&deduction);
	g_hash_table_unref(deduction.finds);
	return deduction.codes;
}
