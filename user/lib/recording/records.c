// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/records.h"

#include <string.h>

#define MAX_LINES (WSET_MAX_PAGES * (WSET_PAGE_SIZE / WSET_LINE_SIZE))

/* A table is in the file's order, and only ever grows at its end. */
struct number {
	size_t offset, size;
	uint64_t max;
	bool added; /* since the first release, whose files lack it: then 0 */
};

#define FIELD(type, name, max, added)                                          \
	{                                                                      \
		offsetof(struct type, name), sizeof(((struct type *)0)->name), \
			max, added                                             \
	}
#define NUMBER(type, name, max) FIELD(type, name, max, false)
#define ADDED(type, name, max) FIELD(type, name, max, true)

static const struct number info_numbers[] = {
	NUMBER(wset_info, start_ns, WSET_MAX_TIME_NS),
	NUMBER(wset_info, unix_time, WSET_MAX_COUNT),
	NUMBER(wset_info, pid, INT32_MAX),
	NUMBER(wset_info, attached, true),
	NUMBER(wset_info, run, UINT32_MAX),
	NUMBER(wset_info, runs, UINT32_MAX),
	NUMBER(wset_info, series, UINT64_MAX),
	NUMBER(wset_info, cache_count, WSET_MAX_CACHES),
	ADDED(wset_info, thinning.shift, WSET_THINNING_SHIFT_MAX),
	ADDED(wset_info, thinning.seed, UINT64_MAX),
	{},
};

static const struct number cache_numbers[] = {
	NUMBER(wset_cache, level, UINT8_MAX),
	NUMBER(wset_cache, bytes, WSET_MAX_ADDRESS),
	{},
};

static const struct number ending_numbers[] = {
	NUMBER(wset_ending, end_ns, WSET_MAX_TIME_NS),
	NUMBER(wset_ending, exited, true),
	NUMBER(wset_ending, status, UINT8_MAX),
	NUMBER(wset_ending, user_ns, WSET_MAX_TIME_NS),
	NUMBER(wset_ending, system_ns, WSET_MAX_TIME_NS),
	{},
};

/*
 * A counter's place in a target follows from its attribute's number, so a new
 * one needs no line here. Any other new attribute needs one, or leaves a hole.
 */
#define PLACE(attribute) ((attribute)-WSET_A_SCANS + NUMBERS_BEFORE_SCANS)
#define NUMBERS_BEFORE_SCANS 20
#define COUNTER(NAME, name, attribute, ...)                           \
	[PLACE(attribute)] = FIELD(wset_target, name, WSET_MAX_COUNT, \
				   (attribute) > WSET_A_RANGES_LOST),

static const struct number target_numbers[] = {
	NUMBER(wset_target, id, WSET_MAX_COUNT),
	NUMBER(wset_target, pid, INT32_MAX),
	NUMBER(wset_target, state, WSET_STATE_EXITED),
	NUMBER(wset_target, producer, UINT32_MAX),
	NUMBER(wset_target, period_ns, WSET_PERIOD_MAX_NS),
	NUMBER(wset_target, step, WSET_STEP_MAX),
	NUMBER(wset_target, options, UINT32_MAX),
	NUMBER(wset_target, budget_ppm, WSET_BUDGET_MAX_PPM),
	NUMBER(wset_target, shift, WSET_SHIFT_MAX),
	NUMBER(wset_target, seed, UINT64_MAX),
	NUMBER(wset_target, start_ns, WSET_MAX_TIME_NS),
	NUMBER(wset_target, end_ns, WSET_MAX_TIME_NS),
	NUMBER(wset_target, ticks, WSET_MAX_COUNT),
	NUMBER(wset_target, missed_ticks, WSET_MAX_COUNT),
	NUMBER(wset_target, execs, WSET_MAX_COUNT),
	NUMBER(wset_target, rss_bytes, WSET_MAX_ADDRESS),
	NUMBER(wset_target, peak_rss_bytes, WSET_MAX_ADDRESS),
	NUMBER(wset_target, zero_pages, WSET_MAX_PAGES),
	NUMBER(wset_target, node_bytes, WSET_MAX_ADDRESS),
	NUMBER(wset_target, series_bytes, WSET_MAX_ADDRESS),
	[PLACE(WSET_A_LOCK_MAX_NS) + 1] =
		NUMBER(wset_target, ranges_lost, WSET_MAX_COUNT),
	NUMBER(wset_target, member, WSET_MAX_COUNT),
	NUMBER(wset_target, is_group, true),
	NUMBER(wset_target, processes, WSET_MAX_COUNT),
	NUMBER(wset_target, running, WSET_MAX_COUNT),
	[PLACE(WSET_A_UNSEEN)] = ADDED(wset_target, unseen, UINT32_MAX),
	[PLACE(WSET_A_EXCLUDED_BYTES)] =
		ADDED(wset_target, excluded_bytes, WSET_MAX_ADDRESS),
	/* No target has these two attributes, so their places are free. */
	[PLACE(WSET_A_FINAL)] = ADDED(wset_target, engine, WSET_ENGINES - 1),
	[PLACE(WSET_A_SPLIT)] =
		ADDED(wset_target, tick_instructions, WSET_MAX_COUNT),
	[PLACE(WSET_A_MAX) + 1] = {}, WSET_COUNTERS(COUNTER)
};

