// SPDX-License-Identifier: GPL-2.0
#include "cli/html/page_data.h"

#include <string.h>

#include "cli/html/packed.h"
#include "cli/render/answer.h"
#include "cli/render/json.h"
#include "cli/render/notes.h"
#include "cli/report/stretch.h"
#include "cli/report/tables.h"
#include "lib/engine/engine.h"

#define ENOUGH_WINDOWS 16
#define FEW_HEAP_BYTES (1 << 20)

static void put_subject(json_t *run, const struct view *view)
{
	const struct wset_recording *recording = view->recording;
	const struct wset_ending *ending = &recording->ending;
	const struct wset_info *info = &recording->info;
	uint32_t engine = recording->report.target.engine;

	json_put(run, "path", json_text(view->path));
	json_put(run, "command", json_text(info->command));
	json_put(run, "cpu", json_text(info->cpu));
	json_put(run, "kernel", json_text(info->kernel));
	json_put(run, "engine",
		 json_text(recording->has_levels &&
					   engine != WSET_ENGINE_MODULE ?
				   wset_engine_name(engine) :
				   NULL));
	json_put_integer(run, "unix_time", info->unix_time);
	json_put_integer(run, "run", info->run);
	json_put_integer(run, "runs", info->runs);
	json_put_integer(run, "run_ns", wset_recording_run_ns(recording));
	json_put_integer(run, "cpu_ns", ending->user_ns + ending->system_ns);
	json_put(run, "exit_status",
		 json_integer_if(ending->exited, ending->status));
}

static void put_phases(json_t *run, const struct view *view)
{
	const struct wset_recording *recording = view->recording;
	const struct wset_answer *answer = &view->answer;
	json_t *phases = json_array();
	int steady = -1;

	for (size_t i = 0; i < answer->phases.count; i++) {
		const struct wset_run_phase *phase = &answer->phases.at[i];
		json_t *object;

		if (phase->is_whole)
			continue;
		if (answer->scope == WSET_SCOPE_PHASE &&
		    phase->from_ns == answer->from_ns)
			steady = (int)json_array_size(phases);
		object = page_figure(phase->pages * WSET_PAGE_SIZE,
				     phase->is_exact ? "" : "~");
		page_put_span(object, recording, phase->from_ns, phase->to_ns);
		json_push(phases, object);
	}
	json_put(run, "phases", phases);
	json_put(run, "steady", json_integer(steady));
	json_put(run, "phase_window",
		 json_text(format_window(&recording->report.target,
					 answer->phases.level)
				   .text));
}

static json_t *notes_of(const struct view *view)
{
	g_autoptr(GPtrArray) lines = report_remarks(view);
	const struct wset_recording *recording = view->recording;
	char *notes =
		recording->has_levels ?
			notes_of_report(&recording->report, view->verbose) :
			NULL;

	for (char *rest = notes; rest && *rest;)
		g_ptr_array_add(lines, g_strdup(strsep(&rest, "\n")));
	free(notes);
	return json_of_sentences(lines);
}

static void put_answer(json_t *run, const struct view *view)
{
	g_autoptr(GPtrArray) lines = report_sizes(view);
	const struct wset_recording *recording = view->recording;
	const struct wset_sample *total = wset_report_total(&recording->report);

	if (recording->has_levels && !stretch_is_chosen())
		answer_add_phases(lines, &recording->report, &view->answer,
				  recording->info.start_ns);
	json_put(run, "answer", json_of_sentences(lines));
	json_put(run, "notes", notes_of(view));
	json_put_integer(run, "level", view->answer.level);
	json_put(run, "has_level", json_boolean(view->has_level));
	json_put(run, "is_summed",
		 json_boolean(recording->report.target.processes > 1));
	json_put(run, "narrowed", json_boolean(recording->narrowed));
	page_put_span(run, recording,
		      MIN(recording->from_ns, total->start_ns ?: UINT64_MAX),
		      MAX(recording->to_ns, total->end_ns));
	put_phases(run, view);
}

static bool put_section(json_t *run, const struct section *section,
			const struct view *view)
{
	return !section->has_data(view->recording) || section->json(run, view);
}

static bool put_small_tables(json_t *run, const struct page_source *source)
{
	return page_put_referenced(run, source) &&
	       put_section(run, &fields_section, source->view) &&
	       put_section(run, &sizes_section, source->view);
}

/* Whether it is worth another pass to tell stretches within @level's windows apart. */
static bool wants_finer(const struct wset_recording *recording,
			unsigned int level)
{
	return recording->report.series[level].count < ENOUGH_WINDOWS &&
	       recording->block_stats[WSET_BLOCK_HEAP].bytes < FEW_HEAP_BYTES;
}

static unsigned int level_of_text(const struct view *view)
{
	struct view steady = report_steady_view(view);
	unsigned int level = table_level(&steady);

	report_view_release(&steady);
	return level;
}

/* Each besides the @first costs as much as the text report, or more. */
static unsigned int choose_levels(const struct view *view, unsigned int first)
{
	unsigned int levels = 1U << first;

	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		if ((view->verbose ||
		     (k + 1 == first && wants_finer(view->recording, first))) &&
		    wset_level_has_owners(view->recording, k))
			levels |= 1U << k;
	return levels;
}

struct job {
	page_part_fn *put;
	const struct page_source *source;
	GThread *thread;
};

static void *do_job(void *data)
{
	const struct job *job = data;
	json_auto_t *part = json_object();

	return job->put(part, job->source) ? json_incref(part) : NULL;
}

static bool put_parts(json_t *run, const struct page_source *source)
{
	struct job jobs[] = {
		{ .put = page_put_owners }, { .put = page_put_limits },
		{ .put = page_put_files },  { .put = page_put_heat },
		{ .put = page_put_levels }, { .put = put_small_tables },
	};
	bool has_all = true;

	for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
		jobs[i].source = source;
		jobs[i].thread = g_thread_new(NULL, do_job, &jobs[i]);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
		json_t *part = g_thread_join(jobs[i].thread);

		has_all &= part && !json_object_update_new(run, part);
	}
	return has_all;
}

json_t *page_run(const struct view *view)
{
	unsigned int level = level_of_text(view);
	struct page_source source = { view,
				      .levels = choose_levels(view, level) };
	json_auto_t *run = json_object();
	bool has_all;

	if (!table_owners(&source.owners, view, true))
		return NULL;
	put_subject(run, view);
	put_answer(run, view);
	json_put_integer(run, "table_level", level);
	has_all = put_parts(run, &source);
	wset_owners_release(&source.owners);
	return has_all ? json_incref(run) : NULL;
}
