// SPDX-License-Identifier: GPL-2.0
#include "cli/report/section.h"

#include <inttypes.h>
#include <string.h>

#include "cli/errors.h"
#include "cli/render/format.h"
#include "cli/report/stretch.h"
#include "lib/recording/narrow.h"

const struct section *const sections[] = {
	&maps_section,	 &files_section, &huge_section, &stacks_section,
	&fields_section, &sizes_section, &idle_section, &curve_section,
	&advise_section, &stats_section, &html_section, NULL,
};

bool any_section(enum section_mode mode)
{
	for (size_t i = 0; sections[i]; i++)
		if (sections[i]->mode() == mode)
			return true;
	return false;
}

static void explain_corruption(const char *path, const char *cause,
			       uint64_t offset)
{
	size_t first_block = sizeof(struct wset_file_header);
	struct label fix = format_label(
		", or keep what precedes it with 'head -c %" PRIu64 "'",
		offset);

	complain("'%s' is corrupt: the %s at byte %" PRIu64
		 " %s; copy or record it again%s",
		 path, offset ? "block" : "header", offset, cause,
		 offset > first_block ? fix.text : "");
}

static void explain_failure(const char *path, struct wset_failure failure)
{
	switch (failure.fault) {
	case WSET_FAULT_SYSTEM:
		complain(
			"cannot read '%s': %s; give a file that 'wsetctl record -o' wrote",
			path, strerror((int)failure.detail));
		break;
	case WSET_FAULT_EMPTY:
		complain(
			"'%s' is empty: it is truncated, or nothing was ever recorded in it; copy or record it again",
			path);
		break;
	case WSET_FAULT_FOREIGN:
		complain(
			"'%s' is not a wset recording; give a file that 'wsetctl record -o' wrote",
			path);
		break;
	case WSET_FAULT_NEWER:
		complain(
			"'%s' is newer than this wsetctl: its format version is %" PRIu64
			", and this one reads up to %d; upgrade wset",
			path, failure.detail, WSET_FORMAT_VERSION);
		break;
	case WSET_FAULT_TRUNCATED:
		complain(
			"'%s' is truncated before the end of its first block; copy or record it again",
			path);
		break;
	case WSET_FAULT_CHECKSUM:
		explain_corruption(path, "fails its checksum", failure.detail);
		break;
	case WSET_FAULT_MALFORMED:
		explain_corruption(path, "is malformed", failure.detail);
	}
}

struct wset_recording *report_load(const char *path, unsigned int parts)
{
	struct wset_failure failure;
	struct wset_recording *recording = wset_recording_open_parts(
		path, parts | stretch_parts() | WSET_LOAD_FEW_OWNERS, &failure);

	if (!recording)
		explain_failure(path, failure);
	else if (!recording->whole)
		complain(
			"'%s' is truncated, as by a killed recorder or a full disk, or is still being written; using it up to its last whole block, at byte %" PRIu64,
			path, recording->whole_bytes);
	if (!recording || stretch_apply(&recording, path))
		return recording;
	wset_recording_free(recording);
	return NULL;
}

struct wset_answer report_answer_at(const struct wset_recording *recording,
				    int level)
{
	if (!recording->has_levels)
		return (struct wset_answer){ 0 };
	return wset_answer_of(&recording->report, level, stretch_is_chosen());
}

struct view report_view_at(const struct wset_recording *recording,
			   const char *path, int level)
{
	struct view view = { .recording = recording,
			     .path = path,
			     .has_level = level != WSET_ANY_LEVEL };

	wset_overview_compute(&view.overview, recording);
	view.level = view.has_level ? level : MAX(view.overview.cold_level, 0);
	view.answer = report_answer_at(recording, level);
	return view;
}

struct view report_view(const struct wset_recording *recording,
			const char *path)
{
	return report_view_at(recording, path, WSET_ANY_LEVEL);
}

struct view report_steady_view(const struct view *view)
{
	const struct wset_answer *answer = &view->answer;
	struct view steady = *view;

	steady.is_steady = true;
	if (answer->scope == WSET_SCOPE_PHASE && view->recording->has_owners)
		wset_recording_part(&steady.part, view->recording,
				    answer->from_ns, answer->to_ns);
	if (steady.part)
		steady.recording = steady.part;
	return steady;
}

void report_view_release(struct view *view)
{
	wset_recording_free(view->part);
}
