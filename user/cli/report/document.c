// SPDX-License-Identifier: GPL-2.0
/* A report's JSON, but for its sections. See docs/reference/json.md. */
#include "cli/render/answer.h"
#include "cli/render/json.h"
#include "cli/report/parts.h"
#include "cli/report/stretch.h"

static json_t *gap_array(const struct wset_recording *recording, bool lost)
{
	json_t *array = json_array();

	for (size_t i = 0; i < recording->gap_count; i++) {
		const struct wset_gap *gap = &recording->gaps[i];
		json_t *object;

		if (lost != (gap->lost > 0))
			continue;
		object = json_object();
		json_put(object, "what", json_text(gap->what));
		if (lost)
			json_put_integer(object, "count", gap->lost);
		json_put(object, "why", json_text(gap->why));
		json_push(array, object);
	}
	return array;
}

static void put_ending(json_t *object, const struct wset_recording *recording)
{
	const struct wset_ending *ending = &recording->ending;

	json_put_integer(object, "end_ns", ending->end_ns);
	json_put_integer(object, "run_ns", wset_recording_run_ns(recording));
	json_put(object, "exit_status",
		 json_integer_if(ending->exited, ending->status));
	json_put(object, "user_ns",
		 json_integer_if(ending->exited, ending->user_ns));
	json_put(object, "system_ns",
		 json_integer_if(ending->exited, ending->system_ns));
	json_put(object, "truncated", json_boolean(!recording->whole));
}

static json_t *recording_object(const struct wset_recording *recording)
{
	const struct wset_info *info = &recording->info;
	json_t *object = json_object();

	json_put(object, "command", json_text(info->command));
	json_put(object, "pid", json_integer_if(info->pid, info->pid));
	json_put(object, "attached", json_boolean(info->attached));
	json_put(object, "kernel", json_text(info->kernel));
	json_put(object, "cpu", json_text(info->cpu));
	json_put_integer(object, "run", info->run);
	json_put_integer(object, "runs", info->runs);
	json_put_integer(object, "unix_time", info->unix_time);
	json_put_integer(object, "start_ns", info->start_ns);
	put_ending(object, recording);
	json_put(object, "thin",
		 json_integer_if(
			 info->thinning.shift,
			 wset_thinning_ticks(&info->thinning,
					     recording->report.target.step)));
	json_put(object, "missing", gap_array(recording, false));
	json_put(object, "lost", gap_array(recording, true));
	return object;
}

static json_t *summary_array(const struct view *view)
{
	g_autoptr(GPtrArray) lines = report_summary(view);

	return json_of_sentences(lines);
}

static json_t *cold_array(const struct wset_overview *overview)
{
	json_t *array = json_array();

	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++) {
		const struct wset_cold *cold = &overview->cold[k];
		json_t *object;

		if (!cold->windows)
			continue;
		object = json_object();
		json_put_integer(object, "level", k);
		json_put(object, "kind",
			 json_kind(cold->exact ? WSET_KIND_EXACT :
						 WSET_KIND_ESTIMATE));
		json_put_integer(object, "windows", cold->windows);
		json_put_integer(object, "window_ns", cold->window_ns);
		json_put(object, "partial", json_boolean(cold->partial));
		json_put_integer(object, "processes", cold->processes);
		json_put_integer(object, "resident_bytes",
				 cold->resident_bytes);
		json_put_integer(object, "cold_bytes", cold->cold_bytes);
		json_push(array, object);
	}
	return array;
}

static json_t *cache_array(const struct view *view)
{
	const struct wset_info *info = &view->recording->info;
	json_t *array = json_array();

	for (size_t i = 0; i < info->cache_count; i++) {
		const struct wset_fit *fit = &view->overview.fits[i];
		bool fits = view->overview.fit_count && fit->level >= 0;
		json_t *object = json_object();

		json_put_integer(object, "level", info->caches[i].level);
		json_put_integer(object, "bytes", info->caches[i].bytes);
		json_put(object, "fits_level",
			 json_integer_if(fits, fit->level));
		json_push(array, object);
	}
	return array;
}

static json_t *rss_array(const struct wset_recording *recording)
{
	json_t *array = json_array();

	for (size_t i = 0; i < recording->rss_count; i++) {
		json_t *object = json_object();

		json_put_integer(object, "time_ns", recording->rss[i].time_ns);
		json_put_integer(object, "bytes", recording->rss[i].bytes);
		json_push(array, object);
	}
	return array;
}

json_t *report_members(const struct wset_recording *recording)
{
	json_t *array = json_array();

	for (size_t i = 0; i < recording->member_count; i++)
		json_push(array, json_of_report(&recording->members[i], false));
	return array;
}

json_t *report_document(const struct view *view, bool samples)
{
	const struct wset_recording *recording = view->recording;
	json_t *document = json_document_new(), *targets = json_array();

	if (recording->has_levels)
		json_push(targets, json_of_report(&recording->report, samples));
	json_put(document, "recording", recording_object(recording));
	stretch_put(document, recording);
	answer_put(document, &view->answer);
	json_put(document, "summary", summary_array(view));
	json_put(document, "targets", targets);
	json_put(document, "cold", cold_array(&view->overview));
	json_put(document, "caches", cache_array(view));
	json_put(document, "rss", rss_array(recording));
	return document;
}
