// SPDX-License-Identifier: GPL-2.0
/* report --huge: how densely each mapping uses its huge pages, and what they cost. */
#include <math.h>

#include "cli/render/json.h"
#include "cli/report/tables.h"
#include "lib/attribution/density.h"

#define ROW TABLE_CELL TABLE_CELL TABLE_CELL TABLE_CELL " %19s  "

/* A mapping with huge pages, or all of them. */
struct line {
	const char *name;
	struct wset_usage usage;
	struct wset_density density;
};

struct survey {
	struct wset_owners owners;
	struct wset_table *table;
	GArray *lines; /* the most huge pages first */
	struct line all;
};

static bool wanted;

static const struct option_spec options[] = {
	{ "huge", NULL, "how densely huge pages are used, by mapping",
	  .flag = &wanted },
	{},
};

static enum section_mode mode(void)
{
	return wanted ? SECTION_ADDED : SECTION_OFF;
}

static bool has_data(const struct wset_recording *recording)
{
	return wset_recording_has_addresses(recording);
}

static unsigned int level_of(const struct view *view)
{
	unsigned int level = table_level(view);
	int split = view->has_level ? -1 :
				      wset_split_level(view->recording, level);

	return split < 0 ? level : (unsigned int)split;
}

/* A mapping of which none was split adds its bound to the high end. */
static void sum_lines(struct survey *survey, struct wset_density pooled)
{
	struct line *all = &survey->all;
	struct wset_density sum = { .watched = pooled.watched };
	double huge;

	for (size_t i = 0; i < survey->lines->len; i++) {
		const struct line *line =
			&g_array_index(survey->lines, struct line, i);

		huge = (double)line->usage.huge;
		all->usage.huge += line->usage.huge;
		all->usage.resident += line->usage.resident;
		sum.value += huge * (line->density.watched ?
					     line->density.value :
					     pooled.value);
		sum.low += huge * line->density.low;
		sum.high += huge * line->density.high;
	}
	huge = (double)MAX(all->usage.huge, 1);
	all->density = (struct wset_density){ sum.watched, sum.value / huge,
					      sum.low / huge, sum.high / huge };
}

static void release_survey(struct survey *survey)
{
	g_array_unref(survey->lines);
	wset_table_free(survey->table);
	wset_owners_release(&survey->owners);
}

/* Complains and returns false, with nothing to release, if there is none. */
static bool take_survey(struct survey *survey, const struct view *view)
{
	struct wset_densities *densities;

	*survey = (struct survey){ 0 };
	if (!table_owners(&survey->owners, view, false))
		return false;
	survey->table = wset_table_of_mappings(&survey->owners, level_of(view));
	survey->lines = g_array_new(false, false, sizeof(struct line));
	if (!table_has_windows(survey->table, view)) {
		release_survey(survey);
		return false;
	}
	wset_table_rank(survey->table, WSET_USAGE(huge));
	densities = wset_densities_new(&survey->owners, survey->table);
	for (size_t i = 0; i < survey->table->rows->len; i++) {
		const struct wset_row *row = survey->table->rows->pdata[i];
		struct line line = { row->object, row->usage,
				     wset_density_of(densities, row->object) };

		if (row->usage.huge)
			g_array_append_val(survey->lines, line);
	}
	sum_lines(survey, wset_density_of(densities, NULL));
	wset_densities_free(densities);
	return true;
}

static uint64_t part_of(const struct line *line, double part)
{
	return (uint64_t)fmin(round(part * (double)line->usage.huge), 0x1p62);
}

static struct wset_figure used_of(const struct line *line)
{
	const struct wset_density *density = &line->density;

	return (struct wset_figure){ density->watched ? WSET_KIND_ESTIMATE :
							WSET_KIND_BOUND,
				     part_of(line, density->value),
				     part_of(line, density->low),
				     part_of(line, density->high) };
}

static struct wset_figure cost_of(const struct line *line)
{
	const struct wset_density *density = &line->density;
	uint64_t high = part_of(line, 1 - density->low);

	return (struct wset_figure){ used_of(line).kind,
				     density->watched ?
					     part_of(line, 1 - density->value) :
					     high,
				     part_of(line, 1 - density->high), high };
}

static struct label format_figure(struct wset_figure figure)
{
	return format_label("%s%s", format_mark(figure.kind, 0),
			    format_bytes(figure.value).text);
}

static struct label format_density(const struct wset_density *density)
{
	if (!density->watched)
		return format_label("not split");
	/* Outwards, so that what is printed holds what was worked out. */
	return format_label("~%.1f%% (%.1f-%.1f)", 100 * density->value,
			    floor(1000 * density->low) / 10,
			    ceil(1000 * density->high) / 10);
}

