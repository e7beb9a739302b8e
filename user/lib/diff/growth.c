// SPDX-License-Identifier: GPL-2.0
#include "lib/diff/growth.h"

#include <math.h>

static struct wset_window_size mean_of(const struct wset_window_size *sizes,
				       size_t count)
{
	struct wset_window_size sum = { 0 };

	for (size_t i = 0; i < count; i++) {
		sum.value += sizes[i].value;
		sum.low += sizes[i].low;
		sum.high += sizes[i].high;
	}
	sum.value /= (double)count;
	sum.low /= (double)count;
	sum.high /= (double)count;
	return sum;
}

/* The mean of the @part-th of @parts equal parts. */
static double part_of(struct wset_window_sizes sizes, size_t part, size_t parts)
{
	size_t from = part * sizes.count / parts;
	size_t to = (part + 1) * sizes.count / parts;

	return mean_of(sizes.at + from, to - from).value;
}

/* Window by window, so that what both runs do alike is not taken for noise. */
static double margin_within_runs(struct wset_window_sizes a,
				 struct wset_window_sizes b)
{
	size_t count = MIN(a.count, b.count);
	double *differences = g_new(double, count);
	struct wset_digest digest;

	for (size_t i = 0; i < count; i++)
		differences[i] = part_of(b, i, count) - part_of(a, i, count);
	digest = wset_digest_of(differences, count);
	g_free(differences);
	return wset_digest_margin(&digest);
}

static size_t fewest_in(const struct wset_window_sizes *runs, size_t count,
			struct wset_phase phase)
{
	size_t fewest = SIZE_MAX;

	for (size_t i = 0; i < count; i++)
		fewest = MIN(fewest, wset_sizes_in_phase(runs[i], phase).count);
	return fewest;
}

/* Each run counts as one figure, its mean, which goes into @digests. */
static struct wset_window_size
mean_of_runs(const struct wset_window_sizes *runs, struct wset_runs digests,
	     struct wset_phase phase)
{
	struct wset_window_size *means =
		g_new(struct wset_window_size, digests.count);
	struct wset_window_size mean;

	for (size_t i = 0; i < digests.count; i++) {
		struct wset_window_sizes sizes =
			wset_sizes_in_phase(runs[i], phase);

		means[i] = mean_of(sizes.at, sizes.count);
		digests.digests[i] = wset_digest_of(&means[i].value, 1);
	}
	mean = mean_of(means, digests.count);
	g_free(means);
	return mean;
}

struct wset_growth wset_growth_in(const struct wset_window_sizes *runs,
				  const size_t counts[WSET_SIDES],
				  struct wset_phase phase)
{
	struct wset_runs a = { .count = counts[WSET_A] };
	struct wset_runs b = { .count = counts[WSET_B] };
	struct wset_growth growth = {
		.windows = fewest_in(runs, a.count + b.count, phase),
		.margin = INFINITY,
	};

	if (!growth.windows)
		return growth;
	a.digests = g_new(struct wset_digest, a.count);
	b.digests = g_new(struct wset_digest, b.count);
	growth.means[WSET_A] = mean_of_runs(runs, a, phase);
	growth.means[WSET_B] = mean_of_runs(runs + a.count, b, phase);
	if (a.count + b.count > WSET_SIDES)
		growth.margin = wset_change_between(a, b, 0).margin;
	else
		growth.margin =
			margin_within_runs(wset_sizes_in_phase(runs[0], phase),
					   wset_sizes_in_phase(runs[1], phase));
	g_free(a.digests);
	g_free(b.digests);
	return growth;
}
