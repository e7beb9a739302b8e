// SPDX-License-Identifier: GPL-2.0
/*
 * A page that returns from step k has had at least the pages of the steps between
 * pass it, and at most those of step k and of the present one as well.
 */
#include "lib/curve/curve.h"

#include <math.h>
#include <string.h>

#include "lib/curve/depths.h"
#include "lib/curve/returns.h"
#include "lib/util.h"

/* A stretch is a tenth of the run, within these. */
#define STRETCHES 10
#define MIN_STRETCH_NS NSEC_PER_SEC
#define MAX_STRETCH_NS (60 * NSEC_PER_SEC)
/* A sampled band is wider by this many standard deviations. */
#define DEVIATIONS 3
/* Unsettled: the last third of the run found over a fiftieth of all pages. */
#define LATE_SHARE 3
#define UNSETTLED_SHARE 50

struct pool {
	struct wset_depths *depths;
	struct wset_returns stretch;
	struct wset_refaults run[WSET_SIZES];
	struct wset_rate worst[WSET_SIZES];
	size_t used; /* of those two */
	double seen_pages;
	double step_pages; /* the most that one step may have touched */
	uint64_t discovered, discovered_late;
};

struct builder {
	struct pool pools[WSET_POOLS];
	GArray *distances; /* for each cohort, one for each pool */
	double held_pages; /* the most that there were at one time */
	uint64_t stretch_ns, stretch_start_ns;
};

static double seconds(uint64_t ns)
{
	return (double)ns / NSEC_PER_SEC;
}

static void begin(struct builder *builder, const struct wset_steps *steps)
{
	uint64_t covered_ns = steps->end_ns - steps->start_ns;

	for (enum wset_pool i = 0; i < WSET_POOLS; i++) {
		g_free(builder->pools[i].depths);
		memset(&builder->pools[i], 0, sizeof(builder->pools[i]));
		builder->pools[i].depths = wset_depths_new(steps->list->len);
	}
	builder->stretch_ns = MIN(CLAMP(covered_ns / STRETCHES, MIN_STRETCH_NS,
					MAX_STRETCH_NS),
				  covered_ns);
	builder->stretch_start_ns = steps->start_ns;
}

/*
 * A census tells late of what was freed, and until then it piles up in the stack.
 * But no more than the peak of it was there at once.
 */
static void find_depths(const struct builder *builder, uint32_t step,
			double depths[WSET_POOLS])
{
	for (enum wset_pool i = 0; i < WSET_POOLS; i++)
		depths[i] = (double)wset_depths_after(builder->pools[i].depths,
						      step);
	depths[WSET_POOL_ALL] =
		MIN(depths[WSET_POOL_ALL],
		    depths[WSET_POOL_FILES] + builder->held_pages);
}

/*
 * An end of the score interval, for the part of @pages that can have been drawn in
 * lots. @sign is 1 or -1.
 */
static double widen(double pages, const struct wset_replay *replay,
		    enum wset_pool pool, int sign)
{
	double drawn = MIN(pages, (double)replay->peak_sampled_pages[pool]);
	double lot = (double)(replay->lot_pages - 1), half = DEVIATIONS / 2.0;
	double root = sqrt(drawn + half * half * lot) + sign * half * sqrt(lot);

	return lot ? pages - drawn + root * root : pages;
}

static const struct wset_cohort *cohort_at(const GArray *cohorts, size_t i)
{
	return &g_array_index(cohorts, struct wset_cohort, i);
}

/* Takes @cohorts out of the stack, and puts them back at @step unless it is 0. */
static void move(struct builder *builder, const GArray *cohorts, uint32_t step)
{
	for (enum wset_pool i = 0; i < WSET_POOLS; i++) {
		struct wset_depths *depths = builder->pools[i].depths;
		int64_t all = 0;

		for (size_t n = 0; n < cohorts->len; n++) {
			const struct wset_cohort *cohort =
				cohort_at(cohorts, n);

			wset_depths_add(depths, cohort->step,
					-(int64_t)cohort->pages[i]);
			all += (int64_t)cohort->pages[i];
		}
		wset_depths_add(depths, step, all);
	}
}

static void count_returns(struct builder *builder,
			  const struct wset_events *events,
			  const struct wset_replay *replay)
{
	const GArray *cohorts = events->touched;
	double(*before)[WSET_POOLS], after[WSET_POOLS];

	g_array_set_size(builder->distances, cohorts->len);
	before = (void *)builder->distances->data;
	for (size_t n = 0; n < cohorts->len; n++)
		find_depths(builder, cohort_at(cohorts, n)->step, before[n]);
	move(builder, cohorts, events->step);
	for (size_t n = 0; n < cohorts->len; n++) {
		const struct wset_cohort *cohort = cohort_at(cohorts, n);

		if (!cohort->step)
			continue;
		find_depths(builder, cohort->step - 1, after);
		for (enum wset_pool i = 0; i < WSET_POOLS; i++) {
			double least = MIN(before[n][i] + 1, after[i]);
			struct wset_distance distance = {
				least, after[i], widen(least, replay, i, -1),
				widen(after[i], replay, i, 1)
			};

			if (cohort->pages[i])
				wset_returns_add(&builder->pools[i].stretch,
						 &distance,
						 (double)cohort->pages[i],
						 cohort->variance[i]);
		}
	}
}

