// SPDX-License-Identifier: GPL-2.0
/* The plain lines of a comparison: what changed most, and how to read the rest. */
#include <math.h>

#include "cli/diff/render.h"

/* Run times that differ by less say nothing of the windows. */
#define NOTABLE_SPEEDUP 1.05
/* Of a finding's change, what an owner must have to be named. */
#define LEAST_NAMED 0.2
#define LONGEST_NAME 60

static struct label window_of(const struct comparison *comparison,
			      const struct wset_pair *pair)
{
	if (isinf(pair->window))
		return format_label("in all");
	return format_label(
		"in %s",
		comparison_window(comparison, pair->sides[WSET_A].level).text);
}

/* Such a row is no median of the steady phase, as report and those above it give. */
static const char *mean_of(const struct comparison *comparison,
			   enum subject subject)
{
	if (subject <= SUBJECT_COLD ||
	    isinf(comparison->findings.figures[subject]->window))
		return "";
	return comparison_first(comparison, WSET_A)->recording->narrowed ?
		       ", mean of the stretch" :
		       ", mean of the whole run";
}

struct label format_subject(const struct comparison *comparison,
			    enum subject subject)
{
	static const char *const names[SUBJECTS] = {
		[SUBJECT_NEEDS] = "Needs",   [SUBJECT_HOLDS] = "Holds",
		[SUBJECT_COLD] = "Cold",     [SUBJECT_WINDOW] = "Touches",
		[SUBJECT_TOTAL] = "Touches", [SUBJECT_CACHE] = "Reads",
		[SUBJECT_LINES] = "Lines",
	};
	const struct wset_pair *pair = comparison->findings.figures[subject];

	if (!names[subject])
		return format_label("%c%s", g_ascii_toupper(*pair->name),
				    pair->name + 1);
	if (subject == SUBJECT_HOLDS)
		return format_label("%s", names[subject]);
	return format_label("%s %s%s", names[subject],
			    window_of(comparison, pair).text,
			    mean_of(comparison, subject));
}

static void append_subject(GString *line, const struct comparison *comparison,
			   const struct finding *finding)
{
	static const char *const phrases[SUBJECTS] = {
		[SUBJECT_NEEDS] = "What it needs",
		[SUBJECT_HOLDS] = "What it holds",
		[SUBJECT_COLD] = "Cold memory",
		[SUBJECT_WINDOW] = "What it touches",
		[SUBJECT_TOTAL] = "What it touches",
		[SUBJECT_CACHE] = "The page cache that it reads",
		[SUBJECT_LINES] = "The cache lines that it touches",
		[SUBJECT_PEAK] = "Its peak RSS",
	};

	g_string_append(line, phrases[finding->subject]);
	if (finding->subject > SUBJECT_COLD && finding->subject != SUBJECT_PEAK)
		g_string_append_printf(
			line, " %s%s",
			window_of(comparison, finding->pair).text,
			isinf(finding->pair->window) ? "" : ", on average,");
}

/* The owner that has most of the change, if any has much of it. */
static void append_owner(GString *line, const struct finding *finding)
{
	g_autofree char *name = NULL;
	const struct wset_pair *owner = NULL;
	double most = LEAST_NAMED;

	for (size_t i = 0; finding->owners && i < finding->owners->pairs->len;
	     i++) {
		const struct wset_pair *pair = finding->owners->pairs->pdata[i];
		double part = pair_difference(pair) /
			      pair_difference(finding->pair);

		if (part >= most) {
			most = part;
			owner = pair;
		}
	}
	if (!owner)
		return;
	name = cut_text(owner->source.symbol ?: owner->name, LONGEST_NAME);
	g_string_append_printf(line, ", %s in %s",
			       most > 0.5 ? "mostly" : "partly", name);
}

static bool is_exact(const struct wset_pair *pair)
{
	return pair->sides[WSET_A].kind == WSET_KIND_EXACT &&
	       pair->sides[WSET_B].kind == WSET_KIND_EXACT;
}

