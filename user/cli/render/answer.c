// SPDX-License-Identifier: GPL-2.0
#include "cli/render/answer.h"

#include <string.h>

#include "cli/render/json.h"
#include "lib/util.h"

#define LABEL_COLUMNS 8

const char *answer_mark(const struct wset_typical *typical,
			enum wset_quantity quantity)
{
	if (quantity == WSET_QUANTITY_COLD)
		return format_cold_mark(typical->figure.kind, typical->flags,
					typical->are_lows);
	/* Accesses that were missed leave it resident all the same. */
	return format_mark(typical->figure.kind,
			   quantity == WSET_QUANTITY_RESIDENT ? 0 :
								typical->flags);
}

struct label answer_size(const struct wset_typical *typical,
			 enum wset_quantity quantity)
{
	static const struct {
		const char *mark, *before, *after;
	} words[] = {
		{ "", "", "" },		  { "~", "about ", "" },
		{ "<=", "at most ", "" }, { ">=", "at least ", "" },
		{ ">~", "", " or more" }, { "<~", "", " or less" },
	};
	const char *mark = answer_mark(typical, quantity);
	enum wset_unit unit = quantity == WSET_QUANTITY_LINES ?
				      WSET_UNIT_LINES :
				      WSET_UNIT_PAGES;
	size_t i = ARRAY_SIZE(words) - 1;

	while (i && strcmp(words[i].mark, mark) != 0)
		i--;
	return format_label("%s%s%s", words[i].before,
			    format_units(typical->figure.value, unit).text,
			    words[i].after);
}

static struct label size_of(const struct wset_answer *answer,
			    enum wset_quantity quantity)
{
	return answer_size(&answer->medians[quantity], quantity);
}

static uint64_t value_of(const struct wset_answer *answer,
			 enum wset_quantity quantity)
{
	return answer->medians[quantity].figure.value;
}

static bool knows(const struct wset_answer *answer, enum wset_quantity quantity)
{
	return answer->medians[quantity].windows;
}

bool answer_clearly_exceeds(uint64_t larger, uint64_t smaller)
{
	return larger > smaller + smaller / 10;
}

static struct label name_window(const struct wset_report *report,
				const struct wset_answer *answer)
{
	struct label length =
		format_duration((double)(answer->to_ns - answer->from_ns));

	if (answer->scope != WSET_SCOPE_LAST)
		return format_label(
			"in a typical window of %s",
			format_window(&report->target, answer->level).text);
	return format_label(answer->level == WSET_LEVEL_TOTAL ?
				    "in all of its %s" :
				    "in its last %s",
			    length.text);
}

static void end_line(GPtrArray *lines, GString *line)
{
	g_ptr_array_add(lines,
			g_string_free(g_string_append_c(line, '.'), false));
}

static void describe_parts(GString *line, const struct wset_report *report,
			   const struct wset_answer *answer)
{
	uint64_t needed = value_of(answer, WSET_QUANTITY_NEEDED);

	if (value_of(answer, WSET_QUANTITY_CACHE) > needed / 10)
		g_string_append_printf(
			line, ". Of that, %s is page cache that it reads",
			size_of(answer, WSET_QUANTITY_CACHE).text);
	if (knows(answer, WSET_QUANTITY_USED))
		g_string_append_printf(
			line,
			". Going by the huge pages that were split, it uses %s of its mapped memory",
			size_of(answer, WSET_QUANTITY_USED).text);
	if (answer_clearly_exceeds(value_of(answer, WSET_QUANTITY_TOUCHED),
				   needed))
		g_string_append_printf(
			line,
			". With what it frees again within a window, it touches %s",
			size_of(answer, WSET_QUANTITY_TOUCHED).text);
	if (wset_report_has_hints(report))
		g_string_append_printf(
			line, ". In cache lines, it touches %s",
			size_of(answer, WSET_QUANTITY_LINES).text);
}

static void add_needs(GPtrArray *lines, const struct wset_report *report,
		      const struct wset_answer *answer)
{
	const struct wset_target *target = &report->target;
	bool by_proc = target->engine == WSET_ENGINE_PROC;
	GString *line = g_string_new(NULL);

	g_string_printf(line, "Needs: %s %s",
			size_of(answer, WSET_QUANTITY_NEEDED).text,
			name_window(report, answer).text);
	if (answer_clearly_exceeds(answer->busiest.figure.value,
				   value_of(answer, WSET_QUANTITY_NEEDED)))
		g_string_append_printf(line, "; %s in the busiest%s",
				       answer_size(&answer->busiest,
						   WSET_QUANTITY_NEEDED)
					       .text,
				       by_proc ? " that was seen" : "");
	describe_parts(line, report, answer);
	if (target->unseen & WSET_UNSEEN_GUEST)
		g_string_append(line,
				". That leaves out all that its guest touches");
	else if (target->unseen & WSET_UNSEEN_TMPFS)
		g_string_append(line,
				". That leaves out what it reads on tmpfs");
	else if (target->unseen & WSET_UNSEEN_READS ||
		 answer->medians[WSET_QUANTITY_NEEDED].omits_reads)
		g_string_append(line, ". That leaves out files that it reads");
	if (by_proc && target->processes > 1)
		g_string_append(line, ". Short-lived processes may be missed");
	end_line(lines, line);
}

