/* SPDX-License-Identifier: GPL-2.0 */
/* What --fail-over has found. gate.c judges, and gate_words.c says it. */
#ifndef WSET_CLI_DIFF_GATE_H
#define WSET_CLI_DIFF_GATE_H

#include "lib/diff/growth.h"

struct comparison;

/*
 * The pages that wset's preloaded library makes a small program touch beside its
 * own: in the loader, in libc, on the stack and in unwind tables.
 */
#define PRELOAD_BYTES (256 << 10)

/* The worst of several is their maximum. */
enum outcome {
	OUTCOME_NONE, /* of a row: it says nothing either way */
	OUTCOME_PASSED,
	OUTCOME_UNDECIDED,
	OUTCOME_FAILED,
};

/* Why a row is undecided. */
enum doubt {
	DOUBT_RUNS, /* a reason about the runs as a whole has been given */
	DOUBT_MAY_BE_LOW,
	DOUBT_INTERVAL,
	DOUBT_PRELOAD,
	DOUBT_PHASES,
	DOUBT_SPEED,
	DOUBT_NOISE,
	DOUBTS
};

/* What the gate made of a level, in the phase where it did worst. */
struct ruling {
	const struct wset_pair *pair;
	int table; /* enum table_id */
	enum outcome outcome;
	enum doubt doubt;
	struct wset_phase phase;
	struct wset_growth growth;
};

/* Two sentences, unescaped. */
struct reason {
	char *cause, *remedy;
};

struct gate {
	bool asked;
	double percent;
	enum outcome outcome;
	bool allows_for_preload;
	bool lacks_windows; /* none of them passed, in some phase that is long */
	GArray *rulings; /* of struct ruling, in the order of the tables */
	GArray *reasons; /* of struct reason: why it is undecided */
	GPtrArray *sentences; /* all of that in words, the outcome first */
};

void gate_init(struct gate *gate);
void gate_release(struct gate *gate);
/* Returns false, having complained, if there is nothing to judge. */
bool gate_judge(struct comparison *comparison, double percent);

/* NULL if the gate did not look at @pair. */
const struct ruling *gate_ruling(const struct gate *gate,
				 const struct wset_pair *pair);

/* What the runs allow the gate to conclude, whatever their figures. */
struct standing {
	bool may_pass, total_may_fail, windows_count;
	bool only_b_preloads; /* wset's library, for --stacks or --sizes */
};

/* Gives the gate a reason for each thing that it forbids. */
struct standing gate_standing(struct comparison *comparison);

void gate_add_reason(struct gate *gate, const char *remedy, const char *format,
		     ...) __attribute__((format(printf, 3, 4)));
/* Fills in the rest of the reasons, and the sentences. */
void gate_explain(struct comparison *comparison);
/* NULL for OUTCOME_NONE. */
const char *format_outcome(enum outcome outcome);

#endif /* WSET_CLI_DIFF_GATE_H */