static void print_line(FILE *out, const struct wset_table *table,
		       const struct line *line)
{
	fprintf(out, ROW,
		table_cell(table, &line->usage, WSET_USAGE(resident), true).text,
		format_bytes(line->usage.huge).text,
		format_figure(used_of(line)).text,
		format_figure(cost_of(line)).text,
		format_density(&line->density).text);
	print_escaped(out, line->name ?: "in all");
	fputc('\n', out);
}

static void print_advice(FILE *out, const struct survey *survey,
			 const struct view *view)
{
	const struct wset_recording *recording = view->recording;
	int level = wset_split_level(recording, WSET_LEVEL_TOTAL);
	struct wset_figure cost = cost_of(&survey->all);

	if (survey->all.density.watched)
		fprintf(out,
			"Huge pages cost %s to %s, at 95%% confidence, from %s.\n",
			format_bytes(cost.low).text,
			format_bytes(cost.high).text,
			format_count(survey->all.density.watched, "split one")
				.text);
	else if (level >= 0)
		fprintf(out,
			"These are bounds: no huge page was split for all of such a window. Use --level %d.\n",
			level);
	else if (recording->report.target.options & WSET_OPT_SPLIT_HUGE)
		print_wrapped(
			out,
			"These are bounds: --split-huge had no huge page split for a whole window, and cannot split hugetlb or a file's. Record for longer, or a command with --no-huge-pages.");
	else
		print_wrapped(
			out,
			"These are bounds: a huge page has one accessed bit. Record with --split-huge for an estimate, or a command with --no-huge-pages to measure it without them.");
}

static void print_survey(FILE *out, const struct survey *survey,
			 const struct view *view)
{
	size_t count = survey->lines->len,
	       shown = MIN(count, table_request.top);

	fprintf(out, "Huge pages: bytes %s\n" ROW "MAPPING\n",
		table_scope(survey->table, view).text, "RESIDENT", "HUGE",
		"USED", "COST", "DENSITY");
	for (size_t i = 0; i < shown; i++)
		print_line(out, survey->table,
			   &g_array_index(survey->lines, struct line, i));
	if (shown < count)
		fprintf(out, ROW "%zu more (see --top)\n", "", "", "", "", "",
			count - shown);
	if (count > 1)
		print_line(out, survey->table, &survey->all);
	fputc('\n', out);
	print_wrapped(
		out,
		"HUGE is the huge pages that were touched, USED the small pages that were touched in those, and COST the rest: memory that small pages would leave cold.");
	print_advice(out, survey, view);
	table_print_residence(out, survey->table, view);
	table_print_omissions(out, survey->table);
}

static bool text(FILE *out, const struct view *view)
{
	struct survey survey;

	if (!take_survey(&survey, view))
		return false;
	if (survey.lines->len)
		print_survey(out, &survey, view);
	else
		fprintf(out, "Huge pages: none is touched %s.\n",
			table_scope(survey.table, view).text);
	release_survey(&survey);
	return true;
}

static json_t *json_of_line(const struct wset_table *table,
			    const struct line *line)
{
	struct wset_figure used = used_of(line), cost = cost_of(line);
	const struct wset_density *density = &line->density;
	json_t *object = json_object();

	json_put(object, "name", json_text(line->name));
	json_put(object, "resident_bytes",
		 json_integer_if(table->has_resident, line->usage.resident));
	json_put_integer(object, "huge_bytes", line->usage.huge);
	json_put(object, "used_bytes", json_figure(&used, 0));
	json_put(object, "cost_bytes", json_figure(&cost, 0));
	json_put(object, "density",
		 density->watched ?
			 json_pack("{s:f, s:f, s:f}", "value", density->value,
				   "low", density->low, "high", density->high) :
			 json_null());
	json_put_integer(object, "split_pages", density->watched);
	return object;
}

static bool json(json_t *document, const struct view *view)
{
	struct survey survey;
	json_t *huge, *rows;

	if (!take_survey(&survey, view))
		return false;
	rows = json_array();
	for (size_t i = 0; i < survey.lines->len; i++)
		json_push(rows, json_of_line(survey.table,
					     &g_array_index(survey.lines,
							    struct line, i)));
	huge = json_object();
	json_put_integer(huge, "level", survey.table->level);
	json_put_integer(huge, "windows", survey.table->windows->len);
	json_put(huge, "all", json_of_line(survey.table, &survey.all));
	json_put(huge, "rows", rows);
	json_put(document, "huge", huge);
	release_survey(&survey);
	return true;
}

const struct section huge_section = {
	.options = options,
	.parts = WSET_LOAD_OWNERS,
	.mode = mode,
	.has_data = has_data,
	.text = text,
	.json = json,
};