static void add_holds(GPtrArray *lines, const struct wset_target *target,
		      const struct wset_answer *answer)
{
	uint64_t bytes = value_of(answer, WSET_QUANTITY_RESIDENT) *
			 WSET_PAGE_SIZE;
	bool by_hints = target->engine == WSET_ENGINE_HINTS;
	GString *line;

	if (!bytes) {
		/* RSS would have Valgrind, or the hints' shadow. */
		if (!by_hints && target->peak_rss_bytes)
			g_ptr_array_add(
				lines,
				g_strdup_printf("Holds: a peak RSS of %s.",
						format_bytes(
							target->peak_rss_bytes)
							.text));
		return;
	}
	line = g_string_new(NULL);
	g_string_printf(line, "Holds: %s resident",
			size_of(answer, WSET_QUANTITY_RESIDENT).text);
	if (by_hints && target->producer != WSET_PRODUCER_VALGRIND)
		g_string_append(line, ", counting only memory that has hints");
	if (value_of(answer, WSET_QUANTITY_CACHE) >
	    value_of(answer, WSET_QUANTITY_NEEDED) / 10)
		g_string_append(line, ", besides the page cache");
	if (!by_hints && answer_clearly_exceeds(target->peak_rss_bytes, bytes))
		g_string_append_printf(
			line, "; its RSS%s peaked at %s",
			target->processes > 1 ? ", summed over processes," : "",
			format_bytes(target->peak_rss_bytes).text);
	end_line(lines, line);
}

void answer_add_sizes(GPtrArray *lines, const struct wset_report *report,
		      const struct wset_answer *answer)
{
	uint64_t resident = value_of(answer, WSET_QUANTITY_RESIDENT);

	if (!knows(answer, WSET_QUANTITY_NEEDED))
		return;
	add_needs(lines, report, answer);
	add_holds(lines, &report->target, answer);
	if (!resident)
		return;
	g_ptr_array_add(
		lines,
		report->target.unseen & WSET_UNSEEN_GUEST ?
			g_strdup(
				"Cold: not known, since a guest's memory all looks cold.") :
			g_strdup_printf(
				"Cold: %s (%.0f%%) is resident, but not touched in such a window.",
				size_of(answer, WSET_QUANTITY_COLD).text,
				100.0 *
					(double)value_of(answer,
							 WSET_QUANTITY_COLD) /
					(double)resident));
}

static struct label time_since(uint64_t time_ns, uint64_t origin_ns)
{
	uint64_t ns = wset_excess(time_ns, origin_ns);

	/* Windows begin a moment after the run does. */
	return ns < NSEC_PER_MSEC ? format_label("0 s") :
				    format_duration((double)ns);
}

struct label answer_span(uint64_t from_ns, uint64_t to_ns, uint64_t origin_ns)
{
	return format_label("from %s to %s",
			    time_since(from_ns, origin_ns).text,
			    time_since(to_ns, origin_ns).text);
}

const char *answer_longest_phase(const struct wset_target *target)
{
	if (target->tick_instructions)
		return "its longest steady phase in instructions";
	return target->period_ns == WSET_PERIOD_MANUAL ?
		       "its longest steady phase in ticks" :
		       "its longest steady phase";
}

static void list_phases(GPtrArray *lines, const struct wset_target *target,
			const struct wset_run_phases *phases,
			uint64_t origin_ns)
{
	GString *line = g_string_new("Phases:");

	for (size_t i = 0; i < phases->count; i++) {
		const struct wset_run_phase *phase = &phases->at[i];

		g_string_append_printf(
			line, "%s %s%s %s", i ? ";" : "",
			phase->is_exact ? "" : "about ",
			format_units(phase->pages, WSET_UNIT_PAGES).text,
			answer_span(phase->from_ns, phase->to_ns, origin_ns)
				.text);
	}
	g_string_append_printf(line, " (touched in windows of %s)",
			       format_window(target, phases->level).text);
	end_line(lines, line);
}