static void close_stretch(struct pool *pool, uint64_t length_ns)
{
	struct wset_refaults sums[WSET_SIZES];
	size_t used = pool->stretch.used;
	double time = seconds(length_ns);

	wset_returns_sum(&pool->stretch, sums);
	pool->used = MAX(pool->used, used);
	for (size_t size = 0; size < used; size++) {
		const struct wset_refaults *sum = &sums[size];
		double estimate = wset_refaults_estimate(sum, size);
		struct wset_refaults *run = &pool->run[size];
		struct wset_rate *worst = &pool->worst[size];

		run->low += sum->low;
		run->level += estimate;
		run->high += sum->high;
		run->variance += sum->variance;
		worst->low = MAX(worst->low, sum->low / time);
		worst->value = MAX(worst->value, estimate / time);
		worst->high = MAX(worst->high, sum->high / time);
	}
}

static void take_step(const struct wset_replay *replay,
		      const struct wset_events *events, void *context)
{
	const struct wset_steps *steps = &replay->steps;
	uint64_t now_ns = wset_step_end_ns(steps, events->step), length_ns;
	bool is_late = steps->end_ns - now_ns <
		       (steps->end_ns - steps->start_ns) / LATE_SHARE;
	struct builder *builder = context;
	double step_pages[WSET_POOLS], seen_pages[WSET_POOLS];

	if (events->step == 1)
		begin(builder, steps);
	count_returns(builder, events, replay);
	find_depths(builder, events->step - 1, step_pages);
	find_depths(builder, 0, seen_pages);
	move(builder, events->freed, 0);
	length_ns = now_ns - MIN(builder->stretch_start_ns, now_ns);
	for (enum wset_pool i = 0; i < WSET_POOLS; i++) {
		struct pool *pool = &builder->pools[i];

		pool->step_pages = MAX(pool->step_pages,
				       widen(step_pages[i], replay, i, 1));
		pool->seen_pages = seen_pages[i];
		pool->discovered += events->discovered[i];
		pool->discovered_late += is_late ? events->discovered[i] : 0;
		if (length_ns < builder->stretch_ns &&
		    events->step < steps->list->len)
			continue;
		close_stretch(pool, MAX(length_ns, builder->stretch_ns));
		builder->stretch_start_ns = now_ns;
	}
}

static struct wset_curve_point point_of(const struct pool *pool, size_t size,
					uint64_t covered_ns)
{
	const struct wset_refaults *run = &pool->run[size];
	double time = seconds(covered_ns);
	double error =
		run->high ? DEVIATIONS * sqrt(run->variance) / run->high : 0;
	struct wset_curve_point point = {
		.limit_bytes = wset_size_pages(size) * WSET_PAGE_SIZE,
		.run = { run->level / time, run->low / time, run->high / time },
		.worst = pool->worst[size],
	};

	point.run.low *= MAX(1 - error, 0);
	point.worst.low *= MAX(1 - error, 0);
	point.run.high *= 1 + error;
	point.worst.high *= 1 + error;
	return point;
}

static void lower_if(uint64_t *knee, const struct wset_curve_point *point,
		     double rate)
{
	if (!*knee && rate <= WSET_KNEE_REFAULTS)
		*knee = point->limit_bytes;
}

static void finish(struct wset_curve *curve, const struct pool *pool,
		   const struct wset_curves *curves)
{
	size_t step_size = wset_size_holding(pool->step_pages);

	curve->points =
		g_array_new(false, false, sizeof(struct wset_curve_point));
	curve->step_bytes = curve->floor_bytes +
			    wset_size_pages(step_size) * WSET_PAGE_SIZE;
	curve->seen_bytes = curve->floor_bytes +
			    (uint64_t)pool->seen_pages * WSET_PAGE_SIZE;
	for (size_t size = 0; size < MAX(pool->used, step_size + 1); size++) {
		struct wset_curve_point point =
			point_of(pool, size, curves->covered_ns);

		point.limit_bytes += curve->floor_bytes;
		lower_if(&curve->knee_bytes, &point, point.run.value);
		lower_if(&curve->worst_knee_bytes, &point, point.worst.value);
		if (size >= step_size)
			lower_if(&curve->safe_bytes, &point, point.worst.high);
		if (size < step_size || curves->unsure_ns)
			point.run.high = point.worst.high = INFINITY;
		g_array_append_val(curve->points, point);
	}
	curve->unsettled =
		pool->discovered_late > pool->discovered / UNSETTLED_SHARE &&
		(double)pool->discovered_late >
			WSET_KNEE_REFAULTS * seconds(curves->covered_ns) /
				LATE_SHARE;
}

