// SPDX-License-Identifier: GPL-2.0
#include "lib/diff/noise.h"

#include <glib.h>
#include <math.h>

/* Few, long batches are nearly independent even where the samples drift. */
#define MIN_BATCHES 3
#define MAX_BATCHES 8
#define INDEPENDENT_SAMPLES_PER_BATCH 2
/* A line is a trend if it explains so much of the samples' variance. */
#define TREND_EXPLAINS 0.9
/* Where a trend begins and ends is uncertain: a deviation, as a part of its rise. */
#define TREND_DOUBT (1.0 / 30)

struct moments {
	double count, mean, squares; /* about the mean */
};

static void moments_add(struct moments *moments, double value)
{
	double step = value - moments->mean;

	moments->mean += step / ++moments->count;
	moments->squares += step * (value - moments->mean);
}

static struct moments moments_of(const double *values, size_t count)
{
	struct moments moments = { 0 };

	for (size_t i = 0; i < count; i++)
		moments_add(&moments, values[i]);
	return moments;
}

static double variance_of_mean(struct moments moments)
{
	return moments.squares / (moments.count - 1) / moments.count;
}

/* Student's t at 0.995: a table, and beyond it a series in 1 / freedom. */
static double critical_t(double freedom)
{
	static const double few[] = { 63.657, 9.925, 5.841, 4.604, 4.032,
				      3.707,  3.499, 3.355, 3.250 };
	size_t whole = MAX((size_t)(freedom + 1e-9), 1);

	if (whole <= G_N_ELEMENTS(few))
		return few[whole - 1];
	return 2.576 + (4.917 + (8.83 + 13.0 / freedom) / freedom) / freedom;
}

/* How many independent samples these are worth, by their lag-1 correlation. */
static double effective_count(const double *samples, struct moments all)
{
	double products = 0, rho;

	if (all.squares <= 0)
		return all.count;
	for (size_t i = 1; i < (size_t)all.count; i++)
		products += (samples[i] - all.mean) *
			    (samples[i - 1] - all.mean);
	rho = products / all.squares;
	/* A short series shows less correlation than it has. */
	rho += (1 + 3 * rho) / all.count;
	return rho <= 0 ? all.count :
			  fmax(1, all.count * (1 - rho) / (1 + rho));
}

static struct moments batch_means(const double *samples, size_t count,
				  size_t batches)
{
	struct moments means = { 0 };

	for (size_t i = 0; i < batches; i++) {
		size_t from = i * count / batches;
		size_t to = (i + 1) * count / batches;

		moments_add(&means, moments_of(samples + from, to - from).mean);
	}
	return means;
}

struct wset_digest wset_digest_of(const double *samples, size_t count)
{
	struct moments all = moments_of(samples, count);
	struct wset_digest digest = { .count = count, .mean = all.mean };
	double effective;
	size_t batches;

	for (size_t i = 0; i < MIN(count, WSET_HIST_PAIRS); i++)
		digest.first[i] = samples[i];
	if (count < WSET_MIN_SAMPLES)
		return digest;
	effective = effective_count(samples, all);
	batches = CLAMP((size_t)effective / INDEPENDENT_SAMPLES_PER_BATCH,
			MIN_BATCHES, MAX_BATCHES);
	/* Batches see slow drift, but are too short for a strong correlation. */
	digest.variance =
		fmax(variance_of_mean(batch_means(samples, count, batches)),
		     variance_of_mean(all) * all.count / effective);
	digest.freedom = (double)batches - 1;
	return digest;
}

struct wset_digest wset_digest_about_trend(const double *samples, size_t count)
{
	struct wset_digest digest = wset_digest_of(samples, count), about;
	double middle = ((double)count - 1) / 2, products = 0, squares = 0;
	double slope, *rest;

	if (count < WSET_MIN_SAMPLES)
		return digest;
	for (size_t i = 0; i < count; i++) {
		products += ((double)i - middle) * (samples[i] - digest.mean);
		squares += ((double)i - middle) * ((double)i - middle);
	}
	slope = products / squares;
	if (slope * products <=
	    TREND_EXPLAINS * moments_of(samples, count).squares)
		return digest;
	rest = g_new(double, count);
	for (size_t i = 0; i < count; i++)
		rest[i] = samples[i] - slope * ((double)i - middle);
	about = wset_digest_of(rest, count);
	g_free(rest);
	digest.variance = about.variance +
			  pow(TREND_DOUBT * slope * (double)count, 2);
	digest.freedom = about.freedom;
	return digest;
}

