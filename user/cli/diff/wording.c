// SPDX-License-Identifier: GPL-2.0
/* The words for a change, and the plain lines at the top of a comparison. */
#include <math.h>
#include <string.h>

#include "cli/diff/render.h"

#define LOWEST_BLOCK 0x2581
#define SUMMARY_OWNERS 3
/* Run times that differ by less say nothing of the windows. */
#define NOTABLE_SPEEDUP 1.05

const char *format_verdict(enum wset_verdict verdict)
{
	static const char *const names[] = {
		[WSET_TOO_FEW_SAMPLES] = "too few samples",
		[WSET_WITHIN_NOISE] = "within noise",
		[WSET_LARGER] = "larger",
		[WSET_SMALLER] = "smaller",
		[WSET_ONLY_IN_A] = "only in A",
		[WSET_ONLY_IN_B] = "only in B",
	};

	return names[verdict];
}

struct label format_amount(double amount, enum table_unit unit)
{
	if (unit == UNIT_NS)
		return format_duration(amount);
	if (unit == UNIT_BYTES)
		return format_bytes((uint64_t)fmin(amount + 0.5, 0x1p63));
	return format_label(amount < 1e10 ? "%.0f" : "%.3e", amount);
}

struct label format_side(const struct wset_pair_side *side, double mean,
			 enum table_unit unit)
{
	if (!side->present || isnan(mean))
		return format_label("-");
	return format_label("%s%s",
			    side->kind == WSET_KIND_LOW_END ?
				    ">=" :
				    format_mark(side->kind, side->flags),
			    format_amount(mean, unit).text);
}

const char *level_unit_name(enum table_id id)
{
	if (id == TABLE_SUM)
		return "pages and page cache together";
	return id == TABLE_LINES ? "cache lines" : "pages";
}

bool pair_stands_out(const struct wset_pair *pair)
{
	return pair->change.verdict != WSET_TOO_FEW_SAMPLES &&
	       fabs(pair->change.b - pair->change.a) >
		       fmax(pair->change.margin, pair->resolution);
}

struct label format_change(const struct wset_change *change)
{
	double percent = 100 * (change->b - change->a) / change->a;

	if (!isfinite(percent))
		return (struct label){ "" };
	return format_label("%+.*f%%", fabs(percent) < 999.95, percent);
}

struct label format_hist(const struct wset_hist *hist)
{
	struct label label = { "" };
	char *end;

	if (!hist->pairs)
		return label;
	label = format_label("\u00b1%5.1f%% ", hist->error_percent);
	end = label.text + strlen(label.text);
	for (size_t i = 0; i < WSET_HIST_PAIRS; i++)
		end += g_unichar_to_utf8(
			i < hist->pairs ? LOWEST_BLOCK + hist->heights[i] : ' ',
			end);
	*end = '\0';
	return label;
}

/* "+9.8% (20 ms), +10.0% (total)": those of @pairs with @verdict. For g_free(). */
static char *list_changes(const GPtrArray *pairs, enum wset_verdict verdict)
{
	GString *list = g_string_new(NULL);

	for (size_t i = 0; i < pairs->len; i++) {
		const struct wset_pair *pair = pairs->pdata[i];

		if (pair->change.verdict == verdict)
			g_string_append_printf(
				list, "%s%s (%s)", list->len ? ", " : "",
				format_change(&pair->change).text, pair->name);
	}
	return g_string_free(list, false);
}

char *table_title(const struct comparison *comparison, enum table_id id)
{
	const struct table_form *form = &table_forms[id];

	return g_strjoin(", ", form->title,
			 form->of_window ? comparison->window : NULL, NULL);
}

