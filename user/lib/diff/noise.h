/* SPDX-License-Identifier: GPL-2.0 */
/* Tells a change in a figure from its noise. See docs/internals/methods.md. */
#ifndef WSET_LIB_DIFF_NOISE_H
#define WSET_LIB_DIFF_NOISE_H

#include <stdbool.h>
#include <stddef.h>

#define WSET_CONFIDENCE_PERCENT 99
/* What one run needs on each side, to be judged by its samples alone. */
#define WSET_MIN_SAMPLES 5
#define WSET_HIST_PAIRS 8
#define WSET_HIST_HEIGHTS 8

enum wset_verdict {
	WSET_TOO_FEW_SAMPLES,
	WSET_WITHIN_NOISE,
	WSET_LARGER,
	WSET_SMALLER,
	WSET_ONLY_IN_A,
	WSET_ONLY_IN_B,
};

/* What the samples of one figure in one run come to. */
struct wset_digest {
	size_t count;
	double mean;
	double variance; /* of the mean, allowing for correlation in time */
	double freedom; /* degrees of it, behind @variance */
	double first[WSET_HIST_PAIRS];
};

/* One figure over the runs of one side. A run without samples is ignored. */
struct wset_runs {
	struct wset_digest *digests;
	size_t count;
};

/* What a margin comes from. */
enum wset_basis {
	WSET_BASIS_SAMPLES,
	WSET_BASIS_RUNS,
	WSET_BASIS_PHASE, /* the samples of one phase */
	WSET_BASIS_EXACT, /* nothing was sampled */
};

struct wset_change {
	enum wset_verdict verdict;
	double a, b; /* the means */
	double margin; /* b - a is known to within this, if it was judged */
	enum wset_basis basis;
};

struct wset_hist {
	size_t pairs; /* 0 if the column is blank */
	double error_percent;
	unsigned char heights[WSET_HIST_PAIRS];
};

struct wset_digest wset_digest_of(const double *samples, size_t count);
/* The same, but a steady rise or fall through the samples is not taken for noise. */
struct wset_digest wset_digest_about_trend(const double *samples, size_t count);
/* Of its mean; infinite with too few samples. */
double wset_digest_margin(const struct wset_digest *digest);

/* A difference of no more than @resolution is never called a change. */
struct wset_change wset_change_between(struct wset_runs a, struct wset_runs b,
				       double resolution);
bool wset_change_was_judged(const struct wset_change *change);

/* Pairs the samples of the first runs, then those of the second, and so on. */
struct wset_hist wset_hist_between(struct wset_runs a, struct wset_runs b);

#endif /* WSET_LIB_DIFF_NOISE_H */