void answer_add_phases(GPtrArray *lines, const struct wset_report *report,
		       const struct wset_answer *answer, uint64_t origin_ns)
{
	const struct wset_run_phases *phases = &answer->phases;
	const struct wset_run_phase *longest = wset_longest_phase(phases);

	if (answer->scope == WSET_SCOPE_PHASE)
		g_ptr_array_add(
			lines,
			g_strdup_printf("When: %s, %s.",
					answer_longest_phase(&report->target),
					answer_span(answer->from_ns,
						    answer->to_ns, origin_ns)
						.text));
	else if (answer->scope == WSET_SCOPE_ALL && !longest)
		g_ptr_array_add(
			lines,
			g_strdup(
				"When: the whole run, as it has no steady phase."));
	else if (answer->scope == WSET_SCOPE_ALL && !longest->is_whole)
		g_ptr_array_add(
			lines,
			g_strdup(
				"When: the whole run, as its steady phase is too short for such windows."));
	if (phases->count > 1)
		list_phases(lines, &report->target, phases, origin_ns);
}

void answer_add_next(GPtrArray *lines, char *command, const char *purpose)
{
	g_ptr_array_add(lines,
			g_strdup_printf("Next: %s  # %s", command, purpose));
	g_free(command);
}

char *answer_quote(const char *word)
{
	static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS
		"_-+=.,/:@%";

	return *word && !word[strspn(word, plain)] ? g_strdup(word) :
						     g_shell_quote(word);
}

void answer_print(FILE *out, const GPtrArray *lines)
{
	for (size_t i = 0; i < lines->len; i++) {
		const char *line = lines->pdata[i];
		int label = (int)strcspn(line, " ");
		const char *text = line + label + strspn(line + label, " ");

		fprintf(out, "%-*.*s", LABEL_COLUMNS, label, line);
		if (!g_str_has_prefix(line, "Next:")) {
			print_hanging(out, text, LABEL_COLUMNS);
			continue;
		}
		/* A command must stay on one line, to be copied. */
		print_escaped(out, text);
		fputc('\n', out);
	}
}

static json_t *phase_array(const struct wset_run_phases *phases)
{
	json_t *array = json_array();

	for (size_t i = 0; i < phases->count; i++) {
		const struct wset_run_phase *phase = &phases->at[i];
		json_t *entry = json_span(phase->from_ns, phase->to_ns);

		json_put_integer(entry, "level", phases->level);
		json_put_integer(entry, "bytes", phase->pages * WSET_PAGE_SIZE);
		json_put(entry, "kind",
			 json_kind(phase->is_exact ? WSET_KIND_EXACT :
						     WSET_KIND_ESTIMATE));
		json_push(array, entry);
	}
	return array;
}

/* As for a sample's parts, only a missing high end says that it may be low. */
static json_t *typical_object(const struct wset_typical *typical)
{
	struct wset_figure figure = typical->figure;

	if (!typical->windows)
		return json_null();
	/* Here no sentence says what the bound leaves out. */
	if (typical->omits_reads) {
		figure.kind = WSET_KIND_ESTIMATE;
		figure.high = WSET_UNBOUNDED;
	}
	return json_figure(&figure, figure.high == WSET_UNBOUNDED ?
					    WSET_SAMPLE_MAY_BE_LOW :
					    0);
}

static json_t *answer_object(const struct wset_answer *answer)
{
	static const char *const scopes[] = {
		[WSET_SCOPE_ALL] = "all",
		[WSET_SCOPE_PHASE] = "phase",
		[WSET_SCOPE_LAST] = "last",
	};
	const struct wset_typical *medians = answer->medians;
	json_t *object = json_span(answer->from_ns, answer->to_ns);

	json_put(object, "scope", json_string(scopes[answer->scope]));
	json_put_integer(object, "level", answer->level);
	json_put_integer(object, "windows",
			 medians[WSET_QUANTITY_NEEDED].windows);
	json_put(object, "needs",
		 typical_object(&medians[WSET_QUANTITY_NEEDED]));
	json_put(object, "busiest", typical_object(&answer->busiest));
	json_put(object, "holds",
		 typical_object(&medians[WSET_QUANTITY_RESIDENT]));
	json_put(object, "cold", typical_object(&medians[WSET_QUANTITY_COLD]));
	return object;
}

void answer_put(json_t *object, const struct wset_answer *answer)
{
	json_put(object, "answer",
		 knows(answer, WSET_QUANTITY_NEEDED) ? answer_object(answer) :
						       json_null());
	json_put(object, "phases", phase_array(&answer->phases));
}

json_t *json_of_answered(const struct wset_report *report, bool samples)
{
	struct wset_answer answer =
		wset_answer_of(report, WSET_ANY_LEVEL, false);
	json_t *object = json_of_report(report, samples);

	answer_put(object, &answer);
	return object;
}
