// SPDX-License-Identifier: GPL-2.0
#include "lib/engine/count.h"

#include <stdlib.h>

#include "quota.h"

/* The arithmetic's three calls to the rest of the module. */
void *wset_quota_alloc_series(struct wset_account *account G_GNUC_UNUSED,
			      size_t bytes, bool first G_GNUC_UNUSED)
{
	return malloc(bytes);
}

void wset_quota_free_series(struct wset_account *account G_GNUC_UNUSED,
			    void *series, size_t bytes G_GNUC_UNUSED)
{
	free(series);
}

void wset_cond_resched(struct wset_slice *slice G_GNUC_UNUSED)
{
}

static struct wset_figure export(struct count_figure figure)
{
	return (struct wset_figure){ figure.kind, figure.value, figure.low,
				     figure.high };
}

/* Its samples use two fields only to set the ends, and no window is certain. */
static void label_as_proc(struct wset_sample *sample, bool is_total)
{
	sample->recounted_pages = 0;
	if (is_total)
		return;
	sample->pages.kind = WSET_KIND_ESTIMATE;
	sample->live.kind = WSET_KIND_ESTIMATE;
	sample->cold.kind = WSET_KIND_ESTIMATE;
}

struct wset_sample wset_count_export(const struct count_sample *sample,
				     const struct wset_target *info)
{
	struct wset_sample out = {
		.start_ns = sample->start_ns,
		.end_ns = sample->end_ns,
		.flags = sample->flags,
		.pages = export(wset_figure_pages(sample)),
		.lines = export(wset_figure_lines(sample)),
		.huge_pages = wset_sample_huge(sample),
		.hinted_pages = sample->hinted,
		.hinted_lines = sample->lines,
		.file_pages = info->is_group ? sample->file : 0,
		.shared_pages = info->is_group ? sample->shared : 0,
		.recounted_pages = sample->recounted,
		.has_live = sample->has_live,
	};

	if (out.has_live) {
		out.live = export(wset_figure_live(sample));
		out.cold = export(wset_figure_cold(sample));
	}
	/* Only its windows have live pages. */
	if (info->engine == WSET_ENGINE_PROC)
		label_as_proc(&out, !sample->has_live);
	return out;
}

struct wset_level wset_count_export_level(const struct wset_windows *windows,
					  unsigned int level,
					  const struct wset_target *info)
{
	const struct count_sample *last = wset_windows_last(windows, level);
	const struct count_series *series = &windows->series[level];
	bool is_total = level == WSET_LEVEL_TOTAL;
	struct wset_level out = {
		.number = level,
		.taken = series->taken,
		.dropped = series->dropped,
		.peak_live = series->peak_live,
		.has_last = last,
	};

	if (!last)
		return out;
	out.last = wset_count_export(last, info);
	out.peak_live = MAX(out.peak_live, out.last.live.value);
	out.peak_pages =
		wset_count_export(is_total ? last : &series->peak_pages, info);
	out.peak_lines =
		wset_count_export(is_total ? last : &series->peak_lines, info);
	return out;
}
