/* SPDX-License-Identifier: GPL-2.0 */
/* Whose memory one level's windows touched. See docs/reference/stacks.md. */
#ifndef WSET_LIB_ATTRIBUTION_TABLE_H
#define WSET_LIB_ATTRIBUTION_TABLE_H

#include "lib/heap/heap.h"
#include "lib/symbols/symbols.h"

enum wset_row_kind {
	WSET_ROW_MAPPING, /* all the mappings of one name */
	WSET_ROW_GLOBAL,
	WSET_ROW_STACK,
	/* What no stack owns of the mappings of one name. */
	WSET_ROW_UNOWNED,
	WSET_ROW_BEFORE_ATTACH,
	WSET_ROW_UNFAULTED, /* came after the attach, but by no fault of its own */
	WSET_ROW_LOST, /* pages that a sample counts and its ranges lack */
	WSET_ROW_REPLACED, /* in the total: frames whose address another took */
};

/* What a row touched in the table's window number @window. */
struct wset_point {
	uint32_t window;
	uint64_t bytes;
};

/* Bytes. All but the last three are means per window, or the median. */
struct wset_usage {
	uint64_t touched, median;
	uint64_t huge; /* of @touched, by a huge page's one bit */
	/* Of @touched, a small variable's for which only its page's bit speaks. */
	uint64_t unproven;
	uint64_t lines; /* hinted lines, and all of a page that has no hints */
	uint64_t resident, resident_cold;
	/* Of what was allocated. A row with no allocations holds what is resident. */
	uint64_t held, cold;
	uint64_t allocated, allocations; /* over the whole recording */
	uint64_t peak; /* the most held at once; only in a table with no windows */
};

struct wset_row {
	enum wset_row_kind kind;
	/* A mapping's name or an object's path, and a variable's name; or "". */
	const char *object, *symbol;
	uint64_t size; /* a variable's */
	const struct wset_frame **frames; /* innermost first */
	size_t depth;
	bool cut;
	struct wset_usage usage;
	GArray *points; /* of struct wset_point, where not 0; may be NULL */
};

struct wset_table {
	unsigned int level;
	GPtrArray *windows; /* the samples that the means are over */
	size_t sampled; /* windows left out, since they did not see every page */
	size_t thinned; /* left out, since they were not drawn */
	size_t left_irregular; /* left out as partial or stretched */
	bool irregular; /* no window is regular, so the others are used */
	uint32_t kind, flags; /* of the touched bytes, as of a sample's pages */
	bool has_hints, has_resident;
	bool resident_stale; /* in some window, the census was from earlier */
	bool resident_summed; /* over processes, so shared pages count twice */
	uint64_t touched; /* the level's mean; but for globals, the rows' sum */
	GPtrArray *rows; /* most touched first */
	GStringChunk *names;
};

struct wset_globals;

/* What a recording knows of owners. It must not outlive the recording. */
struct wset_owners {
	const struct wset_recording *recording;
	struct wset_globals *globals;
	struct wset_symbols *symbols;
	struct wset_heap heap;
};

/*
 * Returns 0 or -EBADMSG. Release @owners in either case, after its tables. Only
 * a table of stacks needs @stacks.
 */
int wset_owners_load(struct wset_owners *owners,
		     const struct wset_recording *recording, bool stacks);
void wset_owners_release(struct wset_owners *owners);

/* A level with no exact window has only what was allocated. */
struct wset_table *wset_table_of_stacks(const struct wset_owners *owners,
					unsigned int level);
struct wset_table *wset_table_of_mappings(const struct wset_owners *owners,
					  unsigned int level);
struct wset_table *wset_table_of_globals(const struct wset_owners *owners,
					 unsigned int level);
void wset_table_free(struct wset_table *table);

/* An @offset picks a figure. */
#define WSET_USAGE(figure) offsetof(struct wset_usage, figure)

uint64_t wset_row_figure(const struct wset_row *row, size_t offset);
/* Largest first. Equal rows keep their order. */
void wset_table_rank(struct wset_table *table, size_t offset);

/* What stands outside a row's outermost frame or its mapping: "[cut]", or NULL. */
const char *wset_row_heading(const struct wset_row *row);
/* For a row with no frames: the last part of its path, or else that. */
const char *wset_row_short_name(const struct wset_row *row);

/*
 * Free of addresses and lines, outermost first: "main;load;xmalloc". Stacks that
 * differ only in those have one name. For g_free().
 */
char *wset_row_name(const struct wset_row *row);

/* The depth of a stack's first frame outside the wrappers of an allocator. */
size_t wset_row_site(const struct wset_row *row);

/* Whether it has a regular window whose pages are all known. */
bool wset_level_has_owners(const struct wset_recording *recording,
			   unsigned int level);
/* The longest level with enough exact windows for a mean that says something. */
unsigned int wset_default_level(const struct wset_recording *recording);

#endif /* WSET_LIB_ATTRIBUTION_TABLE_H */
