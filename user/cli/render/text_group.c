// SPDX-License-Identifier: GPL-2.0
/* What only a group has: its kinds of memory, and its processes. */
#include <inttypes.h>

#include "cli/render/format.h"
#include "cli/render/text.h"
#include "lib/util.h"

#define MEMBER_ROW "%7s %-7s %9s"
#define CELL " %11s"

/* Two windows fit beside the total. */
static const unsigned int member_levels[] = { 0, 3, WSET_LEVEL_TOTAL };

static struct label marked_size(const struct wset_sample *sample,
				uint64_t pages)
{
	return format_label(
		"%s%s",
		pages ? format_mark(sample->pages.kind, sample->flags) : "",
		format_units(pages, WSET_UNIT_PAGES).text);
}

static void print_parts(FILE *out, const struct wset_level *level,
			const struct wset_sample *sample)
{
	const uint64_t parts[] = { wset_sample_anonymous(sample),
				   sample->file_pages, sample->shared_pages };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		fprintf(out, CELL,
			level->has_last ? marked_size(sample, parts[i]).text :
					  "-");
}

void text_split(FILE *out, const struct wset_report *report)
{
	fprintf(out,
		"\nTouched pages by kind, in the last window and at the peak:\nLEVEL" CELL
			CELL CELL CELL CELL CELL "\n",
		"ANONYMOUS", "FILE", "SHARED", "PEAK: ANON", "FILE", "SHARED");
	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		const struct wset_level *level = &report->series[k].level;

		if (!wset_target_has_split(&report->target, k))
			continue;
		fprintf(out, "%5u", k);
		print_parts(out, level, &level->last);
		print_parts(out, level, &level->peak_pages);
		fputc('\n', out);
	}
}

void text_split_line(FILE *out, const struct wset_sample *sample)
{
	fprintf(out, "%s anonymous, %s file, %s shared\n",
		marked_size(sample, wset_sample_anonymous(sample)).text,
		marked_size(sample, sample->file_pages).text,
		marked_size(sample, sample->shared_pages).text);
}

static void print_member(FILE *out, const struct wset_report *member)
{
	const struct wset_target *target = &member->target;

	fprintf(out, MEMBER_ROW, format_label("%d", target->pid).text,
		format_state(target->state),
		format_bytes(target->peak_rss_bytes).text);
	for (size_t i = 0; i < ARRAY_SIZE(member_levels); i++) {
		const struct wset_level *level =
			&member->series[member_levels[i]].level;
		const struct wset_sample *peak = &level->peak_pages;

		fprintf(out, CELL,
			level->has_last ?
				marked_size(peak, peak->pages.value).text :
				"-");
	}
	fputc(' ', out);
	print_escaped(out, target->comm);
	fputc('\n', out);
}

void text_members(FILE *out, const struct wset_target *group,
		  const struct wset_report *members, size_t count)
{
	fprintf(out,
		"\nEach process's peak, by window; a page that several touch is in each row:\n" MEMBER_ROW,
		"PID", "STATE", "RSS");
	for (size_t i = 0; i < ARRAY_SIZE(member_levels); i++)
		fprintf(out, CELL, format_window(group, member_levels[i]).text);
	fputs(" COMM\n", out);
	for (size_t i = 0; i < count; i++)
		print_member(out, &members[i]);
	if (count < group->processes)
		fprintf(out,
			"%" PRIu64
			" more exited earlier: they count in the group, but have no row.\n",
			group->processes - count);
}
