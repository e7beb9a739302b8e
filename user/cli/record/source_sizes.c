// SPDX-License-Identifier: GPL-2.0
/* record --sizes, and the values that programs give to wset_value(). */
#include <inttypes.h>
#include <string.h>

#include "cli/errors.h"
#include "cli/launch/preloading.h"
#include "cli/options/parse.h"
#include "cli/record/ledgers.h"
#include "cli/record/source_symbols.h"
#include "lib/counts/sizes.h"

static struct size_ranges ranges = { .first = 0, .last = 8, .large = 8192 };
static bool counts_calls;

static struct offered_ledger offered;
static GHashTable *places; /* by a site's hash */

static enum parse_result parse_signed(const char *text, int64_t *value)
{
	const char *sign = text + strspn(text, " \t");
	bool negative = sign[0] == '-' && g_ascii_isdigit(sign[1]);
	uint64_t magnitude = 0;
	enum parse_result result = parse_integer(
		sign + negative, 0, (uint64_t)INT64_MAX + negative, &magnitude);

	*value = (int64_t)(negative ? -magnitude : magnitude);
	return result;
}

static bool take_precise(struct request *request G_GNUC_UNUSED,
			 const char *text)
{
	char **ends = g_strsplit(text, ":", 3);
	enum parse_result result = PARSE_MALFORMED;

	if (g_strv_length(ends) == 2)
		result = parse_signed(ends[0], &ranges.first) ?:
				 parse_signed(ends[1], &ranges.last);
	g_strfreev(ends);
	if (result == PARSE_MALFORMED)
		complain(
			"--precise '%.64s' is not a range; give its first and last value, such as 0:8",
			text);
	else if (result != PARSE_OK)
		complain(
			"--precise '%.64s' would overflow; values are signed 64-bit numbers",
			text);
	return result == PARSE_OK;
}

static bool take_large(struct request *request G_GNUC_UNUSED, const char *text)
{
	ranges.large = SIZE_NO_LARGE;
	if (parse_is_word(text, "none") ||
	    (parse_signed(text, &ranges.large) == PARSE_OK &&
	     ranges.large != SIZE_NO_LARGE))
		return true;
	complain(
		"--large '%.64s' is not a size; give a signed 64-bit number above the precise range, or none",
		text);
	return false;
}

static const struct option_spec options[] = {
	{ "sizes", NULL, "profile the sizes given to memcpy, malloc and kin",
	  .flag = &counts_calls },
	{ "precise", "A:B", "count each size from A to B apart (default 0:8)",
	  .flag = &counts_calls, .take = take_precise },
	{ "large", "N", "sizes from N up share a count (default 8192, or none)",
	  .flag = &counts_calls, .take = take_large },
	{},
};

static bool ranges_are_valid(void)
{
	enum wset_ranges_fault fault = wset_size_ranges_check(&ranges);

	if (fault == WSET_RANGES_REVERSED)
		complain("--precise %" PRId64 ":%" PRId64
			 " is reversed; give the smaller value first",
			 ranges.first, ranges.last);
	else if (fault == WSET_RANGES_OVERFLOW)
		complain(
			"--precise %" PRId64 ":%" PRId64
			" would overflow; its width, and its last value plus 1, must be signed 64-bit numbers",
			ranges.first, ranges.last);
	else if (fault == WSET_RANGES_LOW_LARGE)
		complain(
			"--large %" PRId64 " is not above %" PRId64
			", the key of values outside the precise range; give a larger --large, or --large none",
			ranges.large, ranges.last + 1);
	return fault == WSET_RANGES_OK;
}

static bool can_count_calls(char **program, int err)
{
	if (!program)
		complain(
			"--sizes cannot attach to a running process; use record --sizes -o FILE -- CMD");
	else if (err)
		complain(
			"--sizes cannot make its counters: %s; check ulimit -a",
			strerror(-err));
	return program && !err && preload_into(program[0], "--sizes");
}

static bool prepare(struct recorder *recorder)
{
	struct ledger_header header = { .size = SIZES_LEDGER_SIZE,
					.counts_calls = counts_calls,
					.ranges = ranges };
	char **program = recorder->request->program;
	int err;

	if (!ranges_are_valid())
		return false;
	places = g_hash_table_new(NULL, NULL);
	err = program ?
		      ledger_offer(&offered, recorder, CHANNEL_SIZES, header) :
		      0;
	return !counts_calls || can_count_calls(program, err);
}

static uint32_t place_of(uint64_t hash, pid_t pid, const char *path,
			 uint64_t address)
{
	struct wset_symbolizer *symbolizer = recorder_symbolizer();
	uint32_t place;
	void *known;

	if (g_hash_table_lookup_extended(places, GSIZE_TO_POINTER(hash), NULL,
					 &known))
		return GPOINTER_TO_UINT(known);
	place = wset_symbolizer_place(
		symbolizer,
		*path ? wset_symbolizer_object(symbolizer, pid, path) : NULL,
		address);
	g_hash_table_insert(places, GSIZE_TO_POINTER(hash),
			    GUINT_TO_POINTER(place));
	return place;
}

static void save(struct recorder *recorder)
{
	GByteArray *block = g_byte_array_new();

	if (wset_ledger_in_use(&offered.ledger))
		wset_sizes_collect(block, &offered.ledger, &ranges, place_of);
	else
		wset_put_size_ranges(block, &ranges);
	wset_writer_block(recorder->writer, WSET_BLOCK_SIZES, block->data,
			  block->len);
	g_byte_array_unref(block);
}

static void poll_sizes(struct recorder *recorder)
{
	if (ledger_is_due(&offered, recorder->now_ns))
		save(recorder);
}

static void finish(struct recorder *recorder)
{
	bool in_use = wset_ledger_in_use(&offered.ledger);

	if (in_use || counts_calls)
		save(recorder);
	if (in_use)
		recorder_lost(
			recorder, "sizes", offered.ledger.map->header.lost,
			"there was no room to count some sizes; narrow --precise, or give wset_value() fewer names");
}

static void release(void)
{
	ledger_withdraw(&offered);
	if (places)
		g_hash_table_unref(places);
	places = NULL;
}

const struct source sizes_source = {
	.options = options,
	.prepare = prepare,
	.poll = poll_sizes,
	.finish = finish,
	.release = release,
};
