// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/ranges.h"

#include <string.h>

#include "lib/recording/own_code.h"
#include "lib/recording/records.h"

#define RANGE_BYTES ((uint64_t)WSET_RANGE_PAGES * WSET_PAGE_SIZE)
#define MAX_RANGES ((int64_t)(WSET_MAX_ADDRESS / RANGE_BYTES))
#define WORD_BYTES sizeof(uint64_t)

/* The first byte of a run's head, or of a range. */
enum tag {
	TAG_HEAD = 1 << 0,
	TAG_RESIDENT = 1 << 1, /* of a head; the others are of a range */
	TAG_HUGE = 1 << 2,
	TAG_REPEATS = 1 << 3,
	TAG_LINES = 1 << 4,
	TAG_FILE = 1 << 5, /* another than the previous range's */
	TAG_WRITTEN = 1 << 6,
};

/* Where a range lies. Each is stored as its distance from the one before. */
struct place {
	uint64_t address, file;
};

const enum wset_block_type wset_run_blocks[WSET_RUN_KINDS] = {
	[WSET_RUN_MAPPED] = WSET_BLOCK_RANGES,
	[WSET_RUN_FILE] = WSET_BLOCK_FILE_RANGES,
	[WSET_RUN_SPLIT] = WSET_BLOCK_SPLITS,
};

enum wset_run_kind wset_run_kind_of(const struct wset_range *range)
{
	if (range->file)
		return WSET_RUN_FILE;
	return range->flags & WSET_RANGE_SPLIT ? WSET_RUN_SPLIT :
						 WSET_RUN_MAPPED;
}

unsigned int wset_bitmap_count(const uint64_t bitmap[WSET_RANGE_WORDS])
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < WSET_RANGE_WORDS; i++)
		if (bitmap[i])
			count += __builtin_popcountll(bitmap[i]);
	return count;
}

/* Most words are empty or full, and take two bits rather than eight bytes. */
static void put_bitmap(GByteArray *out, const uint64_t *bitmap)
{
	uint64_t mixed[WSET_RANGE_WORDS];
	uint8_t masks[2] = { 0 };
	size_t count = 0;

	for (unsigned int i = 0; i < WSET_RANGE_WORDS; i++) {
		if (bitmap[i] == UINT64_MAX) {
			masks[0] |= 1 << i;
		} else if (bitmap[i]) {
			masks[1] |= 1 << i;
			mixed[count++] = bitmap[i];
		}
	}
	g_byte_array_append(out, masks, sizeof(masks));
	g_byte_array_append(out, (const uint8_t *)mixed, count * WORD_BYTES);
}

static void get_words(struct wset_cursor *in, uint64_t *words, size_t count)
{
	const void *bytes = wset_get_bytes(in, count * WORD_BYTES);

	if (bytes)
		memcpy(words, bytes, count * WORD_BYTES);
}

static void get_bitmap(struct wset_cursor *in, uint64_t *bitmap)
{
	const uint8_t *masks = wset_get_bytes(in, 2);

	for (unsigned int i = 0; masks && i < WSET_RANGE_WORDS; i++) {
		if (masks[0] & 1 << i)
			bitmap[i] = UINT64_MAX;
		else if (masks[1] & 1 << i)
			get_words(in, &bitmap[i], 1);
	}
}

static bool share_a_run(const struct wset_range *a, const struct wset_range *b)
{
	return !((a->flags ^ b->flags) & WSET_RANGE_RESIDENT) &&
	       a->level == b->level && a->index == b->index &&
	       a->pid == b->pid && a->execs == b->execs &&
	       (a->file || a->time_ns == b->time_ns);
}

static void put_head(GByteArray *out, const struct wset_range *range)
{
	bool resident = range->flags & WSET_RANGE_RESIDENT;

	wset_put_number(out, TAG_HEAD | (resident ? TAG_RESIDENT : 0));
	wset_put_number(out, range->level);
	wset_put_number(out, range->index);
	wset_put_number(out, range->pid);
	wset_put_number(out, range->execs);
	wset_put_number(out, range->file ? 0 : range->time_ns);
}

void wset_put_range(GByteArray *out, const struct wset_range *range,
		    const struct wset_range *previous)
{
	bool repeats = wset_bitmap_count(range->repeats);
	struct place from = { 0 };

	if (out->len && share_a_run(range, previous))
		from = (struct place){ previous->address, previous->file };
	else
		put_head(out, range);
	wset_put_number(out, (range->flags & WSET_RANGE_HUGE ? TAG_HUGE : 0) |
				     (repeats ? TAG_REPEATS : 0) |
				     (range->lines ? TAG_LINES : 0) |
				     (range->file != from.file ? TAG_FILE : 0) |
				     (range->flags & WSET_RANGE_WRITTEN ?
					      TAG_WRITTEN :
					      0));
	if (range->file != from.file) {
		wset_put_signed(out, (int64_t)(range->file - from.file));
		from.address = 0;
	}
	wset_put_signed(out, (int64_t)(range->address / RANGE_BYTES) -
				     (int64_t)(from.address / RANGE_BYTES));
	put_bitmap(out, range->bitmap);
	if (repeats)
		put_bitmap(out, range->repeats);
	if (range->lines)
		g_byte_array_append(out, (const uint8_t *)range->lines,
				    wset_bitmap_count(range->bitmap) *
					    WORD_BYTES);
}

