// SPDX-License-Identifier: GPL-2.0
/* The limits to set on a cgroup and the sum behind them, as text and as JSON. */
#include "cli/render/json.h"
#include "cli/report/sizing.h"
#include "lib/util.h"

#define ROW "%-52s %11s %13s\n"

static const struct {
	const char *key, *title;
} terms[WSET_TERMS] = {
	[WSET_TERM_TOUCHED_MEMORY] = { "touched_memory_bytes",
				       "  Anonymous and shared memory touched" },
	[WSET_TERM_TOUCHED_FILES] = { "touched_file_bytes",
				      "+ Mapped files touched" },
	[WSET_TERM_COLD] = { "cold_bytes",
			     "+ The rest of anonymous and shared memory" },
	[WSET_TERM_TMPFS] = { "tmpfs_bytes",
			      "+ tmpfs files that are not mapped" },
	[WSET_TERM_PAGE_CACHE] = { "page_cache_bytes",
				   "+ Page cache that is not mapped" },
	[WSET_TERM_KERNEL] = { "kernel_bytes", "+ Kernel memory and sockets" },
	[WSET_TERM_SPIKE] = { "spike_bytes", "+ A spike between two readings" },
	[WSET_TERM_HUGETLB] = { "hugetlb_bytes", "+ hugetlb pages" },
	[WSET_TERM_LOCKED] = { "locked_bytes", "+ Locked in memory" },
	[WSET_TERM_OTHER] = { "other_bytes",
			      "+ In memory.current, and not explained" },
	[WSET_TERM_REUSED] = { "reused_bytes",
			       "+ More that it was seen to use" },
	[WSET_TERM_START] = { "start_bytes",
			      "+ More that it had before, perhaps to start" },
	[WSET_TERM_SPARE] = { "spare_bytes",
			      "- What it was seen to do without" },
	[WSET_TERM_LAZY_FREE] = { "lazy_free_bytes",
				  "- Given back with MADV_FREE" },
};

/* A level's window may be far longer than the recording. */
static uint64_t longest_window_ns(const struct wset_series *series)
{
	const struct wset_sample *last = &series->level.last;
	uint64_t longest = wset_excess(last->end_ns, last->start_ns);

	for (size_t i = 0; i < series->count; i++)
		longest =
			MAX(longest, wset_excess(series->samples[i].end_ns,
						 series->samples[i].start_ns));
	return longest;
}

char *advice_heading(const struct sizing *sizing)
{
	GString *line = g_string_new("Limits to set");
	const struct wset_evidence *evidence = &sizing->evidence;

	if (evidence->series)
		g_string_append_printf(
			line, ", from what was touched in %s%s",
			format_duration(
				(double)longest_window_ns(evidence->series))
				.text,
			evidence->curves ? " and from the refault curve" : "");
	g_string_append_printf(line, "; memory.current %s %s:",
			       sizing->is_recorded ? "peaked at" : "is",
			       format_bytes(evidence->charges.current).text);
	return g_string_free(line, false);
}

static void add_row(GArray *rows, struct label title, struct label with_swap,
		    struct label without_swap)
{
	struct advice_row row = { title, with_swap, without_swap };

	g_array_append_val(rows, row);
}

GArray *advice_rows(const struct wset_advice *advice)
{
	GArray *rows = g_array_new(false, false, sizeof(struct advice_row));
	const struct wset_limits *with = &advice->with_swap;
	const struct wset_limits *without = &advice->without_swap;

	for (size_t i = 0; i < WSET_TERMS; i++)
		if (!i || with->terms[i] || without->terms[i])
			add_row(rows, format_label("%s", terms[i].title),
				i == WSET_TERM_COLD && !with->terms[i] ?
					format_label("in swap") :
					format_bytes(with->terms[i]),
				format_bytes(without->terms[i]));
	add_row(rows, format_label("= Sum"), format_bytes(with->sum),
		format_bytes(without->sum));
	add_row(rows,
		format_label("memory.high (the sum and %d%%)",
			     WSET_HIGH_MARGIN_PERCENT),
		format_limit(with->high), format_limit(without->high));
	add_row(rows,
		format_label("memory.max (the sum and %d%%)",
			     WSET_MAX_MARGIN_PERCENT),
		format_limit(with->max), format_limit(without->max));
	return rows;
}

static void print_table(FILE *out, const struct sizing *sizing)
{
	g_autoptr(GArray) rows = advice_rows(&sizing->advice);
	g_autofree char *heading = advice_heading(sizing);
	const struct advice_row *row = (void *)rows->data;

	print_wrapped(out, heading);
	fprintf(out, ROW, "", "WITH SWAP", "WITHOUT SWAP");
	for (size_t left = rows->len; left; left--, row++)
		fprintf(out, ROW, row->title.text, row->with_swap.text,
			row->without_swap.text);
}

void advice_print(FILE *out, const struct sizing *sizing)
{
	g_autoptr(GPtrArray) notes = advice_notes(sizing);
	const struct wset_advice *advice = &sizing->advice;

	/* Whether the machine has swap is not known, and these hold either way. */
	if (advice_has_format()) {
		notes_print(stderr, notes);
		advice_print_formatted(out, &advice->without_swap);
		return;
	}
	print_table(out, sizing);
	notes_print(out, notes);
}

static json_t *limits_object(const struct wset_limits *limits)
{
	json_t *object = json_object();

	for (size_t i = 0; i < WSET_TERMS; i++)
		json_put_integer(object, terms[i].key, limits->terms[i]);
	json_put_integer(object, "sum_bytes", limits->sum);
	json_put_integer(object, "memory_high_bytes", limits->high);
	json_put_integer(object, "memory_max_bytes", limits->max);
	return object;
}

json_t *advice_object(const struct sizing *sizing)
{
	g_autoptr(GPtrArray) notes = advice_notes(sizing);
	const struct wset_evidence *evidence = &sizing->evidence;
	const struct wset_charges *charges = &evidence->charges;
	const struct wset_advice *advice = &sizing->advice;
	const struct wset_series *series = evidence->series;
	json_t *object = json_object();

	json_put(object, "level", json_integer_if(series, sizing->level));
	json_put(object, "window_ns",
		 json_integer_if(series,
				 series ? longest_window_ns(series) : 0));
	json_put(object, "from_curve", json_boolean(evidence->curves));
	json_put(object, "with_swap", limits_object(&advice->with_swap));
	json_put(object, "without_swap", limits_object(&advice->without_swap));
	json_put_integer(object, "peak_current_bytes", charges->current);
	json_put_integer(object, "earlier_peak_bytes", charges->earlier_peak);
	json_put(object, "collector", json_text(evidence->collector));
	json_put_integer(object, "readings", charges->readings);
	json_put_integer(object, "refaults", charges->refaults);
	json_put_integer(object, "limit_hits", charges->limit_hits);
	json_put_integer(object, "oom_kills", charges->oom_kills);
	json_put(object, "notes", json_of_sentences(notes));
	return object;
}
