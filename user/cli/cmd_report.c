// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli/options/options.h"
#include "cli/render/json.h"
#include "cli/render/text.h"
#include "cli/report/parts.h"
#include "cli/report/stretch.h"

static bool wants_samples;

static const struct option_spec report_options[] = {
	{ "level", "K", "the window: 0 to 6, or 7 or 'total'",
	  .take = take_level },
	{ "samples", NULL, "list every sample of every level",
	  .flag = &wants_samples },
	{},
};

static void add_options(GPtrArray *tables)
{
	for (size_t i = 0; sections[i]; i++) {
		g_ptr_array_add(tables, (void *)sections[i]->options);
		g_ptr_array_add(tables, (void *)sections[i]->more_options);
	}
	g_ptr_array_add(tables, (void *)verbose_options);
	g_ptr_array_add(tables, (void *)json_options);
}

static bool check(const struct request *request)
{
	for (size_t i = 0; sections[i]; i++)
		if (sections[i]->check && !sections[i]->check(request))
			return false;
	return stretch_options_agree(request);
}

static bool print_sections(const struct view *view, enum section_mode mode)
{
	bool printed = true;

	for (size_t i = 0; sections[i]; i++) {
		if (sections[i]->mode() != mode || !sections[i]->text)
			continue;
		if (mode == SECTION_ADDED)
			putchar('\n');
		/* So that a complaint comes after what precedes it. */
		fflush(stdout);
		printed &= sections[i]->text(
			stdout,
			mode == SECTION_ADDED && sections[i]->is_steady ?
				view->steady :
				view);
	}
	return printed;
}

static bool lists_samples(const struct view *view, unsigned int level)
{
	if (view->has_level)
		return level == view->level &&
		       (wants_samples || !any_section(SECTION_ADDED));
	return wants_samples || (view->json && !any_section(SECTION_ADDED));
}

static void print_members(const struct wset_recording *recording)
{
	if (recording->report.target.is_group)
		text_members(stdout, &recording->report.target,
			     recording->members, recording->member_count);
}

static bool print_text(const struct view *view, bool processes)
{
	const struct wset_recording *recording = view->recording;

	report_print_head(stdout, view);
	if (!any_section(SECTION_ADDED))
		report_print_levels(stdout, view);
	for (unsigned int k = 0; recording->has_levels && k < WSET_LEVELS;
	     k++) {
		if (!lists_samples(view, k))
			continue;
		putchar('\n');
		text_series(stdout, &recording->report, k);
	}
	if (processes)
		print_members(recording);
	return print_sections(view, SECTION_ADDED);
}

static json_t *new_document(const struct view *view, bool processes)
{
	bool samples = lists_samples(view, view->level);
	json_t *document = report_document(view, samples);
	json_t *target =
		json_array_get(json_object_get(document, "targets"), 0);
	json_t *levels = json_object_get(target, "levels");

	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		if (!lists_samples(view, k))
			json_object_del(json_array_get(levels, k), "series");
	if (processes && view->recording->report.target.is_group)
		json_put(target, "members", report_members(view->recording));
	return document;
}

static bool print_json(const struct view *view, bool processes)
{
	json_t *document = new_document(view, processes);

	for (size_t i = 0; sections[i]; i++) {
		if (sections[i]->mode() == SECTION_ADDED && sections[i]->json &&
		    !sections[i]->json(document, view)) {
			json_decref(document);
			return false;
		}
	}
	json_document_print(stdout, document);
	return true;
}

static bool print_summarized(struct view view, bool processes)
{
	GData *kept = NULL;
	struct view steady;
	bool printed;

	view.kept = &kept;
	steady = report_steady_view(&view);
	view.steady = &steady;
	printed = view.json ? print_json(&view, processes) :
			      print_text(&view, processes);
	g_datalist_clear(&kept);
	report_view_release(&steady);
	return printed;
}

static unsigned int needed_parts(const struct request *request)
{
	unsigned int parts = request->processes ? WSET_LOAD_MEMBERS : 0;

	for (size_t i = 0; sections[i]; i++)
		if (sections[i]->mode() != SECTION_OFF)
			parts |= sections[i]->parts;
	return parts;
}

static int report(struct wset_client *client G_GNUC_UNUSED,
		  const struct request *request)
{
	struct wset_recording *recording =
		report_load(request->files[0], needed_parts(request));
	struct view view;
	bool printed;
	int level;

	if (!recording || !stretch_level(request, recording, &level)) {
		wset_recording_free(recording);
		return EXIT_FAILURE;
	}
	view = report_view_at(recording, request->files[0], level);
	view.json = request->json;
	view.verbose = request->verbose;
	printed = any_section(SECTION_ALONE) ?
			  print_sections(&view, SECTION_ALONE) :
			  print_summarized(view, request->processes);
	wset_recording_free(recording);
	return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command report_command = {
	.name = "report",
	.synopsis = "FILE [OPTION...]",
	.summary = "Show what a recording holds, on any machine",
	.details =
		"It begins with what the target needs, holds and leaves cold, in its longest\n"
		"steady phase; --from 0 takes the whole run. Then come the levels, with each\n"
		"sample of --level K; or else the sections that are asked for, at that level.\n"
		"JSON, --folded and --pprof are of the whole run, unless a stretch is chosen.\n"
		"It needs no root, no module and none of the recorded binaries.\n",
	.options =
		OPTION_TABLES(report_options, stretch_options, members_options),
	.add_options = add_options,
	.operands = OPERANDS_ONE_FILE,
	.without_module = true,
	.check = check,
	.run = report,
};
