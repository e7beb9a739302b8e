// SPDX-License-Identifier: GPL-2.0
/* The gate's outcome in words: what it has shown, or what would settle it. */
#include <math.h>
#include <stdarg.h>

#include "cli/diff/render.h"

#define FIRST_REPEATS 5
#define MOST_REPEATS 50
#define WINDOWS_OF_WORK \
	"--lines --tick-instructions N, or with --period manual and wset_tick()"

const char *format_outcome(enum outcome outcome)
{
	static const char *const names[] = {
		[OUTCOME_PASSED] = "passed",
		[OUTCOME_UNDECIDED] = "undecided",
		[OUTCOME_FAILED] = "failed",
	};

	return names[outcome];
}

void gate_add_reason(struct gate *gate, const char *remedy, const char *format,
		     ...)
{
	struct reason reason = { .remedy = g_strdup(remedy) };
	va_list args;

	va_start(args, format);
	reason.cause = g_strdup_vprintf(format, args);
	va_end(args);
	g_array_append_val(gate->reasons, reason);
}

static double growth_of(const struct ruling *ruling)
{
	return ruling->growth.means[WSET_B].value -
	       ruling->growth.means[WSET_A].value;
}

static double percent_of(const struct ruling *ruling, double bytes)
{
	return 100 * bytes / fmax(ruling->growth.means[WSET_A].value, 1);
}

struct label format_phase(struct wset_phase phase)
{
	if (wset_phase_is_whole(phase))
		return format_label("%s", "");
	return format_label("from %.0f%% to %.0f%% of the run",
			    100 * phase.from, 100 * phase.to);
}

/* "the total in pages", "windows of 80 ms in pages, from 20% to 100% of the run" */
static char *name_of(const struct ruling *ruling)
{
	struct label phase = format_phase(ruling->phase);

	return g_strdup_printf(
		"%s %s in %s%s%s",
		isinf(ruling->pair->window) ? "the" : "windows of",
		ruling->pair->name, level_unit_name(ruling->table),
		*phase.text ? ", " : "", phase.text);
}

static char *describe(const struct ruling *ruling)
{
	g_autofree char *name = name_of(ruling);

	return g_strdup_printf(
		"%+.1f%% for %s (%s to %s)",
		percent_of(ruling, growth_of(ruling)), name,
		format_bytes((uint64_t)ruling->growth.means[WSET_A].value).text,
		format_bytes((uint64_t)ruling->growth.means[WSET_B].value).text);
}

static const struct ruling *ruling_at(const struct gate *gate, size_t index)
{
	return &g_array_index(gate->rulings, struct ruling, index);
}

static double change_of(const struct ruling *ruling)
{
	return percent_of(ruling, growth_of(ruling));
}

/* Of the rulings with @outcome, and with @doubt unless that is DOUBTS. */
static const struct ruling *largest(const struct gate *gate,
				    enum outcome outcome, enum doubt doubt)
{
	const struct ruling *found = NULL;

	for (size_t i = 0; i < gate->rulings->len; i++) {
		const struct ruling *ruling = ruling_at(gate, i);

		if (ruling->outcome == outcome &&
		    (doubt == DOUBTS || ruling->doubt == doubt) &&
		    (!found || change_of(ruling) > change_of(found)))
			found = ruling;
	}
	return found;
}

/* A margin shrinks with the root of the number of runs. */
static char *remedy_for_noise(const struct comparison *comparison,
			      const struct ruling *ruling)
{
	double runs = (double)MIN(comparison->counts[WSET_A],
				  comparison->counts[WSET_B]);
	double gap = fabs(change_of(ruling) - comparison->gate.percent);
	double needed = ceil(
		runs * pow(percent_of(ruling, ruling->growth.margin) / gap, 2));

	if (runs < FIRST_REPEATS)
		needed = FIRST_REPEATS;
	if (needed <= MOST_REPEATS)
		return g_strdup_printf("Record both sides with --repeat %.0f.",
				       fmax(needed, runs + 1));
	return g_strdup(
		"More runs are unlikely to tell: choose another threshold, or record with " WINDOWS_OF_WORK
		".");
}

static void explain_noise(struct comparison *comparison,
			  const struct ruling *ruling, const char *change)
{
	g_autofree char *remedy = remedy_for_noise(comparison, ruling);
	double margin = percent_of(ruling, ruling->growth.margin);
	struct gate *gate = &comparison->gate;

	if (isinf(margin))
		gate_add_reason(
			gate, remedy, "The change of %s rests on %s.", change,
			format_count(ruling->growth.windows, "window").text);
	else if (margin > 0)
		gate_add_reason(gate, remedy,
				"The change of %s has a margin of %.1f points.",
				change, margin);
	else
		gate_add_reason(
			gate, remedy,
			"The change of %s is so near the threshold that the layout of memory could decide.",
			change);
}

