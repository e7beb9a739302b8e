// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "cli/report/curves.h"

#define ROW "%10s %10s %17s %12s"
#define BAR "########################"

const char *const curve_pool_names[WSET_POOLS] = { "with swap",
						   "without swap" };

/* Two digits, as more would claim a precision that is not there. */
static struct label format_rate(double rate, double (*rounded)(double))
{
	static const char *const prefixes[] = { "", "k", "M", "G" };
	size_t prefix = 0;
	double unit;

	if (rate <= 0)
		return format_label("0");
	unit = MAX(pow(10, floor(log10(rate)) - 1), 0.01);
	rate = rounded(rate / unit) * unit;
	for (; rate >= 1000 && prefix < G_N_ELEMENTS(prefixes) - 1; prefix++)
		rate /= 1000;
	return format_label("%.3g%s", rate, prefixes[prefix]);
}

struct label format_refaults(double rate)
{
	return format_label("%s%s", rate > 0 ? "~" : "",
			    format_rate(rate, round).text);
}

struct label format_band(const struct wset_rate *rate)
{
	struct label low = format_rate(rate->low, floor);

	if (isinf(rate->high))
		return format_label("%s or more", low.text);
	return format_label("%s to %s", low.text,
			    format_rate(rate->high, ceil).text);
}

uint64_t curve_row_limit(uint64_t floor, uint64_t top, unsigned int row)
{
	return top - (top - floor) / CURVE_ROWS * (CURVE_ROWS - 1 - row);
}

static void print_row(FILE *out, const struct wset_curve *curve,
		      uint64_t limit_bytes, double top)
{
	struct wset_curve_point point = wset_curve_at(curve, limit_bytes);
	int bar = top > 0 ?
			  (int)ceil((sizeof(BAR) - 1) * point.run.value / top) :
			  0;

	fprintf(out, ROW, format_bytes(limit_bytes).text,
		format_refaults(point.run.value).text,
		format_band(&point.run).text,
		format_refaults(point.worst.value).text);
	fprintf(out, "%s%.*s\n", bar ? "  " : "", bar, BAR);
}

static void print_chart(FILE *out, const struct wset_curves *curves,
			enum wset_pool pool)
{
	g_autoptr(GString) heading = g_string_new(NULL);
	const struct wset_curve *curve = &curves->pools[pool];
	uint64_t floor = curve->floor_bytes;
	uint64_t first = curve_row_limit(floor, curve->safe_bytes, 0);
	double top = wset_curve_at(curve, first).run.value;

	g_string_printf(heading, "Refaults %s begin below about %s",
			curve_pool_names[pool],
			format_bytes(curve->knee_bytes).text);
	if (floor)
		g_string_append_printf(heading,
				       ", of which %s cannot be reclaimed",
				       format_bytes(floor).text);
	g_string_append_c(heading, ':');
	print_wrapped(out, heading->str);
	fprintf(out, ROW "\n", "LIMIT", "A SECOND", "BAND",
		format_label("WORST %s",
			     format_duration((double)curves->stretch_ns).text)
			.text);
	for (unsigned int row = 0; row < CURVE_ROWS; row++)
		print_row(out, curve,
			  curve_row_limit(floor, curve->safe_bytes, row), top);
}

void curve_print_charts(FILE *out, const struct curve_report *report)
{
	for (enum wset_pool pool = 0; pool < WSET_POOLS; pool++) {
		print_chart(out, &report->curves, pool);
		fputc('\n', out);
	}
}

static void describe_limit(GString *line, const struct wset_curves *curves,
			   enum wset_pool pool, uint64_t limit_bytes)
{
	const struct wset_curve *curve = &curves->pools[pool];
	struct wset_curve_point point = wset_curve_at(curve, limit_bytes);

	g_string_append_printf(line, "%s, ", curve_pool_names[pool]);
	if (limit_bytes < curve->floor_bytes)
		g_string_append_printf(
			line, "it would be killed, as %s cannot be reclaimed",
			format_bytes(curve->floor_bytes).text);
	else if (!point.worst.high)
		g_string_append(line, "no page that was seen would refault");
	else
		g_string_append_printf(
			line,
			"about %s pages would refault each second (%s), and about %s in the worst %s",
			format_rate(point.run.value, round).text,
			format_band(&point.run).text,
			format_rate(point.worst.value, round).text,
			format_duration((double)curves->stretch_ns).text);
	if (limit_bytes >= curve->floor_bytes &&
	    point.with_read_ahead > (1 + NOTABLE_SHARE) * point.run.value)
		g_string_append_printf(
			line,
			", or about %s over the run with what Linux reads ahead",
			format_rate(point.with_read_ahead, round).text);
}

char *curve_limit_sentence(const struct curve_report *report,
			   uint64_t limit_bytes)
{
	GString *line = g_string_new(NULL);

	g_string_printf(
		line, "Under a limit of %s, %.0f%% of the %s that it %s: ",
		format_bytes(limit_bytes).text,
		100.0 * (double)limit_bytes / (double)report->peak_bytes,
		format_bytes(report->peak_bytes).text,
		report->charges.readings ? "was charged for" : "had");
	describe_limit(line, &report->curves, WSET_POOL_ALL, limit_bytes);
	g_string_append(line, "; ");
	describe_limit(line, &report->curves, WSET_POOL_FILES, limit_bytes);
	g_string_append_c(line, '.');
	return g_string_free(line, false);
}