/*
 * At a miss, Linux takes the cached pages before it for a stream, and reads as many
 * ahead. With a share p of them cached at random, p / (1 - p) are, and of so many
 * 1 - p are missing. So each miss of a file's page brings p more refaults.
 */
static void add_read_ahead(struct wset_curve *curve, const struct pool *pool,
			   const struct pool *files)
{
	double room = (double)(curve->knee_bytes - curve->floor_bytes);

	if (pool->run[0].level)
		curve->file_share =
			MIN(files->run[0].level / pool->run[0].level, 1);
	for (size_t i = 0; i < curve->points->len; i++) {
		struct wset_curve_point *point = &g_array_index(
			curve->points, struct wset_curve_point, i);
		double held = (double)(point->limit_bytes - curve->floor_bytes);
		double cached = held < room ? held / room : 1;

		point->with_read_ahead = point->run.value *
					 (1 + cached * curve->file_share);
	}
}

/* 0 if it is not known. */
static uint64_t peak_rss(const struct wset_recording *recording)
{
	uint64_t peak = recording->report.target.peak_rss_bytes;

	for (size_t i = 0; i < recording->rss_count; i++)
		peak = MAX(peak, recording->rss[i].bytes);
	return peak;
}

static void describe(struct wset_curves *curves,
		     const struct wset_replay *replay)
{
	const struct wset_steps *steps = &replay->steps;
	uint64_t start_ns = steps->start_ns;

	*curves = (struct wset_curves){
		.covered_ns = steps->end_ns - steps->start_ns,
		.unsure_ns = steps->unsure_ns,
		.steps = steps->list->len,
		.sampling = replay->lot_pages,
		.sees_cache = steps->sees_cache,
	};
	for (uint32_t step = 1; step <= steps->list->len; step++) {
		uint64_t end_ns = MAX(wset_step_end_ns(steps, step), start_ns);

		curves->longest_step_ns =
			MAX(curves->longest_step_ns, end_ns - start_ns);
		start_ns = end_ns;
	}
}

bool wset_curves_compute(struct wset_curves *curves,
			 const struct wset_recording *recording,
			 const struct wset_curve_basis *basis)
{
	uint64_t held = basis->held_bytes ?: peak_rss(recording) ?: UINT64_MAX;
	struct builder *builder = g_new0(struct builder, 1);
	struct wset_replay_plan plan = { basis->max_chunks, .take = take_step,
					 .context = builder };
	struct wset_replay replay;
	bool has_pages;

	builder->distances =
		g_array_new(false, false, sizeof(double[WSET_POOLS]));
	builder->held_pages = ceil((double)held / WSET_PAGE_SIZE);
	has_pages = wset_replay(&replay, recording, &plan);
	if (has_pages) {
		describe(curves, &replay);
		curves->stretch_ns = builder->stretch_ns;
		curves->pools[WSET_POOL_FILES].floor_bytes =
			basis->held_bytes ? basis->kept_bytes :
					    MIN(replay.peak_held_pages,
						held / WSET_PAGE_SIZE) *
						    WSET_PAGE_SIZE;
	}
	for (enum wset_pool i = 0; i < WSET_POOLS; i++) {
		if (has_pages) {
			curves->pools[i].floor_bytes += basis->fixed_bytes;
			finish(&curves->pools[i], &builder->pools[i], curves);
			add_read_ahead(&curves->pools[i], &builder->pools[i],
				       &builder->pools[WSET_POOL_FILES]);
		}
		g_free(builder->pools[i].depths);
	}
	wset_replay_release(&replay);
	g_array_unref(builder->distances);
	g_free(builder);
	return has_pages;
}

void wset_curves_release(struct wset_curves *curves)
{
	for (enum wset_pool i = 0; i < WSET_POOLS; i++)
		if (curves->pools[i].points)
			g_array_unref(
				g_steal_pointer(&curves->pools[i].points));
}

/* Refaults never rise with the limit, so the points on both sides bound them. */
static struct wset_rate between(struct wset_rate under, struct wset_rate over,
				double share)
{
	return (struct wset_rate){
		under.value + share * (over.value - under.value),
		over.low,
		under.high,
	};
}

struct wset_curve_point wset_curve_at(const struct wset_curve *curve,
				      uint64_t limit_bytes)
{
	const struct wset_curve_point *over = (void *)curve->points->data;
	const struct wset_curve_point *last = over + curve->points->len - 1;
	struct wset_curve_point point = *over;
	double share;

	if (limit_bytes < over->limit_bytes)
		point.run.high = point.worst.high = INFINITY;
	while (over < last && over->limit_bytes < limit_bytes)
		point = *over++;
	if (over->limit_bytes <= limit_bytes) {
		point = *over;
	} else if (point.limit_bytes < limit_bytes) {
		share = (double)(limit_bytes - point.limit_bytes) /
			(double)(over->limit_bytes - point.limit_bytes);
		point.run = between(point.run, over->run, share);
		point.worst = between(point.worst, over->worst, share);
		point.with_read_ahead +=
			share * (over->with_read_ahead - point.with_read_ahead);
	}
	point.limit_bytes = limit_bytes;
	return point;
}