static const struct number level_numbers[] = {
	NUMBER(wset_level, taken, WSET_MAX_COUNT),
	NUMBER(wset_level, has_last, true),
	ADDED(wset_level, peak_live, WSET_MAX_PAGES),
	ADDED(wset_level, peak_cache, WSET_MAX_PAGES),
	ADDED(wset_level, peak_sum, 2 * WSET_MAX_PAGES),
	{},
};

static const struct number sample_numbers[] = {
	NUMBER(wset_sample, index, WSET_MAX_COUNT),
	NUMBER(wset_sample, start_ns, WSET_MAX_TIME_NS),
	NUMBER(wset_sample, end_ns, WSET_MAX_TIME_NS),
	NUMBER(wset_sample, flags, UINT32_MAX),
	NUMBER(wset_sample, shift, WSET_SHIFT_MAX),
	NUMBER(wset_sample, pages.kind, WSET_KIND_BOUND),
	NUMBER(wset_sample, pages.value, WSET_MAX_PAGES),
	NUMBER(wset_sample, pages.low, WSET_MAX_PAGES),
	NUMBER(wset_sample, pages.high, WSET_UNBOUNDED),
	NUMBER(wset_sample, lines.kind, WSET_KIND_BOUND),
	NUMBER(wset_sample, lines.value, MAX_LINES),
	NUMBER(wset_sample, lines.low, MAX_LINES),
	NUMBER(wset_sample, lines.high, WSET_UNBOUNDED),
	NUMBER(wset_sample, huge_pages, WSET_MAX_PAGES),
	NUMBER(wset_sample, hinted_pages, WSET_MAX_PAGES),
	NUMBER(wset_sample, hinted_lines, MAX_LINES),
	NUMBER(wset_sample, file_pages, WSET_MAX_PAGES),
	NUMBER(wset_sample, shared_pages, WSET_MAX_PAGES),
	ADDED(wset_sample, recounted_pages, WSET_MAX_PAGES),
	ADDED(wset_sample, has_live, true),
	ADDED(wset_sample, live.kind, WSET_KIND_BOUND),
	ADDED(wset_sample, live.value, WSET_MAX_PAGES),
	ADDED(wset_sample, live.low, WSET_MAX_PAGES),
	ADDED(wset_sample, live.high, WSET_UNBOUNDED),
	ADDED(wset_sample, cold.kind, WSET_KIND_BOUND),
	ADDED(wset_sample, cold.value, WSET_MAX_PAGES),
	ADDED(wset_sample, cold.low, WSET_MAX_PAGES),
	ADDED(wset_sample, cold.high, WSET_UNBOUNDED),
	ADDED(wset_sample, has_cache, true),
	ADDED(wset_sample, cache.kind, WSET_KIND_BOUND),
	ADDED(wset_sample, cache.value, WSET_MAX_PAGES),
	ADDED(wset_sample, cache.low, WSET_MAX_PAGES),
	ADDED(wset_sample, cache.high, WSET_UNBOUNDED),
	ADDED(wset_sample, written.kind, WSET_KIND_BOUND),
	ADDED(wset_sample, written.value, WSET_MAX_PAGES),
	ADDED(wset_sample, written.low, WSET_MAX_PAGES),
	ADDED(wset_sample, written.high, WSET_UNBOUNDED),
	ADDED(wset_sample, has_used, true),
	ADDED(wset_sample, used.kind, WSET_KIND_BOUND),
	ADDED(wset_sample, used.value, WSET_MAX_PAGES),
	ADDED(wset_sample, used.low, WSET_MAX_PAGES),
	ADDED(wset_sample, used.high, WSET_UNBOUNDED),
	{},
};

