// SPDX-License-Identifier: GPL-2.0
#include "lib/attribution/density.h"

#include <math.h>

#include "lib/attribution/mapping_names.h"

#define LEAST (1.0 / WSET_RANGE_PAGES)
/* Student's t at 95%, roughly: 1.96 plus this over the degrees of freedom. */
#define NORMAL_QUANTILE 1.96
#define QUANTILE_EXCESS 2.5

/*
 * One huge page is much alike in successive windows, so it is one draw, which
 * weighs as many windows as it was seen in.
 */
struct draw {
	const char *mapping;
	pid_t pid;
	uint32_t execs;
	uint64_t address;
	double windows, used; /* @used is the sum of its densities */
};

/* Sums over draws, of their windows (w) and what they used (u). */
struct moments {
	size_t count;
	double w, u, ww, wu, uu;
};

struct wset_densities {
	GHashTable *by_mapping;
	struct moments all;
};

static unsigned int hash_draw(const void *key)
{
	const struct draw *draw = key;

	return draw->address / WSET_PAGE_SIZE / WSET_RANGE_PAGES * 31 +
	       draw->pid;
}

static gboolean same_draw(const void *left, const void *right)
{
	const struct draw *a = left, *b = right;

	return a->pid == b->pid && a->execs == b->execs &&
	       a->address == b->address && g_str_equal(a->mapping, b->mapping);
}

static void add_window(GHashTable *draws, const struct wset_owners *owners,
		       struct wset_ranges splits)
{
	struct wset_unpacked next;
	const struct wset_range *range = &next.range;

	while (wset_ranges_next(&splits, &next)) {
		unsigned int pages = wset_bitmap_count(range->bitmap);
		const struct wset_space *space = wset_spaces_find(
			owners->recording->spaces, range->pid, range->time_ns);
		struct draw key = { NULL, range->pid, range->execs,
				    .address = range->address };
		struct draw *draw;
		uint64_t end;

		if (!pages)
			continue;
		key.mapping = wset_mapping_name(owners->globals, space,
						range->address, range->time_ns,
						&end);
		draw = g_hash_table_lookup(draws, &key);
		if (!draw) {
			draw = g_memdup2(&key, sizeof(key));
			g_hash_table_add(draws, draw);
		}
		draw->windows++;
		draw->used += pages * LEAST;
	}
}

static void add_draw(struct moments *sums, double windows, double used)
{
	sums->count++;
	sums->w += windows;
	sums->u += used;
	sums->ww += windows * windows;
	sums->wu += windows * used;
	sums->uu += used * used;
}

static void file_draw(void *key, void *value G_GNUC_UNUSED, void *context)
{
	struct wset_densities *densities = context;
	const struct draw *draw = key;
	struct moments *sums =
		g_hash_table_lookup(densities->by_mapping, draw->mapping);

	if (!sums) {
		sums = g_new0(struct moments, 1);
		g_hash_table_insert(densities->by_mapping,
				    (char *)draw->mapping, sums);
	}
	add_draw(sums, draw->windows, draw->used);
	add_draw(&densities->all, draw->windows, draw->used);
}

struct wset_densities *wset_densities_new(const struct wset_owners *owners,
					  const struct wset_table *table)
{
	g_autoptr(GHashTable) draws =
		g_hash_table_new_full(hash_draw, same_draw, g_free, NULL);
	struct wset_densities *densities = g_new0(struct wset_densities, 1);
	const struct wset_recording *recording = owners->recording;
	unsigned int level = table->level;

	for (size_t i = 0; level < WSET_LEVEL_TOTAL && i < table->windows->len;
	     i++) {
		const struct wset_sample *sample = table->windows->pdata[i];
		size_t number = sample -
				recording->report.series[level].samples;

		add_window(draws, owners,
			   recording->windows[level][number].splits);
	}
	densities->by_mapping =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	g_hash_table_foreach(draws, file_draw, densities);
	return densities;
}

void wset_densities_free(struct wset_densities *densities)
{
	g_hash_table_unref(densities->by_mapping);
	g_free(densities);
}

/*
 * A ratio estimator's interval. Draws that all agree do not rule out a few pages
 * that differ, so it is that of a sample with a full and an empty page more.
 */
static struct wset_density estimate(struct moments sums)
{
	struct wset_density density = { sums.count, .value = sums.u / sums.w };
	double typical = sums.w / (double)sums.count;
	double centre, squares, freedom, margin;

	add_draw(&sums, typical, typical);
	add_draw(&sums, typical, typical * LEAST);
	centre = sums.u / sums.w;
	squares = sums.uu - 2 * centre * sums.wu + centre * centre * sums.ww;
	freedom = (double)sums.count - 1;
	margin = (NORMAL_QUANTILE + QUANTILE_EXCESS / freedom) *
		 sqrt(fmax(squares, 0) * (freedom + 1) / freedom) / sums.w;
	density.low = fmin(fmax(centre - margin, LEAST), density.value);
	density.high = fmax(fmin(centre + margin, 1), density.value);
	return density;
}

struct wset_density wset_density_of(const struct wset_densities *densities,
				    const char *name)
{
	const struct moments *sums =
		name ? g_hash_table_lookup(densities->by_mapping, name) :
		       &densities->all;

	if (sums && sums->count)
		return estimate(*sums);
	return (struct wset_density){ .value = 1, .low = LEAST, .high = 1 };
}

int wset_split_level(const struct wset_recording *recording, unsigned int level)
{
	int shortest = -1;

	for (int k = (int)MIN(level, WSET_LEVEL_TOTAL - 1); k >= 0; k--) {
		size_t whole = 0, split = 0;

		for (size_t i = 0; i < recording->report.series[k].count; i++) {
			const struct wset_window *window =
				&recording->windows[k][i];

			whole += window->complete;
			split += window->complete && window->splits.run;
		}
		if (2 * split > whole)
			return k;
		if (split)
			shortest = k;
	}
	return shortest;
}
