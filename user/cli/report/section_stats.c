// SPDX-License-Identifier: GPL-2.0
/* report --stats: where the file's bytes go. */
#include <inttypes.h>

#include "cli/errors.h"
#include "cli/render/format.h"
#include "cli/render/json.h"
#include "cli/report/section.h"
#include "lib/heap/heap.h"

#define ROW "%-10s %7s %10s %10s %6s\n"

static bool wanted;

static const struct option_spec options[] = {
	{ "stats", NULL, "the sizes of the file's blocks and its stack store",
	  .flag = &wanted },
	{},
};

static enum section_mode mode(void)
{
	return wanted ? SECTION_ADDED : SECTION_OFF;
}

static const char *name_of(unsigned int type)
{
	return type ? wset_block_name(type) : "skipped";
}

/* All zeros if the recording has no stacks. */
static bool measure_store(const struct view *view,
			  struct wset_stack_sizes *sizes)
{
	struct wset_heap heap;
	int err = wset_heap_load(&heap, view->recording);

	*sizes = (struct wset_stack_sizes){ 0 };
	if (err)
		complain(
			"'%s' is corrupt: its stacks are malformed; copy or record it again",
			view->path);
	else if (heap.origin != WSET_HEAP_NONE)
		*sizes = wset_stack_store_sizes(heap.stacks);
	wset_heap_release(&heap);
	return !err;
}

static double ratio(uint64_t bytes, uint64_t stored_bytes)
{
	return (double)bytes / (double)MAX(stored_bytes, 1);
}

static void print_row(FILE *out, const char *name,
		      const struct wset_block_stats *stats)
{
	fprintf(out, ROW, name, format_label("%" PRIu64, stats->blocks).text,
		format_bytes(stats->bytes).text,
		format_bytes(stats->stored_bytes).text,
		format_label("%.1f", ratio(stats->bytes, stats->stored_bytes))
			.text);
}

static void print_store(FILE *out, const struct wset_stack_sizes *sizes)
{
	fprintf(out, "\nStack store: %s of %s, in %s (%" PRIu64 " left raw)\n",
		format_count(sizes->stacks, "stack").text,
		format_count(sizes->frames, "frame").text,
		format_count(sizes->blocks, "block").text, sizes->raw_blocks);
	fprintf(out, "  %s raw, %s packed before zstd: %.1f times smaller\n",
		format_bytes(sizes->raw_bytes).text,
		format_bytes(sizes->stored_bytes).text,
		ratio(sizes->raw_bytes, sizes->stored_bytes));
}

static bool text(FILE *out, const struct view *view)
{
	const struct wset_recording *recording = view->recording;
	struct wset_block_stats all = { .stored_bytes = recording->file_bytes };
	struct wset_stack_sizes sizes;

	if (!measure_store(view, &sizes))
		return false;
	fprintf(out, ROW, "BLOCKS", "COUNT", "UNPACKED", "IN FILE", "RATIO");
	for (unsigned int type = 0; type < WSET_BLOCK_TYPES; type++) {
		const struct wset_block_stats *one =
			&recording->block_stats[type];

		if (one->blocks)
			print_row(out, name_of(type), one);
		all.blocks += one->blocks;
		all.bytes += one->bytes;
	}
	print_row(out, "whole file", &all);
	if (sizes.stacks)
		print_store(out, &sizes);
	return true;
}

static json_t *block_array(const struct wset_recording *recording)
{
	json_t *array = json_array();

	for (unsigned int type = 0; type < WSET_BLOCK_TYPES; type++) {
		const struct wset_block_stats *one =
			&recording->block_stats[type];
		json_t *object;

		if (!one->blocks)
			continue;
		object = json_object();
		json_put(object, "type", json_string(name_of(type)));
		json_put_integer(object, "count", one->blocks);
		json_put_integer(object, "raw_bytes", one->bytes);
		json_put_integer(object, "stored_bytes", one->stored_bytes);
		json_push(array, object);
	}
	return array;
}

static json_t *store_object(const struct wset_stack_sizes *sizes)
{
	json_t *object = json_object();

	json_put_integer(object, "stacks", sizes->stacks);
	json_put_integer(object, "frames", sizes->frames);
	json_put_integer(object, "blocks", sizes->blocks);
	json_put_integer(object, "raw_blocks", sizes->raw_blocks);
	json_put_integer(object, "raw_bytes", sizes->raw_bytes);
	json_put_integer(object, "stored_bytes", sizes->stored_bytes);
	json_put(object, "ratio",
		 json_number(ratio(sizes->raw_bytes, sizes->stored_bytes)));
	return object;
}

static bool json(json_t *document, const struct view *view)
{
	struct wset_stack_sizes sizes;
	json_t *stats;

	if (!measure_store(view, &sizes))
		return false;
	stats = json_object();
	json_put_integer(stats, "file_bytes", view->recording->file_bytes);
	json_put(stats, "blocks", block_array(view->recording));
	json_put(stats, "stack_store",
		 sizes.stacks ? store_object(&sizes) : json_null());
	json_put(document, "stats", stats);
	return true;
}

const struct section stats_section = {
	.options = options,
	.mode = mode,
	.text = text,
	.json = json,
};