static uint64_t get_address(struct wset_cursor *in, uint64_t previous)
{
	int64_t from = (int64_t)(previous / RANGE_BYTES);
	int64_t distance = wset_get_signed(in);

	if (distance >= -from && distance < MAX_RANGES - from)
		return (from + distance) * RANGE_BYTES;
	wset_cursor_fail(in);
	return 0;
}

static uint32_t flags_of(const struct wset_run *run, uint64_t tag)
{
	if (run->kind == WSET_RUN_FILE)
		return tag & TAG_WRITTEN ? WSET_RANGE_WRITTEN : WSET_RANGE_READ;
	if (run->kind == WSET_RUN_SPLIT)
		return WSET_RANGE_SPLIT;
	return (run->resident ? WSET_RANGE_RESIDENT : 0) |
	       (tag & TAG_HUGE ? WSET_RANGE_HUGE : 0);
}

static void get_range(struct wset_cursor *in, const struct wset_run *run,
		      struct place from, struct wset_unpacked *out)
{
	uint64_t tag = wset_get_number(in);
	struct wset_range *range = &out->range;

	if (tag & TAG_FILE)
		from = (struct place){ .file = from.file +
					       wset_get_signed(in) };
	if ((run->kind == WSET_RUN_FILE) != !!from.file)
		wset_cursor_fail(in);
	*range = (struct wset_range){
		.flags = flags_of(run, tag),
		.level = run->level,
		.index = run->index,
		.pid = run->pid,
		.execs = run->execs,
		.time_ns = run->time_ns,
		.address = get_address(in, from.address),
		.file = from.file,
	};
	get_bitmap(in, range->bitmap);
	if (tag & TAG_REPEATS)
		get_bitmap(in, range->repeats);
	for (unsigned int i = 0; i < WSET_RANGE_WORDS; i++)
		range->repeats[i] &= range->bitmap[i];
	if (tag & TAG_LINES) {
		get_words(in, out->lines, wset_bitmap_count(range->bitmap));
		range->lines = out->lines;
	}
}

uint64_t wset_get_run(struct wset_cursor *in, enum wset_run_kind kind,
		      struct wset_run *run)
{
	uint64_t tag = wset_get_number(in), written = 0;
	struct place from = { 0 };
	struct wset_unpacked next;

	*run = (struct wset_run){ kind, .resident = tag & TAG_RESIDENT };
	if (!(tag & TAG_HEAD) || (run->resident && kind != WSET_RUN_MAPPED))
		wset_cursor_fail(in);
	run->level = wset_get_bounded(in, WSET_LEVEL_TOTAL - 1);
	run->index = wset_get_bounded(in, WSET_MAX_COUNT);
	run->pid = (pid_t)wset_get_bounded(in, INT32_MAX);
	run->execs = wset_get_bounded(in, UINT32_MAX);
	run->time_ns = wset_get_bounded(in, WSET_MAX_TIME_NS);
	run->start = in->at;
	do {
		uint64_t *sum;

		get_range(in, run, from, &next);
		from = (struct place){ next.range.address, next.range.file };
		sum = next.range.flags & WSET_RANGE_WRITTEN ? &written :
							      &run->pages;
		*sum += wset_bitmap_count(next.range.bitmap);
		if (!run->resident)
			*sum -= wset_bitmap_count(next.range.repeats);
	} while (wset_cursor_more(in) && !(*in->at & TAG_HEAD));
	run->end = in->at;
	return written;
}

struct wset_ranges wset_ranges_of(const struct wset_run *runs, size_t count)
{
	if (!count)
		return (struct wset_ranges){ 0 };
	return (struct wset_ranges){ runs, runs + count, .at = runs->start };
}

bool wset_ranges_next(struct wset_ranges *ranges, struct wset_unpacked *next)
{
	const struct wset_run *run = ranges->run;
	struct wset_cursor in;

	if (run == ranges->end)
		return false;
	in = (struct wset_cursor){ .at = ranges->at, .end = run->end };
	get_range(&in, run, (struct place){ ranges->address, ranges->file },
		  next);
	if (run->own_code)
		wset_own_code_mask(run->own_code, next);
	ranges->at = in.at;
	ranges->address = next->range.address;
	ranges->file = next->range.file;
	if (!wset_cursor_more(&in))
		*ranges = wset_ranges_of(run + 1, ranges->end - run - 1);
	return true;
}
