// SPDX-License-Identifier: GPL-2.0
/* The words for a change, and for a row. */
#include <math.h>
#include <string.h>

#include "cli/diff/render.h"
#include "cli/errors.h"
#include "lib/symbols/symbols.h"

#define LOWEST_BLOCK 0x2581
#define SHOWN_CALLERS 3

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

bool pair_is_too_noisy(const struct wset_pair *pair)
{
	return pair->change.verdict == WSET_WITHIN_NOISE &&
	       pair->change.margin >
		       fmax(NOTABLE_PART * pair->change.a, pair->resolution);
}

const char *pair_verdict(const struct wset_pair *pair)
{
	return pair_is_too_noisy(pair) ? "too noisy" :
					 format_verdict(pair->change.verdict);
}

struct label format_amount(double amount, enum table_unit unit)
{
	if (unit == UNIT_NS)
		return format_duration(amount);
	if (unit == UNIT_BYTES)
		return format_bytes((uint64_t)fmin(amount + 0.5, 0x1p63));
	return format_label(amount < 1e10 ? "%.0f" : "%.3e", amount);
}

const char *side_mark(const struct wset_pair_side *side)
{
	if (side->may_be_high)
		return "<~";
	return side->kind == WSET_KIND_LOW_END ?
		       ">=" :
		       format_mark(side->kind, side->flags);
}

struct label format_side(const struct wset_pair_side *side, double mean,
			 enum table_unit unit)
{
	if (!side->present || isnan(mean))
		return format_label("-");
	return format_label("%s%s", side_mark(side),
			    format_amount(mean, unit).text);
}

struct label format_difference(const struct wset_pair *pair,
			       enum table_unit unit)
{
	double difference = pair_difference(pair);

	if (isnan(difference))
		return format_label("-");
	if (fabs(difference) < 0.5)
		return format_label("0");
	return format_label("%c%s", difference > 0 ? '+' : '-',
			    format_amount(fabs(difference), unit).text);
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

char *table_title(const struct comparison *comparison, enum table_id id)
{
	const struct table_form *form = &table_forms[id];
	bool narrowed =
		comparison_first(comparison, WSET_A)->recording->narrowed;
	const char *scope = form->scope == OF_WINDOW ? comparison->window :
						       NULL;

	if (form->scope == OF_WHOLE_RUN && narrowed)
		scope = "in the whole run";
	return g_strjoin(", ", form->title, scope, NULL);
}

/* A stack reads from its site outwards, since that end tells stacks apart. */
static void append_stack(GString *name, const struct wset_pair *pair,
			 bool whole)
{
	g_auto(GStrv) frames = g_strsplit(pair->name, ";", 0);
	size_t site = g_strv_length(frames), shown = 0;

	for (size_t i = 0; frames[i]; i++)
		if (!g_strcmp0(frames[i], pair->source.symbol))
			site = i + 1;
	while (site > 0 && (whole || shown <= SHOWN_CALLERS)) {
		g_string_append(name, shown++ ? " < " : "");
		g_string_append(name, frames[--site]);
	}
	g_string_append(name, site ? " < ..." : "");
}

static void append_source(GString *name, const struct wset_pair *pair)
{
	const struct wset_source *source = &pair->source;

	if (source->file) {
		g_string_append_printf(name, "  %s",
				       wset_base_name(source->file));
		if (source->first_line)
			g_string_append_printf(name, ":%u", source->first_line);
		if (source->last_line > source->first_line)
			g_string_append_printf(name, "-%u", source->last_line);
	}
	if (source->object &&
	    !strstr(pair->name, wset_base_name(source->object)))
		g_string_append_printf(name, "  in %s",
				       wset_base_name(source->object));
}

char *row_name(const struct wset_pair *pair, enum table_id id, bool whole)
{
	GString *name = g_string_new(NULL);

	if (id == TABLE_STACKS || id == TABLE_ALLOCATED)
		append_stack(name, pair, whole);
	else
		g_string_append(name, pair->name);
	if (pair->stacks > 1)
		g_string_append_printf(name, " (%u stacks)", pair->stacks);
	append_source(name, pair);
	return g_string_free(name, false);
}

char *escaped_line(const char *text)
{
	char *line = NULL;
	size_t size;
	FILE *out = or_out_of_memory(open_memstream(&line, &size));

	print_escaped(out, text);
	fclose(out);
	return or_out_of_memory(line);
}

char *cut_text(const char *text, size_t letters)
{
	const char *end = text;
	size_t count = 0;

	for (const char *at = text; *at; at++) {
		if ((*at & 0xc0) == 0x80)
			continue;
		if (count == letters - strlen("..."))
			end = at;
		if (++count > letters)
			return g_strdup_printf("%.*s...", (int)(end - text),
					       text);
	}
	return g_strdup(text);
}