static void say_finding(struct comparison *comparison,
			const struct finding *finding)
{
	g_autoptr(GString) line = g_string_new(NULL);
	const struct wset_pair *pair = finding->pair;
	struct label percent = format_change(&pair->change);

	append_subject(line, comparison, finding);
	g_string_append_printf(
		line, " %s by %s%s",
		pair_difference(pair) > 0 ? "grew" : "shrank",
		is_exact(pair) ? "" : "about ",
		format_amount(fabs(pair_difference(pair)), UNIT_BYTES).text);
	if (*percent.text)
		g_string_append_printf(line, " (%s)", percent.text);
	append_owner(line, finding);
	say_once(comparison->summary, "%s.%s", line->str,
		 pair_stands_out(pair) ? "" : " That may be noise.");
}

static bool judges_memory(const struct findings *findings)
{
	for (enum subject subject = 0; subject < SUBJECT_TIME; subject++)
		if (findings->figures[subject] &&
		    wset_change_was_judged(&findings->figures[subject]->change))
			return true;
	return false;
}

static bool answer_is_too_noisy(const struct findings *findings)
{
	for (enum subject subject = 0; subject <= SUBJECT_HOLDS; subject++)
		if (findings->figures[subject] &&
		    pair_is_too_noisy(findings->figures[subject]))
			return true;
	return false;
}

static const char *likeness_of(const struct wset_pair *pair)
{
	if (pair_is_too_noisy(pair))
		return "is similar, but too noisy to judge";
	return wset_change_was_judged(&pair->change) ?
		       "is the same, within noise or 1%" :
		       "is similar";
}

static void say_findings(struct comparison *comparison)
{
	const struct findings *findings = &comparison->findings;
	const struct wset_pair *needs = findings->figures[SUBJECT_NEEDS];

	for (size_t i = 0; i < findings->count; i++)
		say_finding(comparison, &findings->largest[i]);
	if (!comparison->tables[TABLE_PAGES])
		say_once(
			comparison->summary,
			"Working sets are not compared, since a recording has no levels.");
	else if (!findings->count && answer_is_too_noisy(findings))
		say_once(
			comparison->summary,
			"Its use of memory is similar, but too noisy to judge.");
	else if (!findings->count && judges_memory(findings))
		say_once(comparison->summary,
			 "Its use of memory is the same, within noise or 1%%.");
	else if (!findings->count)
		say_once(
			comparison->summary,
			"Its use of memory is similar, but there are too few samples to judge.");
	else if (needs && !pair_differs(needs))
		say_once(comparison->summary, "What it needs %s.",
			 likeness_of(needs));
}

static bool has_clock_windows(const struct comparison *comparison)
{
	const struct wset_pairing *table = comparison->tables[TABLE_PAGES];

	for (size_t i = 0; table && i < table->pairs->len; i++) {
		const struct wset_pair *pair = table->pairs->pdata[i];

		if (pair->window > 0 && isfinite(pair->window) &&
		    level_is_in_all(comparison, pair))
			return true;
	}
	return false;
}

static void say_speed(struct comparison *comparison)
{
	double speedup = comparison_speedup(comparison);

	if (has_clock_windows(comparison) &&
	    (speedup > NOTABLE_SPEEDUP || speedup < 1 / NOTABLE_SPEEDUP))
		say_once(
			comparison->summary,
			"B ran %s, and so may touch %s in a window of the clock.",
			speedup > 1 ? "faster" : "slower",
			speedup > 1 ? "more" : "less");
}

static void say_unjudged(struct comparison *comparison)
{
	const struct wset_pair *cold =
		comparison->findings.figures[SUBJECT_COLD];

	if (comparison->gate.outcome == OUTCOME_PASSED && pair_differs(cold) &&
	    pair_difference(cold) > 0)
		say_once(
			comparison->summary,
			"The gate judges what is touched, and not what is cold.");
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
			"Verdicts are from samples alone; record --repeat shows how much runs differ.");
}

void comparison_summarise(struct comparison *comparison)
{
	say_findings(comparison);
	comparison->lead = comparison->summary->len;
	say_unjudged(comparison);
	say_speed(comparison);
	say_basis(comparison);
}