static const struct number process_numbers[] = {
	NUMBER(wset_process, time_ns, WSET_MAX_TIME_NS),
	NUMBER(wset_process, pid, INT32_MAX),
	NUMBER(wset_process, parent, INT32_MAX),
	NUMBER(wset_process, origin, WSET_ORIGIN_EXIT),
	{},
};

static const struct number mapping_numbers[] = {
	NUMBER(wset_mapping, time_ns, WSET_MAX_TIME_NS),
	NUMBER(wset_mapping, pid, INT32_MAX),
	NUMBER(wset_mapping, start, WSET_MAX_ADDRESS),
	NUMBER(wset_mapping, end, WSET_MAX_ADDRESS),
	NUMBER(wset_mapping, offset, UINT64_MAX),
	NUMBER(wset_mapping, prot, UINT32_MAX),
	NUMBER(wset_mapping, shared, true),
	NUMBER(wset_mapping, device, UINT64_MAX),
	NUMBER(wset_mapping, inode, UINT64_MAX),
	NUMBER(wset_mapping, build_id_size, WSET_BUILD_ID_MAX),
	{},
};

static const struct number file_numbers[] = {
	NUMBER(wset_file, id, UINT64_MAX),
	NUMBER(wset_file, time_ns, WSET_MAX_TIME_NS),
	NUMBER(wset_file, device, UINT64_MAX),
	NUMBER(wset_file, inode, UINT64_MAX),
	NUMBER(wset_file, generation, UINT32_MAX),
	NUMBER(wset_file, size, INT64_MAX),
	NUMBER(wset_file, fate, WSET_FATE_GONE),
	NUMBER(wset_file, unmounted, true),
	{},
};

static const struct number rss_numbers[] = {
	NUMBER(wset_rss, time_ns, WSET_MAX_TIME_NS),
	NUMBER(wset_rss, bytes, WSET_MAX_ADDRESS),
	{},
};

static const struct number gap_numbers[] = {
	NUMBER(wset_gap, lost, WSET_MAX_COUNT),
	{},
};

static void put_numbers(GByteArray *out, const struct number *table,
			const void *record)
{
	size_t count = 0;

	while (table[count].size)
		count++;
	wset_put_number(out, count);
	for (; table->size; table++) {
		uint64_t value = 0;

		memcpy(&value, (const char *)record + table->offset,
		       table->size);
		wset_put_number(out, value);
	}
}

/* Numbers that a later writer has added are skipped. */
static void get_numbers(struct wset_cursor *in, const struct number *table,
			void *record, size_t size)
{
	size_t count = wset_get_count(in);

	memset(record, 0, size);
	for (; table->size && count; table++, count--) {
		uint64_t value = wset_get_bounded(in, table->max);

		memcpy((char *)record + table->offset, &value, table->size);
	}
	if (table->size && !table->added)
		wset_cursor_fail(in);
	while (count--)
		wset_get_number(in);
}

void wset_put_info(GByteArray *out, const struct wset_info *info)
{
	put_numbers(out, info_numbers, info);
	wset_put_string(out, info->command);
	wset_put_string(out, info->kernel);
	wset_put_string(out, info->cpu);
	for (unsigned int i = 0; i < info->cache_count; i++)
		put_numbers(out, cache_numbers, &info->caches[i]);
}

void wset_get_info(struct wset_cursor *in, struct wset_info *info)
{
	get_numbers(in, info_numbers, info, sizeof(*info));
	info->command = wset_get_string(in);
	info->kernel = wset_get_string(in);
	info->cpu = wset_get_string(in);
	for (unsigned int i = 0; i < info->cache_count; i++)
		get_numbers(in, cache_numbers, &info->caches[i],
			    sizeof(info->caches[i]));
}

