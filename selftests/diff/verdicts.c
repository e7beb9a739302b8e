// SPDX-License-Identifier: GPL-2.0
/* The verdicts on simulated runs, whose true means are known. All is seeded. */
#include <glib.h>
#include <math.h>

#include "common/harness.h"
#include "lib/diff/noise.h"

#define TRIALS 1000
#define MAX_SAMPLES 500
#define MAX_RUNS 8

/* Spreads are standard deviations, as fractions of the mean. */
struct model {
	size_t samples, runs_a, runs_b;
	double rho, spread; /* a first-order autoregression */
	double white; /* independent noise on top, which hides the correlation */
	double run_spread;
};

static double normal(GRand *random)
{
	double radius = sqrt(-2 * log(1 - g_rand_double(random)));

	return radius * cos(2 * M_PI * g_rand_double(random));
}

static struct wset_digest simulate(GRand *random, const struct model *model,
				   double mean)
{
	double samples[MAX_SAMPLES], state = normal(random);

	mean *= 1 + model->run_spread * normal(random);
	for (size_t i = 0; i < model->samples; i++) {
		state = model->rho * state +
			sqrt(1 - model->rho * model->rho) * normal(random);
		samples[i] = mean * (1 + model->spread * state);
		if (model->white > 0)
			samples[i] += mean * model->white * normal(random);
	}
	return wset_digest_of(samples, model->samples);
}

/* Of TRIALS comparisons, those that find a growth; or if none, any change. */
static int claims(const struct model *model, double growth)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct wset_digest a[MAX_RUNS], b[MAX_RUNS];
	int count = 0;

	for (int trial = 0; trial < TRIALS; trial++) {
		enum wset_verdict verdict;

		for (size_t i = 0; i < model->runs_a; i++)
			a[i] = simulate(random, model, 1000);
		for (size_t i = 0; i < model->runs_b; i++)
			b[i] = simulate(random, model, 1000 * (1 + growth));
		verdict = wset_change_between(
				  (struct wset_runs){ a, model->runs_a },
				  (struct wset_runs){ b, model->runs_b }, 0)
				  .verdict;
		count += verdict == WSET_LARGER ||
			 (growth <= 0 && verdict == WSET_SMALLER);
	}
	printf("# %zu+%zu runs of %zu, rho %.2f, growth %.0f%%: %d of %d\n",
	       model->runs_a, model->runs_b, model->samples, model->rho,
	       100 * growth, count, TRIALS);
	return count;
}

TEST(false_claims_are_rare)
{
	static const struct model models[] = {
		{ 5, 1, 1, 0, 0.1, 0, 0 },
		{ 200, 1, 1, 0, 0.1, 0, 0 },
		{ 10, 1, 1, 0.5, 0.1, 0, 0 },
		{ 50, 1, 1, 0.8, 0.1, 0, 0 },
		{ 50, 1, 1, 0.95, 0.1, 0, 0 },
		{ 500, 1, 1, 0.9, 0.1, 0, 0 },
		{ 500, 1, 1, 0.99, 0.1, 0, 0 },
		{ 500, 1, 1, 0.95, 0.05, 0.1, 0 },
		{ 20, 2, 2, 0.9, 0.1, 0, 0.05 },
		{ 20, 5, 5, 0.9, 0.1, 0, 0.05 },
		{ 20, 3, 8, 0.9, 0.1, 0, 0.05 },
		{ 20, 5, 1, 0.9, 0.1, 0, 0.05 },
	};

	/* The aim is 1 in 100; 1 in 40 leaves room for the luck of the seed. */
	for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
		EXPECT_LE(claims(&models[i], 0), TRIALS / 40);
}

TEST(a_tenth_more_is_caught)
{
	static const struct model models[] = {
		{ 500, 1, 1, 0.8, 0.1, 0, 0 },
		{ 50, 1, 1, 0.3, 0.05, 0, 0 },
		{ 50, 3, 3, 0.5, 0.03, 0, 0.01 },
		{ 50, 5, 5, 0.5, 0.05, 0, 0.02 },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
		EXPECT_GE(claims(&models[i], 0.1), TRIALS * 38 / 40);
}

static struct wset_runs runs_of(struct wset_digest *digests,
				const double *means, size_t count)
{
	for (size_t i = 0; i < count; i++)
		digests[i] = wset_digest_of(&means[i], 1);
	return (struct wset_runs){ digests, count };
}

TEST(margins_are_students)
{
	static const double low[] = { 9, 10, 11, 9, 10, 11, 9, 11 };
	static const double high[] = { 19, 20, 21, 19, 20, 21, 19, 21 };
	struct wset_digest a[MAX_RUNS], b[MAX_RUNS];
	struct wset_change change;

	/* s = 1, and t(0.995, 4) = 4.604. */
	change =
		wset_change_between(runs_of(a, low, 3), runs_of(b, high, 3), 0);
	EXPECT_EQ(WSET_LARGER, change.verdict);
	EXPECT_EQ(WSET_BASIS_RUNS, change.basis);
	EXPECT_TRUE(fabs(change.margin - 4.604 * sqrt(2.0 / 3)) < 1e-3);
	/* s^2 = 6 / 7, and t(0.995, 14) = 2.977. */
	change =
		wset_change_between(runs_of(a, high, 8), runs_of(b, low, 8), 0);
	EXPECT_EQ(WSET_SMALLER, change.verdict);
	EXPECT_TRUE(fabs(change.margin - 2.977 * sqrt(6.0 / 7 / 4)) < 1e-3);
}

static enum wset_verdict steady_verdict(size_t count, double resolution)
{
	static const double low[] = { 7, 7, 7, 7, 7 };
	static const double high[] = { 9, 9, 9, 9, 9 };
	struct wset_digest a = wset_digest_of(low, count);
	struct wset_digest b = wset_digest_of(high, count);

	return wset_change_between((struct wset_runs){ &a, 1 },
				   (struct wset_runs){ &b, 1 }, resolution)
		.verdict;
}

TEST(steady_runs_need_samples_and_more_than_the_resolution)
{
	EXPECT_EQ(WSET_TOO_FEW_SAMPLES, steady_verdict(0, 1));
	EXPECT_EQ(WSET_TOO_FEW_SAMPLES, steady_verdict(4, 1));
	EXPECT_EQ(WSET_LARGER, steady_verdict(5, 1));
	EXPECT_EQ(WSET_WITHIN_NOISE, steady_verdict(5, 2));
}

TEST_HARNESS_MAIN