static void explain_doubt(struct comparison *comparison,
			  const struct ruling *ruling)
{
	const struct wset_window_size *means = ruling->growth.means;
	g_autofree char *change = describe(ruling);
	struct gate *gate = &comparison->gate;

	switch (ruling->doubt) {
	case DOUBT_MAY_BE_LOW:
		gate_add_reason(
			gate,
			"'wsetctl report' on that side names the cause; remove it, and record again.",
			"%c may be low, so the change of %s is not known.",
			isinf(means[WSET_B].high) ? 'B' : 'A', change);
		break;
	case DOUBT_INTERVAL:
		gate_add_reason(
			gate,
			"Record exact figures: with --lines, or with the module and --exact --no-huge-pages.",
			"The change of %s is between figures that are not exact: A lies from %s to %s, and B from %s to %s.",
			change, format_bytes((uint64_t)means[WSET_A].low).text,
			isinf(means[WSET_A].high) ?
				"any size" :
				format_bytes((uint64_t)means[WSET_A].high).text,
			format_bytes((uint64_t)means[WSET_B].low).text,
			format_bytes((uint64_t)means[WSET_B].high).text);
		break;
	case DOUBT_PRELOAD:
		gate_add_reason(
			gate,
			"Give --stacks and --sizes to both sides or neither.",
			"The change of %s may be wset's own work in B.",
			change);
		break;
	case DOUBT_PHASES:
	case DOUBT_SPEED:
		gate_add_reason(
			gate,
			"To compare equal work, record with " WINDOWS_OF_WORK
			".",
			"The change of %s may be only one in %s.", change,
			ruling->doubt == DOUBT_SPEED ? "speed" :
						       "the lengths of phases");
		break;
	case DOUBT_NOISE:
		explain_noise(comparison, ruling, change);
		break;
	default:
		if (!gate->reasons->len)
			gate_add_reason(
				gate,
				"Record both sides with the same --duration.",
				"B was recorded for longer than A, which may explain the change of %s.",
				change);
	}
}

static void say_undecided(struct comparison *comparison)
{
	struct gate *gate = &comparison->gate;

	for (enum doubt doubt = 0; doubt < DOUBTS; doubt++) {
		const struct ruling *ruling =
			largest(gate, OUTCOME_UNDECIDED, doubt);

		if (ruling)
			explain_doubt(comparison, ruling);
	}
	if (!gate->reasons->len)
		gate_add_reason(
			gate,
			"Record both sides alike and for longer, or with --exact, or with " WINDOWS_OF_WORK
			".",
			"The total has not grown, but too few windows could be compared to tell whether the hot set has.");
	say_once(
		gate->sentences,
		"Gate undecided: a growth of more than %g%% is neither shown nor ruled out.",
		gate->percent);
	for (size_t i = 0; i < gate->reasons->len; i++) {
		const struct reason *reason =
			&g_array_index(gate->reasons, struct reason, i);

		say_once(gate->sentences, "%s %s", reason->cause,
			 reason->remedy);
	}
}

/* The largest growth, and the total's beside it. */
static void say_failed(struct gate *gate)
{
	const struct ruling *worst = largest(gate, OUTCOME_FAILED, DOUBTS);
	g_autofree char *change = describe(worst);
	g_autofree char *total = NULL;

	for (size_t i = 0; i < gate->rulings->len && !total; i++) {
		const struct ruling *ruling = ruling_at(gate, i);

		if (ruling->outcome == OUTCOME_FAILED &&
		    isinf(ruling->pair->window) && !isinf(worst->pair->window))
			total = describe(ruling);
	}
	say_once(gate->sentences,
		 "Gate failed: the working set grew by more than %g%%: %s%s%s.",
		 gate->percent, change, total ? "; " : "", total ?: "");
}

/* The names of the windows in pages that have @outcome. */
static char *list_windows(const struct gate *gate, enum outcome outcome)
{
	GString *list = g_string_new(NULL);

	for (size_t i = 0; i < gate->rulings->len; i++) {
		const struct ruling *ruling = ruling_at(gate, i);

		if (ruling->table == TABLE_PAGES && ruling->outcome == outcome)
			g_string_append_printf(list, "%s%s",
					       list->len ? ", " : "",
					       ruling->pair->name);
	}
	return g_string_free(list, false);
}

static void say_passed(struct comparison *comparison)
{
	struct gate *gate = &comparison->gate;
	const struct ruling *most = largest(gate, OUTCOME_PASSED, DOUBTS);
	g_autofree char *shown = list_windows(gate, OUTCOME_PASSED);
	g_autofree char *silent = list_windows(gate, OUTCOME_NONE);

	say_once(gate->sentences,
		 "Gate passed: the working set grew by %g%% at most (%s)%s.",
		 gate->percent, shown,
		 comparison->tables[TABLE_SUM] ?
			 "" :
			 ", not counting the page cache, which was not seen");
	if (gate->allows_for_preload)
		say_once(
			gate->sentences,
			"Only B had --stacks or --sizes, so up to %s more was taken for wset's own work.",
			format_bytes(PRELOAD_BYTES).text);
	if (*silent)
		say_once(
			gate->sentences,
			"Windows of %s are too few, or follow the program's speed too closely, to tell.",
			silent);
	if (most && most->pair->window > 0 && isfinite(most->pair->window) &&
	    comparison_speedup(comparison) > 1 &&
	    change_of(most) > gate->percent)
		say_once(
			gate->sentences,
			"Some windows grew by more, but by no more than B's speed explains.");
}

void gate_explain(struct comparison *comparison)
{
	struct gate *gate = &comparison->gate;

	if (gate->outcome == OUTCOME_UNDECIDED) {
		say_undecided(comparison);
		return;
	}
	g_array_set_size(gate->reasons, 0);
	if (gate->outcome == OUTCOME_FAILED)
		say_failed(gate);
	else
		say_passed(comparison);
}
