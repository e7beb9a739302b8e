// SPDX-License-Identifier: GPL-2.0
/* Each run is cut where its mean steps the most, and so on within the parts. */
#include "lib/levels/phases.h"

#include <glib.h>
#include <math.h>

#include "lib/util.h"

#define SHORTEST_PHASE (1.0 / WSET_MAX_PHASES)
/* A step is also this many standard errors. */
#define LEAST_ERRORS 6
/* A run that keeps changing has no phases, and is not worth more passes. */
#define MAX_CUTS 64

/* Two windows straddle a change of phase; either may hold some of both. */
struct step {
	struct wset_phase place;
	size_t run, number; /* within its run */
	bool rises;
};

struct cutter {
	struct wset_window_sizes sizes;
	double *sums; /* of the values before each size */
	double deviation; /* of one value */
};

static double mean_between(const struct cutter *cutter, size_t from, size_t to)
{
	return (cutter->sums[to] - cutter->sums[from]) / (double)(to - from);
}

static double rise_at(const struct cutter *cutter, size_t from, size_t cut,
		      size_t to)
{
	return mean_between(cutter, cut, to) - mean_between(cutter, from, cut);
}

/* The step, over the standard error that it would have if values varied by 1. */
static double weight_at(const struct cutter *cutter, size_t from, size_t cut,
			size_t to)
{
	return fabs(rise_at(cutter, from, cut, to)) /
	       sqrt(1 / (double)(cut - from) + 1 / (double)(to - cut));
}

static bool is_step(const struct cutter *cutter, size_t from, size_t cut,
		    size_t to)
{
	double higher = fmax(mean_between(cutter, from, cut),
			     mean_between(cutter, cut, to));

	return fabs(rise_at(cutter, from, cut, to)) >
		       WSET_LEAST_STEP * higher &&
	       weight_at(cutter, from, cut, to) >
		       LEAST_ERRORS * cutter->deviation;
}

/* Returns 0 if there is no step between the two. */
static size_t best_cut(const struct cutter *cutter, size_t from, size_t to)
{
	size_t best = 0;
	double most = 0;

	for (size_t cut = from + 1; cut < to; cut++) {
		double weight = weight_at(cutter, from, cut, to);

		if (weight > most && is_step(cutter, from, cut, to)) {
			most = weight;
			best = cut;
		}
	}
	return best;
}

/* Between neighbours, so that a step adds to it only once. */
static double deviation_of(struct wset_window_sizes sizes)
{
	double sum = 0;

	for (size_t i = 1; i < sizes.count; i++)
		sum += fabs(sizes.at[i].value - sizes.at[i - 1].value);
	return sum / (double)sizes.count * sqrt(M_PI) / 2;
}

/* @cuts begins with 0 and ends with the number of sizes. Returns its length. */
static size_t find_cuts(const struct cutter *cutter, size_t cuts[MAX_CUTS])
{
	size_t count = 2;

	cuts[0] = 0;
	cuts[1] = cutter->sizes.count;
	for (size_t i = 1; i < count && count < MAX_CUTS;) {
		size_t cut = best_cut(cutter, cuts[i - 1], cuts[i]);

		if (!cut) {
			i++;
			continue;
		}
		for (size_t j = count++; j > i; j--)
			cuts[j] = cuts[j - 1];
		cuts[i] = cut;
	}
	return count;
}

static void add_steps(GArray *steps, struct wset_window_sizes sizes, size_t run)
{
	struct cutter cutter = { sizes, g_new0(double, sizes.count + 1),
				 deviation_of(sizes) };
	size_t cuts[MAX_CUTS], count, from = 0, number = 0;

	for (size_t i = 0; i < sizes.count; i++)
		cutter.sums[i + 1] = cutter.sums[i] + sizes.at[i].value;
	count = find_cuts(&cutter, cuts);
	for (size_t i = 1; i + 1 < count; i++) {
		struct step step;

		/* Later cuts may have taken away what made this one a step. */
		if (!is_step(&cutter, from, cuts[i], cuts[i + 1]))
			continue;
		step = (struct step){
			{ sizes.at[cuts[i] - 1].place.from,
			  sizes.at[cuts[i]].place.to },
			run,
			number++,
			rise_at(&cutter, from, cuts[i], cuts[i + 1]) > 0,
		};
		g_array_append_val(steps, step);
		from = cuts[i];
	}
	g_free(cutter.sums);
}

static int by_place(const void *left, const void *right)
{
	const struct step *a = left, *b = right;

	return WSET_ORDER(a->place.from, b->place.from);
}

/* Between such steps, one run is in a phase that the other has left. */
static bool are_one_change(const struct step *a, const struct step *b)
{
	return a && b && a->run != b->run && a->number == b->number &&
	       a->rises == b->rises;
}

/* The part of its run that @run spends between its own steps around @place. */
static double length_around(const GArray *steps, size_t run, double place)
{
	struct wset_phase own = WSET_WHOLE_RUN;

	for (size_t i = 0; i < steps->len; i++) {
		const struct step *step = &g_array_index(steps, struct step, i);
		double at = (step->place.from + step->place.to) / 2;

		if (step->run == run && at < place)
			own.from = fmax(own.from, at);
		else if (step->run == run)
			own.to = fmin(own.to, at);
	}
	return own.to - own.from;
}

static double stretch_of(const GArray *steps, size_t runs,
			 struct wset_phase phase)
{
	double least = 1, most = 0;

	if (wset_phase_is_whole(phase))
		return 1;
	for (size_t run = 0; run < runs; run++) {
		double length =
			length_around(steps, run, (phase.from + phase.to) / 2);

		least = fmin(least, length);
		most = fmax(most, length);
	}
	return most / least;
}

struct wset_phases wset_phases_of(const struct wset_window_sizes *runs,
				  size_t count)
{
	g_autoptr(GArray)
		steps = g_array_new(false, false, sizeof(struct step));
	struct wset_phases phases = { 0 };
	const struct step *last = NULL;
	double from = 0, covered = 0;

	for (size_t run = 0; run < count; run++)
		if (runs[run].count)
			add_steps(steps, runs[run], run);
	g_array_sort(steps, by_place);
	for (size_t i = 0; i <= steps->len; i++) {
		const struct step *next =
			i < steps->len ? &g_array_index(steps, struct step, i) :
					 NULL;
		double to = next ? next->place.from : 1;

		if (to - from > SHORTEST_PHASE && are_one_change(last, next)) {
			phases.shifted = true;
		} else if (to - from > SHORTEST_PHASE) {
			phases.at[phases.count++] =
				(struct wset_phase){ from, to };
			covered += to - from;
		}
		from = next ? fmax(from, next->place.to) : 1;
		last = next;
	}
	if (covered < 0.5)
		phases.at[phases.count++] = WSET_WHOLE_RUN;
	for (size_t i = 0; i < phases.count; i++)
		phases.stretches[i] = stretch_of(steps, count, phases.at[i]);
	return phases;
}

struct wset_window_sizes wset_sizes_in_phase(struct wset_window_sizes sizes,
					     struct wset_phase phase)
{
	while (sizes.count && sizes.at->place.from < phase.from) {
		sizes.at++;
		sizes.count--;
	}
	while (sizes.count && sizes.at[sizes.count - 1].place.to > phase.to)
		sizes.count--;
	return sizes;
}