double wset_digest_margin(const struct wset_digest *digest)
{
	if (digest->count < WSET_MIN_SAMPLES)
		return INFINITY;
	return critical_t(digest->freedom) * sqrt(digest->variance);
}

/* @last is left at the last run that has samples. */
static struct moments run_means(struct wset_runs runs,
				const struct wset_digest **last)
{
	struct moments means = { 0 };

	for (size_t i = 0; i < runs.count; i++) {
		if (!runs.digests[i].count)
			continue;
		*last = &runs.digests[i];
		moments_add(&means, runs.digests[i].mean);
	}
	return means;
}

static double welch_margin(double variance_a, double freedom_a,
			   double variance_b, double freedom_b)
{
	double sum = variance_a + variance_b;

	if (sum <= 0)
		return 0;
	return sqrt(sum) * critical_t(sum * sum /
				      (variance_a * variance_a / freedom_a +
				       variance_b * variance_b / freedom_b));
}

/*
 * With equal numbers of runs, pooling is hardly misled by unequal spreads, and
 * sees much more in two or three runs. A lone run borrows the others' spread.
 */
static double margin_between_runs(struct moments a, struct moments b)
{
	double freedom = a.count + b.count - 2;

	if (a.count != b.count && a.count > 1 && b.count > 1)
		return welch_margin(variance_of_mean(a), a.count - 1,
				    variance_of_mean(b), b.count - 1);
	return critical_t(freedom) * sqrt((a.squares + b.squares) / freedom *
					  (1 / a.count + 1 / b.count));
}

struct wset_change wset_change_between(struct wset_runs a, struct wset_runs b,
				       double resolution)
{
	const struct wset_digest *lone_a = NULL, *lone_b = NULL;
	struct moments means_a = run_means(a, &lone_a);
	struct moments means_b = run_means(b, &lone_b);
	struct wset_change change = {
		.verdict = WSET_TOO_FEW_SAMPLES,
		.a = lone_a ? means_a.mean : NAN,
		.b = lone_b ? means_b.mean : NAN,
		.basis = means_a.count > 1 || means_b.count > 1 ?
				 WSET_BASIS_RUNS :
				 WSET_BASIS_SAMPLES,
	};

	if (!lone_a || !lone_b)
		return change;
	if (change.basis == WSET_BASIS_RUNS)
		change.margin = margin_between_runs(means_a, means_b);
	else if (MIN(lone_a->count, lone_b->count) >= WSET_MIN_SAMPLES)
		change.margin = welch_margin(lone_a->variance, lone_a->freedom,
					     lone_b->variance, lone_b->freedom);
	else
		return change;
	change.margin = fmax(change.margin, resolution);
	if (fabs(change.b - change.a) <= change.margin)
		change.verdict = WSET_WITHIN_NOISE;
	else
		change.verdict = change.b > change.a ? WSET_LARGER :
						       WSET_SMALLER;
	return change;
}

bool wset_change_was_judged(const struct wset_change *change)
{
	return change->verdict == WSET_WITHIN_NOISE ||
	       change->verdict == WSET_LARGER ||
	       change->verdict == WSET_SMALLER;
}

static size_t first_differences(struct wset_runs a, struct wset_runs b,
				double differences[WSET_HIST_PAIRS])
{
	size_t pairs = 0;

	for (size_t run = 0; run < MIN(a.count, b.count); run++) {
		const struct wset_digest *in_a = &a.digests[run];
		const struct wset_digest *in_b = &b.digests[run];
		size_t count = MIN(in_a->count, in_b->count);

		for (size_t i = 0; i < count && pairs < WSET_HIST_PAIRS; i++)
			differences[pairs++] =
				fabs(in_b->first[i] - in_a->first[i]);
	}
	return pairs;
}

struct wset_hist wset_hist_between(struct wset_runs a, struct wset_runs b)
{
	double differences[WSET_HIST_PAIRS] = { 0 };
	double least = INFINITY, greatest = 0;
	struct wset_hist hist = { .pairs = first_differences(a, b,
							     differences) };
	struct moments moments = moments_of(differences, hist.pairs);

	if (hist.pairs < 2 || moments.mean <= 0)
		return (struct wset_hist){ 0 };
	hist.error_percent = 100 * sqrt(variance_of_mean(moments)) /
			     moments.mean;
	for (size_t i = 0; i < hist.pairs; i++) {
		least = fmin(least, differences[i]);
		greatest = fmax(greatest, differences[i]);
	}
	for (size_t i = 0; i < hist.pairs && greatest > least; i++)
		hist.heights[i] = (unsigned char)((differences[i] - least) *
						  (WSET_HIST_HEIGHTS - 1) /
						  (greatest - least));
	return hist;
}