void wset_put_ending(GByteArray *out, const struct wset_ending *ending)
{
	put_numbers(out, ending_numbers, ending);
}

void wset_get_ending(struct wset_cursor *in, struct wset_ending *ending)
{
	get_numbers(in, ending_numbers, ending, sizeof(*ending));
}

void wset_put_target(GByteArray *out, const struct wset_target *target)
{
	put_numbers(out, target_numbers, target);
	wset_put_string(out, target->comm);
	wset_put_string(out, target->cgroup);
}

void wset_get_target(struct wset_cursor *in, struct wset_target *target)
{
	get_numbers(in, target_numbers, target, sizeof(*target));
	g_strlcpy(target->comm, wset_get_string(in), sizeof(target->comm));
	g_strlcpy(target->cgroup, wset_get_string(in), sizeof(target->cgroup));
}

void wset_put_sample(GByteArray *out, const struct wset_sample *sample)
{
	put_numbers(out, sample_numbers, sample);
}

void wset_get_sample(struct wset_cursor *in, struct wset_sample *sample)
{
	get_numbers(in, sample_numbers, sample, sizeof(*sample));
	if (sample->end_ns < sample->start_ns)
		wset_cursor_fail(in);
}

void wset_put_level(GByteArray *out, const struct wset_level *level)
{
	put_numbers(out, level_numbers, level);
	if (!level->has_last)
		return;
	wset_put_sample(out, &level->last);
	wset_put_sample(out, &level->peak_pages);
	wset_put_sample(out, &level->peak_lines);
}

void wset_get_level(struct wset_cursor *in, struct wset_level *level)
{
	get_numbers(in, level_numbers, level, sizeof(*level));
	if (!level->has_last)
		return;
	wset_get_sample(in, &level->last);
	wset_get_sample(in, &level->peak_pages);
	wset_get_sample(in, &level->peak_lines);
}

void wset_put_process(GByteArray *out, const struct wset_process *process)
{
	put_numbers(out, process_numbers, process);
	wset_put_string(out, process->comm);
}

void wset_get_process(struct wset_cursor *in, struct wset_process *process)
{
	get_numbers(in, process_numbers, process, sizeof(*process));
	process->comm = wset_get_string(in);
}

void wset_put_mapping(GByteArray *out, const struct wset_mapping *mapping)
{
	put_numbers(out, mapping_numbers, mapping);
	wset_put_string(out, mapping->path);
	g_byte_array_append(out, mapping->build_id, mapping->build_id_size);
}

void wset_get_mapping(struct wset_cursor *in, struct wset_mapping *mapping)
{
	const void *build_id;

	get_numbers(in, mapping_numbers, mapping, sizeof(*mapping));
	mapping->path = wset_get_string(in);
	build_id = wset_get_bytes(in, mapping->build_id_size);
	if (build_id)
		memcpy(mapping->build_id, build_id, mapping->build_id_size);
	if (mapping->end <= mapping->start ||
	    (mapping->start | mapping->end) % WSET_PAGE_SIZE)
		wset_cursor_fail(in);
}

void wset_put_file(GByteArray *out, const struct wset_file *file)
{
	put_numbers(out, file_numbers, file);
	wset_put_string(out, file->path);
}

void wset_get_file(struct wset_cursor *in, struct wset_file *file)
{
	get_numbers(in, file_numbers, file, sizeof(*file));
	file->path = wset_get_string(in);
}

void wset_put_rss(GByteArray *out, const struct wset_rss *rss)
{
	put_numbers(out, rss_numbers, rss);
}

void wset_get_rss(struct wset_cursor *in, struct wset_rss *rss)
{
	get_numbers(in, rss_numbers, rss, sizeof(*rss));
}

void wset_put_gap(GByteArray *out, const struct wset_gap *gap)
{
	put_numbers(out, gap_numbers, gap);
	wset_put_string(out, gap->what);
	wset_put_string(out, gap->why);
}

void wset_get_gap(struct wset_cursor *in, struct wset_gap *gap)
{
	get_numbers(in, gap_numbers, gap, sizeof(*gap));
	gap->what = wset_get_string(in);
	gap->why = wset_get_string(in);
}
