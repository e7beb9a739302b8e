/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A comparison of two sides, each of one recording or more. It is loaded, its
 * tables are filled, it is judged at the gate, and then it is drawn.
 */
#ifndef WSET_CLI_DIFF_COMPARISON_H
#define WSET_CLI_DIFF_COMPARISON_H

#include "cli/diff/findings.h"
#include "cli/diff/gate.h"
#include "cli/render/format.h"
#include "cli/report/section.h"

/*
 * The pages, or lines, by which two runs of one program can differ just for
 * where things were mapped: what the kernel maps around one fault.
 */
#define LAYOUT_UNITS 16

enum table_id {
	TABLE_ANSWER,
	TABLE_TIMES,
	TABLE_RESIDENT,
	TABLE_PAGES,
	TABLE_CACHE,
	TABLE_SUM,
	TABLE_LINES,
	TABLE_FILES,
	TABLE_MAPS,
	TABLE_GLOBALS,
	TABLE_STACKS,
	TABLE_ALLOCATED,
	TABLE_STRUCTS,
	TABLE_FIELDS,
	TABLE_SIZES,
	TABLES,
};

enum table_unit {
	UNIT_NS,
	UNIT_BYTES,
	UNIT_COUNT
};

enum table_scope {
	OF_WHOLE_RUN, /* even if a stretch is chosen */
	OF_STRETCH,
	OF_WINDOW, /* the comparison's one @window, in the stretch */
};

struct table_form {
	const char *key, *title, *name_heading;
	enum table_unit unit;
	enum table_scope scope;
};

extern const struct table_form table_forms[TABLES];
/* Of the rows of TABLE_ANSWER. */
extern const char *const answer_names[WSET_QUANTITY_COLD + 1];

struct run {
	enum wset_side side;
	size_t number; /* within its side */
	size_t windows; /* behind its rows of mappings and stacks */
	char *path;
	struct wset_recording *recording;
	struct wset_answer answer; /* at the level that all runs share */
};

struct comparison {
	GArray *runs; /* of struct run: A's, then B's */
	size_t counts[WSET_SIDES];
	struct wset_pairing *tables[TABLES]; /* NULL where there is nothing */
	char *window; /* of the mappings and stacks, in words; or NULL */
	struct wset_phases phases;
	bool unlike_lines; /* the sides got their hints in different ways */
	struct gate gate;
	struct findings findings;
	/* Sentences, unescaped: what it all means, and what was not compared. */
	GPtrArray *summary, *notes;
	size_t lead; /* the summary's first so many say what changed most */
	size_t cautions; /* the first so many notes change how a figure is read */
};

#define for_each_run(run, comparison)                                          \
	for (struct run *run = (struct run *)(comparison)->runs->data;         \
	     run <                                                             \
	     (struct run *)(comparison)->runs->data + (comparison)->runs->len; \
	     run++)

void comparison_init(struct comparison *comparison);
void comparison_release(struct comparison *comparison);

const struct run *comparison_first(const struct comparison *comparison,
				   enum wset_side side);
struct wset_pairing *comparison_pairing(const struct comparison *comparison,
					double resolution);
/* Judges and ranks a table of whose rows each run has one sample, or none for 0. */
void comparison_finish(const struct comparison *comparison,
		       struct wset_pairing *table);
/* Adds a sentence to the summary or the notes, unless it is there already. */
void say_once(GPtrArray *sentences, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Whether every run @has it. If only some do, a note says to record with @flag. */
bool comparison_all_have(struct comparison *comparison,
			 bool (*has)(const struct wset_recording *),
			 const char *what, const char *flag);

/* The steps, in order. Those that return false have complained. */
bool sides_load(struct comparison *comparison, char **operands, size_t count);
void compare_runs(struct comparison *comparison);
void compare_levels(struct comparison *comparison);
/* A part of that, once the levels are paired. */
void find_phases(struct comparison *comparison);
/* For these two, @level is one of A's, or WSET_ANY_LEVEL. */
bool compare_answers(struct comparison *comparison, int level);
bool compare_owners(struct comparison *comparison, int level);
/* A part of that, with the level that it has chosen. */
void compare_files(struct comparison *comparison, int level);
bool compare_counts(struct comparison *comparison);
/* Last: after the findings, and the gate. */
void comparison_summarise(struct comparison *comparison);

struct wset_row;
struct wset_file_row;
struct wset_source source_of_row(const struct wset_row *row);
const char *file_row_path(const struct wset_file_row *row);

/* As a pair has it. Ticks are negative, so that they never equal a time. */
double level_window(const struct wset_report *report, unsigned int level);
/* What the table of levels @id has of @sample, and in what unit. */
struct wset_figure level_figure(const struct wset_sample *sample,
				enum table_id id);
double level_unit_bytes(enum table_id id);
bool level_is_in_all(const struct comparison *comparison,
		     const struct wset_pair *pair);
/* Of a level that is in all runs. A total has no phases. */
struct wset_growth level_growth(const struct comparison *comparison,
				enum table_id id, const struct wset_pair *pair,
				struct wset_phase phase);
/* The level of @run with the same window as @level of A's first run, or -1. */
int run_level(const struct comparison *comparison, const struct run *run,
	      int level);
/* That window's length. */
struct label comparison_window(const struct comparison *comparison, int level);
/* How many runs @engine measured. */
size_t comparison_count_by(const struct comparison *comparison,
			   enum wset_engine engine);
bool comparison_is_by_proc(const struct comparison *comparison);
/* The length of its stretch, or else of all of it. */
uint64_t run_compared_ns(const struct run *run);
bool comparison_is_of_whole_programs(const struct comparison *comparison);
/* How many times as fast B ran, if every run was of a whole program; or NAN. */
double comparison_speedup(const struct comparison *comparison);

#endif /* WSET_CLI_DIFF_COMPARISON_H */
