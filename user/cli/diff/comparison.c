// SPDX-License-Identifier: GPL-2.0
#include "cli/diff/comparison.h"

#include <stdarg.h>

const struct table_form table_forms[TABLES] = {
	[TABLE_ANSWER] = { "answer", "Medians of a window", "of", UNIT_BYTES,
			   OF_STRETCH },
	[TABLE_TIMES] = { "times", "Time", "of", UNIT_NS, OF_WHOLE_RUN },
	[TABLE_RESIDENT] = { "resident", "Resident memory", "of", UNIT_BYTES,
			     OF_WHOLE_RUN },
	[TABLE_PAGES] = { "levels", "Working set in pages", "window",
			  UNIT_BYTES, OF_STRETCH },
	[TABLE_CACHE] = { "cache", "Page cache that is read and not mapped",
			  "window", UNIT_BYTES, OF_STRETCH },
	[TABLE_SUM] = { "pages_and_cache", "Pages and page cache together",
			"window", UNIT_BYTES, OF_STRETCH },
	[TABLE_LINES] = { "lines", "Working set in cache lines", "window",
			  UNIT_BYTES, OF_STRETCH },
	[TABLE_FILES] = { "files", "Page cache by file", "file", UNIT_BYTES,
			  OF_WINDOW },
	[TABLE_MAPS] = { "maps", "Touched by mapping", "mapping", UNIT_BYTES,
			 OF_WINDOW },
	[TABLE_GLOBALS] = { "globals", "Touched by global variable", "variable",
			    UNIT_BYTES, OF_WINDOW },
	[TABLE_STACKS] = { "stacks", "Touched by stack", "stack", UNIT_BYTES,
			   OF_WINDOW },
	[TABLE_ALLOCATED] = { "allocated", "Allocated by stack", "stack",
			      UNIT_BYTES, OF_WHOLE_RUN },
	[TABLE_STRUCTS] = { "structs", "Accesses by struct", "struct",
			    UNIT_COUNT, OF_WHOLE_RUN },
	[TABLE_FIELDS] = { "fields", "Accesses by field", "field", UNIT_COUNT,
			   OF_WHOLE_RUN },
	[TABLE_SIZES] = { "sizes", "Calls by size range", "site and range",
			  UNIT_COUNT, OF_WHOLE_RUN },
};

static void release_run(void *data)
{
	struct run *run = data;

	wset_recording_free(run->recording);
	g_free(run->path);
}

void comparison_init(struct comparison *comparison)
{
	*comparison = (struct comparison){
		.runs = g_array_new(false, false, sizeof(struct run)),
		.summary = g_ptr_array_new_with_free_func(g_free),
		.notes = g_ptr_array_new_with_free_func(g_free),
	};
	g_array_set_clear_func(comparison->runs, release_run);
	gate_init(&comparison->gate);
}

void comparison_release(struct comparison *comparison)
{
	for (int id = 0; id < TABLES; id++)
		wset_pairing_free(comparison->tables[id]);
	g_array_unref(comparison->runs);
	gate_release(&comparison->gate);
	findings_release(&comparison->findings);
	g_ptr_array_unref(comparison->summary);
	g_ptr_array_unref(comparison->notes);
	g_free(comparison->window);
}

const struct run *comparison_first(const struct comparison *comparison,
				   enum wset_side side)
{
	return &g_array_index(comparison->runs, struct run,
			      side == WSET_A ? 0 : comparison->counts[WSET_A]);
}

struct wset_pairing *comparison_pairing(const struct comparison *comparison,
					double resolution)
{
	return wset_pairing_new(comparison->counts[WSET_A],
				comparison->counts[WSET_B], resolution);
}

void comparison_finish(const struct comparison *comparison,
		       struct wset_pairing *table)
{
	for_each_run(run, comparison)
		wset_pairing_fill(table, run->side, run->number, 1);
	wset_pairing_judge(table, 0);
	wset_pairing_rank(table);
}

size_t comparison_count_by(const struct comparison *comparison,
			   enum wset_engine engine)
{
	size_t count = 0;

	for_each_run(run, comparison)
		count += run->recording->report.target.engine == engine;
	return count;
}

bool comparison_is_by_proc(const struct comparison *comparison)
{
	return comparison_count_by(comparison, WSET_ENGINE_PROC) ==
	       comparison->runs->len;
}

void say_once(GPtrArray *sentences, const char *format, ...)
{
	va_list args;
	char *sentence;

	va_start(args, format);
	sentence = g_strdup_vprintf(format, args);
	va_end(args);
	if (g_ptr_array_find_with_equal_func(sentences, sentence, g_str_equal,
					     NULL))
		g_free(sentence);
	else
		g_ptr_array_add(sentences, sentence);
}

bool comparison_all_have(struct comparison *comparison,
			 bool (*has)(const struct wset_recording *),
			 const char *what, const char *flag)
{
	const struct run *lacking = NULL;
	bool any = false;

	for_each_run(run, comparison) {
		if (has(run->recording))
			any = true;
		else if (!lacking)
			lacking = run;
	}
	if (any && lacking)
		say_once(
			comparison->notes,
			"%s are not compared, since %s has none. Record both sides with %s.",
			what, lacking->path, flag);
	return !lacking;
}
