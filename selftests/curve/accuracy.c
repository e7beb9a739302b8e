// SPDX-License-Identifier: GPL-2.0
/* The curve of a recording, against an LRU memory that sees every access. */
#include <math.h>

#include "common/harness.h"
#include "lib/curve/curve.h"
#include "lru.h"
#include "tape.h"

#define TICKS 80
/* A tick touches up to 8% of the gigabyte. */
#define TICK_ACCESSES (TAPE_PAGES * 8 / 100)
#define ACCESSES (TICKS * TICK_ACCESSES)
#define LIMITS 32
#define HOT_PAGES (TAPE_PAGES / 4)

typedef uint32_t workload_fn(GRand *random, size_t access);

static uint32_t uniform(GRand *random, size_t access G_GNUC_UNUSED)
{
	return g_rand_int_range(random, 0, TAPE_PAGES);
}

/* An exponent of 0.9. An odd factor scatters the ranks over the pages. */
static uint32_t zipf(GRand *random, size_t access G_GNUC_UNUSED)
{
	double top = pow(TAPE_PAGES + 1, 0.1) - 1;
	uint64_t rank = (uint64_t)pow(1 + g_rand_double(random) * top, 10);

	return rank * 40503 % TAPE_PAGES;
}

static uint32_t hot_set_and_scan(GRand *random, size_t access)
{
	if (access % 3)
		return g_rand_int_range(random, 0, HOT_PAGES);
	return HOT_PAGES + access / 3 % (TAPE_PAGES - HOT_PAGES);
}

static uint32_t loop(GRand *random G_GNUC_UNUSED, size_t access)
{
	return access % TAPE_PAGES;
}

/* Every 20 ticks it fills half of the pages in 7, and then frees them at once. */
static uint32_t bursts(GRand *random, size_t access)
{
	size_t tick = access / TICK_ACCESSES % 20;
	size_t done = access % (20 * TICK_ACCESSES);

	if (tick >= 7)
		return g_rand_int_range(random, 0, HOT_PAGES);
	return TAPE_PAGES / 2 + done % (TAPE_PAGES / 2);
}

static bool frees_after(workload_fn *workload, size_t tick)
{
	return workload == bursts && tick % 20 == 6;
}

struct trial {
	const char *name;
	unsigned int shift;
	size_t max_chunks;
	struct tape tape;
};

static GArray *run(workload_fn *workload, struct trial *trials, size_t count)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	GArray *trace = g_array_new(false, false, sizeof(uint32_t));

	for (size_t n = 0; n < count; n++) {
		trials[n].tape =
			(struct tape){ .seed = 1, .shift = trials[n].shift };
		tape_begin(&trials[n].tape);
	}
	for (size_t tick = 0; tick < TICKS; tick++) {
		size_t first = trace->len;

		for (size_t i = 0; i < TICK_ACCESSES; i++)
			g_array_append_val(
				trace,
				(uint32_t){ workload(
					random, tick * TICK_ACCESSES + i) });
		for (size_t n = 0; n < count; n++) {
			struct tape *tape = &trials[n].tape;

			for (size_t i = first; i < trace->len; i++)
				tape_touch(tape,
					   g_array_index(trace, uint32_t, i),
					   1);
			if (frees_after(workload, tick))
				tape_free(tape, TAPE_PAGES / 2, TAPE_PAGES / 2);
			tape_tick(tape);
		}
		for (uint32_t page = TAPE_PAGES / 2;
		     frees_after(workload, tick) && page < TAPE_PAGES; page++)
			g_array_append_val(trace,
					   (uint32_t){ page | LRU_FREE });
	}
	return trace;
}

static struct wset_curves curves_of(struct trial *trial)
{
	const struct wset_curve_basis basis = { .max_chunks =
							trial->max_chunks };
	struct wset_failure failure;
	struct wset_recording *recording =
		wset_recording_open(tape_end(&trial->tape), &failure);
	struct wset_curves curves;

	if (!recording || !wset_curves_compute(&curves, recording, &basis))
		fatal("the recording has no curve");
	wset_recording_free(recording);
	return curves;
}

static uint32_t limit_pages(size_t number)
{
	return (number + 1) * TAPE_PAGES / LIMITS;
}

FIXTURE(accuracy){};

FIXTURE_VARIANT(accuracy)
{
	workload_fn *workload;
	double goal; /* for the mean error in the miss ratio */
};

FIXTURE_VARIANT_ADD(accuracy, uniform){ uniform, 0.01 };
FIXTURE_VARIANT_ADD(accuracy, zipf){ zipf, 0.01 };
FIXTURE_VARIANT_ADD(accuracy, hot_set_and_scan){ hot_set_and_scan, 0.01 };
FIXTURE_VARIANT_ADD(accuracy, loop){ loop, 0.05 };
FIXTURE_VARIANT_ADD(accuracy, bursts){ bursts, 0.01 };

FIXTURE_SETUP(accuracy)
{
}

FIXTURE_TEARDOWN(accuracy)
{
}

TEST_F_TIMEOUT(accuracy, is_near_the_truth_and_its_band_holds_it, TEST_SECONDS)
{
	struct trial trials[] = {
		{ "exact", .shift = 0 },
		{ "one page in 16", .shift = 4 },
		{ "one page in 256", .shift = 8 },
		{ "short of memory", .max_chunks = 2000 },
	};
	g_autoptr(GArray)
		trace = run(variant->workload, trials, G_N_ELEMENTS(trials));
	double seconds = TICKS * 0.1, truths[LIMITS];

	for (size_t i = 0; i < LIMITS; i++)
		truths[i] = (double)lru_refaults((void *)trace->data,
						 trace->len, TAPE_PAGES,
						 limit_pages(i)) /
			    seconds;
	for (size_t n = 0; n < G_N_ELEMENTS(trials); n++) {
		struct wset_curves curves = curves_of(&trials[n]);
		double error = 0, width = 0;
		size_t bounded = 0;

		for (size_t i = 0; i < LIMITS; i++) {
			struct wset_rate rate =
				wset_curve_at(&curves.pools[WSET_POOL_ALL],
					      limit_pages(i) * PAGE)
					.run;

			EXPECT_TRUE(rate.low <= truths[i] &&
				    truths[i] <= rate.high)
			TH_LOG("%s, limit %zu: %f is outside %f to %f",
			       trials[n].name, i, truths[i], rate.low,
			       rate.high);
			error += fabs(rate.value - truths[i]);
			bounded += isfinite(rate.high);
			width += isfinite(rate.high) ? rate.high - rate.low : 0;
		}
		error *= seconds / ACCESSES / LIMITS;
		width *= seconds / ACCESSES / (double)bounded;
		TH_LOG("%s: mean error %.4f, mean width of the band %.3f",
		       trials[n].name, error, width);
		/* Whole runs of pages make a noisier sample. */
		EXPECT_TRUE(error <
			    variant->goal + (trials[n].max_chunks ? 0.01 : 0));
		/* A band that held everything would hold the truth too. */
		EXPECT_LE(LIMITS - 4U, bounded);
		EXPECT_TRUE(width < (n ? 0.4 : 0.15));
		EXPECT_EQ(trials[n].max_chunks ? 256U : 1U << trials[n].shift,
			  curves.sampling);
		wset_curves_release(&curves);
	}
}

TEST_HARNESS_MAIN