static void say_levels(struct comparison *comparison, enum table_id id)
{
	const char *unit = level_unit_name(id);
	const struct wset_pairing *table = comparison->tables[id];
	bool judged = false, changed = false;

	if (!table || !table->pairs->len)
		return;
	for (size_t i = 0; i < table->pairs->len; i++)
		judged |= wset_change_was_judged(
			&((struct wset_pair *)table->pairs->pdata[i])->change);
	for (int verdict = WSET_LARGER; verdict <= WSET_SMALLER; verdict++) {
		g_autofree char *list = list_changes(table->pairs, verdict);

		if (*list)
			say_once(comparison->summary,
				 "In %s, B's working set is %s: %s.", unit,
				 format_verdict(verdict), list);
		changed |= *list != '\0';
	}
	if (!changed)
		say_once(
			comparison->summary, "In %s, %s.", unit,
			judged ?
				"no window's change stands out from the noise" :
				"no window has enough samples on both sides to be judged");
}

static void say_owners(struct comparison *comparison, enum table_id id,
		       const char *where)
{
	g_autoptr(GString) list = g_string_new(NULL);
	const struct wset_pairing *table = comparison->tables[id];

	for (size_t i = 0; table && i < MIN(table->pairs->len, SUMMARY_OWNERS);
	     i++) {
		const struct wset_pair *pair = table->pairs->pdata[i];
		double difference = pair->change.b - pair->change.a;

		if (!pair_stands_out(pair))
			break;
		g_string_append_printf(
			list, "%s%s%s in %s", list->len ? ", " : "",
			difference > 0 ? "+" : "-",
			format_bytes((uint64_t)fabs(difference)).text,
			pair->source.symbol ? pair->source.symbol : pair->name);
	}
	if (list->len)
		say_once(comparison->summary, "The largest changes%s (%s): %s.",
			 where, comparison->window, list->str);
}

static bool has_clock_windows(const struct comparison *comparison)
{
	const struct wset_pairing *table = comparison->tables[TABLE_PAGES];

	for (size_t i = 0; table && i < table->pairs->len; i++) {
		const struct wset_pair *pair = table->pairs->pdata[i];

		if (pair->window > 0 && isfinite(pair->window))
			return true;
	}
	return false;
}

static void say_speed(struct comparison *comparison)
{
	const struct wset_pair *time =
		comparison->tables[TABLE_TIMES]->pairs->pdata[0];
	double speedup = comparison_speedup(comparison);
	const char *caution = "";

	if (isnan(speedup))
		return;
	if (has_clock_windows(comparison) && speedup > NOTABLE_SPEEDUP)
		caution =
			" A faster program touches more in a window of the clock.";
	if (has_clock_windows(comparison) && speedup < 1 / NOTABLE_SPEEDUP)
		caution =
			" A slower program touches less in a window of the clock.";
	say_once(comparison->summary, "Run time went from %s to %s (%s).%s",
		 format_duration(time->change.a).text,
		 format_duration(time->change.b).text,
		 format_change(&time->change).text, caution);
}

static void say_basis(struct comparison *comparison)
{
	size_t a = comparison->counts[WSET_A], b = comparison->counts[WSET_B];

	if (a > 1 && b > 1)
		say_once(
			comparison->summary,
			"Verdicts are at %d%% confidence, from the spread between runs.",
			WSET_CONFIDENCE_PERCENT);
	else if (a > 1 || b > 1)
		say_once(
			comparison->summary,
			"Verdicts are at %d%% confidence, from the spread between runs of %s, which is taken to hold for the other side too.",
			WSET_CONFIDENCE_PERCENT, a > 1 ? "A" : "B");
	else
		say_once(
			comparison->summary,
			"With one run a side, verdicts are from the samples alone, which cannot show how much runs differ. Record with --repeat for that.");
}

void comparison_summarise(struct comparison *comparison)
{
	if (!comparison->tables[TABLE_PAGES])
		say_once(
			comparison->summary,
			"Working sets are not compared: they need recordings that were made with the module.");
	say_levels(comparison, TABLE_PAGES);
	say_levels(comparison, TABLE_LINES);
	say_levels(comparison, TABLE_SUM);
	say_owners(comparison,
		   comparison->tables[TABLE_STACKS] ? TABLE_STACKS : TABLE_MAPS,
		   "");
	say_owners(comparison, TABLE_FILES, " in the page cache");
	say_speed(comparison);
	say_basis(comparison);
}
