/* SPDX-License-Identifier: GPL-2.0 */
/* A section is one feature's part of a report. */
#ifndef WSET_CLI_REPORT_SECTION_H
#define WSET_CLI_REPORT_SECTION_H

#include <jansson.h>
#include <stdio.h>

#include "cli/command.h"
#include "lib/levels/answer.h"
#include "lib/recording/overview.h"

/* What is to be shown. */
struct view {
	const struct wset_recording *recording;
	const char *path;
	/* From --level, or else the overview's cold_level, or 0. */
	unsigned int level;
	bool has_level; /* --level was given */
	bool json, verbose; /* those options were given */
	struct wset_overview overview;
	struct wset_answer answer;
	/* From report_steady_view(), whose tables are at the answer's level. */
	bool is_steady;
	struct wset_recording *part; /* its own @recording, if it needed one */
	const struct view *steady; /* or NULL, if nobody has made it yet */
	/* If not NULL, where the answer may leave a table for a section. */
	GData **kept;
};

enum section_mode {
	SECTION_OFF,
	SECTION_ADDED, /* after the summary; in JSON, after the levels too */
	SECTION_ALONE, /* text() is all the output, as for --folded or --html */
};

/*
 * Any hook but mode() may be NULL. Those that return false have complained, as of
 * a malformed block or of data that was not recorded, and the command fails.
 * None may exit, leak or keep anything of a recording: they are fuzzed.
 */
struct section {
	const struct option_spec *options, *more_options;
	/* What text() and json() need loaded: enum wset_load. */
	unsigned int parts;
	/* As SECTION_ADDED, text() says what is cold, so it gets the steady view. */
	bool is_steady;
	/* What the command line asks for. */
	enum section_mode (*mode)(void);
	/* As a command's: whether its options go together. */
	bool (*check)(const struct request *request);
	/* Whether the recording holds anything for it. NULL: always. */
	bool (*has_data)(const struct wset_recording *recording);
	bool (*text)(FILE *out, const struct view *view);
	/* Adds its keys to the top level of @document, whatever mode() says. */
	bool (*json)(json_t *document, const struct view *view);
	/* Sentences for the top of every report, each for g_free(); unescaped. */
	void (*summary)(GPtrArray *lines, const struct view *view);
	/* For a report that leaves it out although it has_data(): how to see it. */
	const char *mention;
};

extern const struct section maps_section, files_section, huge_section,
	stacks_section, fields_section, sizes_section, idle_section,
	curve_section, advise_section, stats_section, html_section;

/* Ends with NULL. */
extern const struct section *const sections[];

bool any_section(enum section_mode mode);

/* Complains and returns NULL, or warns if the file was cut short. It obeys stretch.h. */
struct wset_recording *report_load(const char *path, unsigned int parts);

/* A view of @recording at the level that a report picks by itself. */
struct view report_view(const struct wset_recording *recording,
			const char *path);

/* The same at @level, which may be WSET_ANY_LEVEL. */
struct view report_view_at(const struct wset_recording *recording,
			   const char *path, int level);
/* Only the answer of that view, which takes no pass over the censuses. */
struct wset_answer report_answer_at(const struct wset_recording *recording,
				    int level);
/* Of the windows that its answer is of. Release it before @view's recording. */
struct view report_steady_view(const struct view *view);
void report_view_release(struct view *view);
/* The level of the overview's cold memory, for an answer that has none; or -1. */
int report_census_level(const struct view *view);

/* The answer's "Needs", "Holds" and "Cold". For g_ptr_array_unref(). */
GPtrArray *report_sizes(const struct view *view);
/* The answer, as in render/answer.h, but for "Next". For g_ptr_array_unref(). */
GPtrArray *report_answer(const struct view *view);
/* What else bears on the figures, as plain sentences. Likewise. */
GPtrArray *report_remarks(const struct view *view);
/* Both, in that order, and then the sections' mentions. Likewise. */
GPtrArray *report_summary(const struct view *view);

/*
 * What "report --json" prints with no section: "version", "targets", "recording",
 * "answer", "phases", "summary", "cold", "caches" and "rss". A section's json() adds to it.
 */
json_t *report_document(const struct view *view, bool samples);

#endif /* WSET_CLI_REPORT_SECTION_H */
