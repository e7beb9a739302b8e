// SPDX-License-Identifier: GPL-2.0
/* docs/reference/json.md lists the keys. */
#include <math.h>

#include "cli/render/json.h"
#include "cli/report/curves.h"

static const char *const pool_keys[WSET_POOLS] = { "with_swap",
						   "without_swap" };

/* In thousandths, with the band rounded outwards. */
static json_t *rate_number(double rate, double (*rounded)(double))
{
	return isfinite(rate) ? json_real(rounded(rate * 1000) / 1000) :
				json_null();
}

static void put_rate(json_t *object, const struct wset_rate *rate)
{
	json_put(object, "refaults_per_second",
		 rate_number(rate->value, round));
	json_put(object, "low", rate_number(rate->low, floor));
	json_put(object, "high", rate_number(rate->high, ceil));
}

static json_t *point_object(const struct wset_curve_point *point)
{
	json_t *object = json_object(), *worst = json_object();

	json_put_integer(object, "limit_bytes", point->limit_bytes);
	put_rate(object, &point->run);
	json_put(object, "with_read_ahead",
		 rate_number(point->with_read_ahead, round));
	put_rate(worst, &point->worst);
	json_put(object, "worst", worst);
	return object;
}

static json_t *curve_object(const struct wset_curve *curve)
{
	json_t *object = json_object(), *points = json_array();

	json_put_integer(object, "knee_bytes", curve->knee_bytes);
	json_put_integer(object, "worst_knee_bytes", curve->worst_knee_bytes);
	json_put_integer(object, "safe_bytes", curve->safe_bytes);
	json_put_integer(object, "floor_bytes", curve->floor_bytes);
	json_put(object, "settled", json_boolean(!curve->unsettled));
	for (size_t i = 0; i < curve->points->len; i++)
		json_push(points,
			  point_object(&g_array_index(
				  curve->points, struct wset_curve_point, i)));
	json_put(object, "points", points);
	return object;
}

json_t *json_of_curves(const struct curve_report *report)
{
	g_autoptr(GPtrArray) notes = curve_notes(report);
	const struct wset_curves *curves = &report->curves;
	json_t *object = json_object();

	for (enum wset_pool pool = 0; pool < WSET_POOLS; pool++)
		json_put(object, pool_keys[pool],
			 curve_object(&curves->pools[pool]));
	json_put_integer(object, "peak_bytes", report->peak_bytes);
	json_put_integer(object, "covered_ns", curves->covered_ns);
	json_put_integer(object, "stretch_ns", curves->stretch_ns);
	json_put_integer(object, "sampling", curves->sampling);
	json_put(object, "sees_cache", json_boolean(curves->sees_cache));
	json_put(object, "notes", json_of_sentences(notes));
	return object;
}

json_t *json_of_limit(const struct curve_report *report, uint64_t limit_bytes)
{
	g_autofree char *sentence = curve_limit_sentence(report, limit_bytes);
	json_t *object = json_object();

	json_put_integer(object, "limit_bytes", limit_bytes);
	for (enum wset_pool pool = 0; pool < WSET_POOLS; pool++) {
		const struct wset_curve *curve = &report->curves.pools[pool];
		struct wset_curve_point point =
			wset_curve_at(curve, limit_bytes);

		json_put(object, pool_keys[pool],
			 limit_bytes < curve->floor_bytes ?
				 json_null() :
				 point_object(&point));
	}
	json_put(object, "sentence", json_text(sentence));
	return object;
}
