// SPDX-License-Identifier: GPL-2.0
/* From the operands of diff to the recordings of its two sides. */
#include <unistd.h>

#include "cli/diff/comparison.h"
#include "cli/errors.h"
#include "cli/options/parse.h"

#define PARTS (WSET_LOAD_OWNERS | WSET_LOAD_FILES)

static struct run *run_at(const struct comparison *comparison, size_t index)
{
	return &g_array_index(comparison->runs, struct run, index);
}

static void add_run(struct comparison *comparison, enum wset_side side,
		    const char *path, struct wset_recording *recording)
{
	struct run run = { .side = side,
			   .path = g_strdup(path),
			   .recording = recording };

	g_array_append_val(comparison->runs, run);
}

static bool load_file(struct comparison *comparison, enum wset_side side,
		      const char *path)
{
	struct wset_recording *recording = report_load(path, PARTS);

	if (recording)
		add_run(comparison, side, path, recording);
	return recording;
}

/* A name with commas is a list, unless there is such a file. */
static bool load_operand(struct comparison *comparison, enum wset_side side,
			 const char *operand)
{
	g_auto(GStrv) paths = g_strsplit(operand, ",", 0);

	if (g_strv_length(paths) < 2 || !access(operand, F_OK))
		return load_file(comparison, side, operand);
	for (char **path = paths; *path; path++)
		if (!load_file(comparison, side, *path))
			return false;
	return true;
}

static bool same_series(const struct wset_info *x, const struct wset_info *y)
{
	return x->series == y->series && x->runs > 1 && y->runs > 1;
}

static bool same_run(const struct wset_info *x, const struct wset_info *y)
{
	return x->series == y->series && x->run == y->run &&
	       x->start_ns == y->start_ns && x->pid == y->pid;
}

/* As from "diff old.wset* new.wset*". False unless there are just two series. */
static bool split_by_series(struct comparison *comparison)
{
	const struct wset_info *first[WSET_SIDES] = { NULL };

	for (size_t i = 0; i < comparison->runs->len; i++) {
		struct run *run = run_at(comparison, i);
		const struct wset_info *info = &run->recording->info;

		run->side = !i || same_series(info, first[WSET_A]) ? WSET_A :
								     WSET_B;
		if (!first[run->side])
			first[run->side] = info;
		else if (!same_series(info, first[run->side]))
			return false;
	}
	return first[WSET_B];
}

/* The first run stands for its series, unless another run of that is named. */
static bool stands_for_series(const struct comparison *comparison, size_t named,
			      const struct wset_info *info)
{
	for (size_t i = 0; i < named; i++) {
		const struct wset_info *other =
			&run_at(comparison, i)->recording->info;

		if (same_series(info, other) && other->run != 1)
			return false;
	}
	return info->run == 1;
}

static void add_repeats(struct comparison *comparison, struct run first)
{
	const struct wset_info *info = &first.recording->info;

	for (unsigned int number = 2; number <= info->runs; number++) {
		g_autofree char *path = wset_run_path(first.path, number);
		struct wset_recording *recording =
			access(path, F_OK) ? NULL : report_load(path, PARTS);

		if (recording && same_series(info, &recording->info)) {
			add_run(comparison, first.side, path, recording);
			continue;
		}
		if (recording)
			wset_recording_free(recording);
		say_once(
			comparison->notes,
			"%s is the first of %u runs, but %s is missing, unreadable or of another series, so only %u of them are used.",
			first.path, info->runs, path, number - 1);
		return;
	}
}

/* A run that counted twice would pass for a repeat with no spread. */
static bool is_duplicate(const struct comparison *comparison, size_t index)
{
	const struct run *run = run_at(comparison, index);

	for (size_t i = 0; i < index; i++) {
		const struct run *other = run_at(comparison, i);

		if (other->side == run->side &&
		    same_run(&other->recording->info, &run->recording->info))
			return true;
	}
	return false;
}

static int by_side(const void *left, const void *right)
{
	return (int)((const struct run *)left)->side -
	       (int)((const struct run *)right)->side;
}

static void settle(struct comparison *comparison)
{
	size_t named = comparison->runs->len;

	for (size_t i = 0; i < named; i++)
		if (stands_for_series(comparison, named,
				      &run_at(comparison, i)->recording->info))
			add_repeats(comparison, *run_at(comparison, i));
	for (size_t i = comparison->runs->len; i-- > 0;) {
		if (!is_duplicate(comparison, i))
			continue;
		say_once(comparison->notes,
			 "%s is on its side twice, and counts once.",
			 run_at(comparison, i)->path);
		g_array_remove_index(comparison->runs, i);
	}
	g_array_sort(comparison->runs, by_side);
	for (size_t i = 0; i < comparison->runs->len; i++) {
		struct run *run = run_at(comparison, i);

		run->number = comparison->counts[run->side]++;
	}
}

static bool refuse_operands(void)
{
	complain(
		"diff needs two sides: give 'A B', or with several recordings 'A1 A2 vs B1 B2' or 'A1,A2 B1,B2'");
	return false;
}

bool sides_load(struct comparison *comparison, char **operands, size_t count)
{
	size_t versus = 0;

	while (versus < count && !parse_is_word(operands[versus], "vs"))
		versus++;
	if (count < 2 || versus == 0 || versus == count - 1)
		return refuse_operands();
	for (size_t i = 0; i < count; i++) {
		bool in_b = versus < count ? i > versus : i > 0;

		if (i != versus &&
		    !load_operand(comparison, in_b ? WSET_B : WSET_A,
				  operands[i]))
			return false;
	}
	if (versus == count && count > 2 && !split_by_series(comparison))
		return refuse_operands();
	settle(comparison);
	return true;
}
