// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/recording.h"

#include <errno.h>
#include <string.h>

#include "lib/recording/blocks.h"
#include "lib/recording/brief.h"
#include "lib/recording/deduction.h"
#include "lib/recording/own_code.h"
#include "lib/recording/records.h"
#include "lib/recording/windows.h"
#include "lib/util.h"

#define NEW_ARRAY(type) g_array_new(false, true, sizeof(type))
/* Those of some hundred processes. */
#define FEW_MAPPINGS_BYTES (256 << 10)
#define CHUNK_BYTES (64U << 10)

/* What the public part points into. */
struct wset_storage {
	struct wset_blocks blocks;
	GArray *touched[WSET_RUN_KINDS], *resident; /* struct wset_run */
	GStringChunk *ranges; /* their bytes */
	GStringChunk *paths; /* of the files */
	GPtrArray *censuses_by_space, *own_code;
};

struct loader {
	struct wset_recording *recording;
	unsigned int parts;
	GArray *processes, *rss, *members, *leavers, *last_rss, *gaps, *files;
	GPtrArray *mappings; /* each apart, so that its copy can take its room */
	GArray *samples[WSET_LEVELS];
	GHashTable *gap_numbers;
	GStringChunk *names; /* of @processes and @mappings */
	size_t brief_count;
	enum wset_run_kind run_kind; /* of the block in hand */
	bool levels_stored, skipped_preload;
};

static void *grow(GArray *array)
{
	g_array_set_size(array, array->len + 1);
	return array->data +
	       (size_t)(array->len - 1) * g_array_get_element_size(array);
}

static void *take_array(GArray *array, size_t *count)
{
	*count = array->len;
	return g_array_free(array, false);
}

static void load_info(struct loader *loader, struct wset_cursor *in)
{
	wset_get_info(in, &loader->recording->info);
}

/* The first process has the name of a recording without levels. */
static void load_process(struct loader *loader, struct wset_cursor *in)
{
	struct wset_process process;

	wset_get_process(in, &process);
	if (!(loader->parts & WSET_LOAD_OWNERS) &&
	    process.pid != loader->recording->info.pid)
		return;
	process.comm = g_string_chunk_insert_const(loader->names, process.comm);
	g_array_append_val(loader->processes, process);
}

static void load_mapping(struct loader *loader, struct wset_cursor *in)
{
	struct wset_mapping mapping;

	wset_get_mapping(in, &mapping);
	if (!(loader->parts & WSET_LOAD_OWNERS)) {
		loader->skipped_preload |= !in->bad &&
					   wset_is_preload(mapping.path);
		return;
	}
	mapping.path = g_string_chunk_insert_const(loader->names, mapping.path);
	g_ptr_array_add(loader->mappings, g_memdup2(&mapping, sizeof(mapping)));
}

static void load_file(struct loader *loader, struct wset_cursor *in)
{
	struct wset_file file;

	wset_get_file(in, &file);
	if (!(loader->parts & WSET_LOAD_FILES))
		return;
	file.path = g_string_chunk_insert(loader->recording->storage->paths,
					  file.path);
	g_array_append_val(loader->files, file);
}

static bool is_wanted(const struct loader *loader, const struct wset_run *run)
{
	if (run->kind == WSET_RUN_FILE)
		return loader->parts & WSET_LOAD_FILES;
	return !wset_brief_owns(loader->recording, loader->brief_count, run);
}

static void load_run(struct loader *loader, struct wset_cursor *in)
{
	struct wset_storage *storage = loader->recording->storage;
	struct wset_run run;
	uint64_t written = wset_get_run(in, loader->run_kind, &run);
	ptrdiff_t size;

	if (!run.resident)
		wset_windows_count(loader->recording, &run, written);
	if (!is_wanted(loader, &run))
		return;
	size = run.end - run.start;
	run.start = (uint8_t *)g_string_chunk_insert_len(
		storage->ranges, (const char *)run.start, size);
	run.end = run.start + size;
	g_array_append_val(run.resident ? storage->resident :
					  storage->touched[run.kind],
			   run);
}

static void append_sample(GArray *samples, struct wset_cursor *in)
{
	struct wset_sample *sample = grow(samples);

	wset_get_sample(in, sample);
	if (samples->len > 1 && (sample->index <= sample[-1].index ||
				 sample->end_ns < sample[-1].end_ns))
		wset_cursor_fail(in);
}

static void load_sample(struct loader *loader, struct wset_cursor *in)
{
	uint64_t level = wset_get_bounded(in, WSET_LEVEL_TOTAL);

	append_sample(loader->samples[level], in);
}

static void load_rss(struct loader *loader, struct wset_cursor *in)
{
	struct wset_rss *rss = grow(loader->rss);

	wset_get_rss(in, rss);
	if (loader->rss->len > 1 && rss->time_ns < rss[-1].time_ns)
		wset_cursor_fail(in);
}

static void load_member(struct loader *loader, struct wset_cursor *in)
{
	struct wset_report *member = grow(loader->members);
	const struct wset_target *target = &member->target;

	wset_get_target(in, &member->target);
	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		struct wset_series *series = &member->series[k];
		GArray *samples = NEW_ARRAY(struct wset_sample);

		wset_get_level(in, &series->level);
		for (size_t left = wset_get_count(in); left && !in->bad; left--)
			append_sample(samples, in);
		series->samples = take_array(samples, &series->count);
	}
	if (target->state == WSET_STATE_EXITED)
		*(struct wset_leaver *)grow(loader->leavers) =
			(struct wset_leaver){ target->start_ns, target->end_ns,
					      target->pid };
	if (target->rss_bytes)
		*(struct wset_last_rss *)grow(loader->last_rss) =
			(struct wset_last_rss){ target->rss_bytes,
						target->pid };
	if (!(loader->parts & WSET_LOAD_MEMBERS)) {
		wset_report_free(member);
		g_array_set_size(loader->members, 0);
	}
}

static void load_target(struct loader *loader, struct wset_cursor *in)
{
	struct wset_report *report = &loader->recording->report;

	wset_get_target(in, &report->target);
	loader->recording->has_levels = true;
	loader->levels_stored = wset_get_bounded(in, WSET_LEVELS);
	for (unsigned int k = 0; loader->levels_stored && k < WSET_LEVELS; k++)
		wset_get_level(in, &report->series[k].level);
}

static void load_gap(struct loader *loader, struct wset_cursor *in)
{
	struct wset_gap gap, *sum;
	size_t number;
	char *key;

	wset_get_gap(in, &gap);
	key = g_strconcat(gap.what, "\n", gap.why, NULL);
	number =
		GPOINTER_TO_SIZE(g_hash_table_lookup(loader->gap_numbers, key));
	if (!number) {
		g_array_append_val(loader->gaps, gap);
		g_hash_table_insert(loader->gap_numbers, key,
				    GSIZE_TO_POINTER(loader->gaps->len));
		return;
	}
	sum = &g_array_index(loader->gaps, struct wset_gap, number - 1);
	sum->lost = MIN(sum->lost + gap.lost, WSET_MAX_COUNT);
	g_free(key);
}

static void load_ending(struct loader *loader, struct wset_cursor *in)
{
	wset_get_ending(in, &loader->recording->ending);
	loader->recording->whole = true;
}

typedef void load_fn(struct loader *loader, struct wset_cursor *in);

/* Features read their own blocks. */
static load_fn *const record_loaders[WSET_BLOCK_TYPES] = {
	[WSET_BLOCK_INFO] = load_info,
	[WSET_BLOCK_PROCESSES] = load_process,
	[WSET_BLOCK_MAPPINGS] = load_mapping,
	[WSET_BLOCK_RANGES] = load_run,
	[WSET_BLOCK_SAMPLES] = load_sample,
	[WSET_BLOCK_RSS] = load_rss,
	[WSET_BLOCK_MEMBERS] = load_member,
	[WSET_BLOCK_TARGET] = load_target,
	[WSET_BLOCK_GAPS] = load_gap,
	[WSET_BLOCK_END] = load_ending,
	[WSET_BLOCK_FILES] = load_file,
	[WSET_BLOCK_FILE_RANGES] = load_run,
	[WSET_BLOCK_SPLITS] = load_run,
};

static bool stays_unpacked(const struct loader *loader,
			   enum wset_block_type type)
{
	if (loader->parts & WSET_LOAD_BLOCKS)
		return true;
	if (type == WSET_BLOCK_GLOBALS)
		return loader->parts & WSET_LOAD_OWNERS;
	/* The strings of these two point into their blocks. */
	return type == WSET_BLOCK_INFO || type == WSET_BLOCK_GAPS ||
	       !record_loaders[type];
}

static bool load_records(struct loader *loader, load_fn *load_record,
			 struct wset_cursor in)
{
	do
		load_record(loader, &in);
	while (wset_cursor_more(&in));
	return !in.bad;
}

static bool load_blocks(struct loader *loader, enum wset_block_type type,
			struct wset_failure *failure)
{
	struct wset_blocks *blocks = &loader->recording->storage->blocks;
	bool single = type == WSET_BLOCK_INFO || type == WSET_BLOCK_END;
	load_fn *load_record = record_loaders[type];

	for (size_t i = 0; i < blocks->cursors[type]->len; i++) {
		const struct wset_cursor *block;

		/* On a second pass, it may be unpacked still. */
		wset_blocks_drop(blocks, type, i);
		block = wset_blocks_unpack(blocks, type, i);
		if (!block)
			return false;
		if ((single && i) ||
		    (load_record &&
		     !load_records(loader, load_record, *block))) {
			failure->fault = WSET_FAULT_MALFORMED;
			failure->detail = g_array_index(blocks->offsets[type],
							uint64_t, i);
			return false;
		}
		if (!stays_unpacked(loader, type))
			wset_blocks_drop(blocks, type, i);
	}
	return true;
}

/* Only the mappings tell that there is code to deduct, which needs them all. */
static bool reload_owners(struct loader *loader, struct wset_failure *failure)
{
	if (!loader->skipped_preload ||
	    !loader->recording->block_stats[WSET_BLOCK_TARGET].blocks)
		return true;
	loader->parts |= WSET_LOAD_OWNERS;
	g_array_set_size(loader->processes, 0);
	return load_blocks(loader, WSET_BLOCK_PROCESSES, failure) &&
	       load_blocks(loader, WSET_BLOCK_MAPPINGS, failure);
}

static int order_processes(const void *a, const void *b)
{
	return WSET_ORDER(((const struct wset_process *)a)->time_ns,
			  ((const struct wset_process *)b)->time_ns);
}

static int order_mappings(const void *a, const void *b)
{
	return WSET_ORDER((*(const struct wset_mapping *const *)a)->time_ns,
			  (*(const struct wset_mapping *const *)b)->time_ns);
}

static int order_members(const void *a, const void *b)
{
	return WSET_ORDER(((const struct wset_report *)a)->target.member,
			  ((const struct wset_report *)b)->target.member);
}

static int order_leavers(const void *a, const void *b)
{
	return WSET_ORDER(((const struct wset_leaver *)a)->end_ns,
			  ((const struct wset_leaver *)b)->end_ns);
}

static void build_spaces(const struct loader *loader)
{
	struct wset_spaces *spaces = wset_spaces_new();

	g_array_sort(loader->processes, order_processes);
	g_ptr_array_sort(loader->mappings, order_mappings);
	for (size_t i = 0; i < loader->processes->len; i++)
		wset_spaces_begin(spaces,
				  &g_array_index(loader->processes,
						 struct wset_process, i));
	for (size_t i = 0; i < loader->mappings->len; i++) {
		wset_spaces_map(spaces, loader->mappings->pdata[i]);
		g_clear_pointer(&loader->mappings->pdata[i], g_free);
	}
	loader->recording->spaces = spaces;
}

static bool settle_report(struct wset_report *report)
{
	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		report->series[k].level.number = k;
		if (wset_series_settle(&report->series[k]))
			return false;
	}
	return true;
}

/* A file that was cut short ends with the last thing that it knows of. */
static void settle_ending(struct wset_recording *recording)
{
	uint64_t *end_ns = &recording->ending.end_ns;

	if (!recording->whole) {
		*end_ns = recording->report.target.end_ns;
		if (recording->rss_count)
			*end_ns = MAX(*end_ns,
				      recording->rss[recording->rss_count - 1]
					      .time_ns);
	}
	*end_ns = MAX(*end_ns, recording->info.start_ns);
	recording->from_ns = recording->info.start_ns;
	recording->to_ns = *end_ns;
	recording->whole &= recording->whole_bytes == recording->file_bytes;
}

static void describe_without_levels(struct wset_recording *recording)
{
	struct wset_target *target = &recording->report.target;
	const struct wset_space *space = wset_spaces_find(
		recording->spaces, recording->info.pid, UINT64_MAX);

	target->pid = recording->info.pid;
	target->state = WSET_STATE_EXITED;
	target->step = WSET_STEP_DEFAULT;
	target->start_ns = recording->info.start_ns;
	target->end_ns = recording->ending.end_ns;
	g_strlcpy(target->comm, space ? space->process.comm : "",
		  sizeof(target->comm));
	for (size_t i = 0; i < recording->rss_count; i++) {
		target->rss_bytes = recording->rss[i].bytes;
		target->peak_rss_bytes =
			MAX(target->peak_rss_bytes, target->rss_bytes);
	}
}

/* Ranges come last, when it is known which of them are needed. */
static bool settle(struct loader *loader, struct wset_failure *failure)
{
	struct wset_recording *recording = loader->recording;
	struct wset_storage *storage = recording->storage;
	bool settled;

	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		if (recording->has_levels && !loader->levels_stored)
			wset_series_derive_level(&recording->report.series[k]);
	settled = settle_report(&recording->report);
	for (size_t i = 0; settled && i < recording->member_count; i++)
		settled = settle_report(&recording->members[i]);
	if (!settled) {
		*failure = (struct wset_failure){ WSET_FAULT_SYSTEM, ENOMEM };
		return false;
	}
	build_spaces(loader);
	wset_windows_create(recording);
	if (!(loader->parts & WSET_LOAD_OWNERS))
		loader->brief_count = wset_brief_split(recording);
	for (; loader->run_kind < WSET_RUN_KINDS; loader->run_kind++)
		if (!load_blocks(loader, wset_run_blocks[loader->run_kind],
				 failure))
			return false;
	wset_windows_build(recording, storage->touched);
	storage->censuses_by_space =
		wset_censuses_build(recording, storage->resident);
	storage->own_code = wset_deduct_own_code(recording);
	if (storage->own_code && !settle_report(&recording->report)) {
		*failure = (struct wset_failure){ WSET_FAULT_SYSTEM, ENOMEM };
		return false;
	}
	settle_ending(recording);
	if (!recording->has_levels)
		describe_without_levels(recording);
	return true;
}

static void hand_over(struct loader *loader)
{
	struct wset_recording *recording = loader->recording;

	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		struct wset_series *series = &recording->report.series[k];

		series->samples =
			take_array(loader->samples[k], &series->count);
	}
	g_array_sort(loader->members, order_members);
	recording->members =
		take_array(loader->members, &recording->member_count);
	g_array_sort(loader->leavers, order_leavers);
	recording->leavers =
		take_array(loader->leavers, &recording->leaver_count);
	recording->last_rss =
		take_array(loader->last_rss, &recording->last_rss_count);
	recording->rss = take_array(loader->rss, &recording->rss_count);
	recording->files = take_array(loader->files, &recording->file_count);
	recording->gaps = take_array(loader->gaps, &recording->gap_count);
}

static bool load(struct wset_recording *recording, unsigned int parts,
		 struct wset_failure *failure)
{
	struct loader loader = {
		.recording = recording,
		.parts = parts,
		.processes = NEW_ARRAY(struct wset_process),
		.mappings = g_ptr_array_new_with_free_func(g_free),
		.rss = NEW_ARRAY(struct wset_rss),
		.members = NEW_ARRAY(struct wset_report),
		.leavers = NEW_ARRAY(struct wset_leaver),
		.last_rss = NEW_ARRAY(struct wset_last_rss),
		.names = g_string_chunk_new(CHUNK_BYTES),
		.files = NEW_ARRAY(struct wset_file),
		.gaps = NEW_ARRAY(struct wset_gap),
		.gap_numbers = g_hash_table_new_full(g_str_hash, g_str_equal,
						     g_free, NULL),
	};
	const struct wset_block_stats *stats = recording->block_stats;
	bool loaded = stats[WSET_BLOCK_INFO].blocks;

	if (stats[WSET_BLOCK_TARGET].blocks &&
	    (stats[WSET_BLOCK_HEAP].blocks || stats[WSET_BLOCK_FAULTS].blocks ||
	     (parts & WSET_LOAD_FEW_OWNERS &&
	      stats[WSET_BLOCK_MAPPINGS].bytes <= FEW_MAPPINGS_BYTES)))
		loader.parts |= WSET_LOAD_OWNERS;
	recording->has_owners = loader.parts & WSET_LOAD_OWNERS;
	if (!loaded)
		*failure = (struct wset_failure){ WSET_FAULT_TRUNCATED, 0 };
	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		loader.samples[k] = NEW_ARRAY(struct wset_sample);
	for (unsigned int type = WSET_BLOCK_INFO;
	     loaded && type < WSET_BLOCK_TYPES; type++) {
		if (record_loaders[type] != load_run)
			loaded = load_blocks(&loader, type, failure);
		if (loaded && type == WSET_BLOCK_MAPPINGS)
			loaded = reload_owners(&loader, failure);
	}
	hand_over(&loader);
	loaded = loaded && settle(&loader, failure);
	g_array_unref(loader.processes);
	g_ptr_array_unref(loader.mappings);
	g_hash_table_unref(loader.gap_numbers);
	g_string_chunk_free(loader.names);
	return loaded;
}

/* Closes @in, which is NULL if it could not be opened. */
static struct wset_recording *read_stream(FILE *in, unsigned int parts,
					  struct wset_failure *failure)
{
	struct wset_recording *recording;
	struct wset_storage *storage;

	if (!in) {
		*failure = (struct wset_failure){ WSET_FAULT_SYSTEM, errno };
		return NULL;
	}
	recording = g_new0(struct wset_recording, 1);
	storage = g_new0(struct wset_storage, 1);
	recording->storage = storage;
	for (int kind = 0; kind < WSET_RUN_KINDS; kind++)
		storage->touched[kind] = NEW_ARRAY(struct wset_run);
	storage->resident = NEW_ARRAY(struct wset_run);
	storage->ranges = g_string_chunk_new(CHUNK_BYTES);
	storage->paths = g_string_chunk_new(CHUNK_BYTES);
	if (!wset_blocks_index(&storage->blocks, in, recording, failure) ||
	    !load(recording, parts, failure)) {
		wset_recording_free(recording);
		recording = NULL;
	}
	fclose(in);
	return recording;
}

struct wset_recording *wset_recording_open_parts(const char *path,
						 unsigned int parts,
						 struct wset_failure *failure)
{
	return read_stream(wset_blocks_open(path), parts, failure);
}

struct wset_recording *wset_recording_open(const char *path,
					   struct wset_failure *failure)
{
	return wset_recording_open_parts(path, WSET_LOAD_EACH, failure);
}

struct wset_recording *wset_recording_parse(const void *data, size_t size,
					    struct wset_failure *failure)
{
	return read_stream(fmemopen((void *)data, size, "r"), WSET_LOAD_EACH,
			   failure);
}

/* All that a part would share with it. */
static void free_whole(struct wset_recording *recording)
{
	struct wset_storage *storage = recording->storage;

	wset_report_free(&recording->report);
	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		g_free(recording->windows[k]);
	for (size_t i = 0; i < recording->member_count; i++)
		wset_report_free(&recording->members[i]);
	g_free(recording->members);
	g_free(recording->leavers);
	g_free(recording->last_rss);
	g_free(recording->censuses);
	g_free(recording->gaps);
	g_free(recording->files);
	wset_spaces_free(recording->spaces);
	wset_blocks_free(&storage->blocks);
	for (int kind = 0; kind < WSET_RUN_KINDS; kind++)
		g_array_unref(storage->touched[kind]);
	g_array_unref(storage->resident);
	g_string_chunk_free(storage->ranges);
	g_string_chunk_free(storage->paths);
	if (storage->censuses_by_space)
		g_ptr_array_unref(storage->censuses_by_space);
	if (storage->own_code)
		g_ptr_array_unref(storage->own_code);
	g_free(storage);
}

void wset_recording_free(struct wset_recording *recording)
{
	while (recording) {
		struct wset_recording *next = recording->owned_uncut;

		if (recording->narrowed)
			g_free(recording->report.series[WSET_LEVEL_TOTAL]
				       .samples);
		else
			free_whole(recording);
		g_free(recording->rss);
		g_free(recording);
		recording = next;
	}
}

const struct wset_cursor *
wset_recording_blocks(const struct wset_recording *recording,
		      enum wset_block_type type, size_t *count)
{
	const GArray *cursors = recording->storage->blocks.cursors[type];

	*count = cursors->len;
	return (const struct wset_cursor *)cursors->data;
}

const struct wset_census *
wset_recording_census(const struct wset_recording *recording, pid_t pid,
		      uint32_t execs, uint64_t time_ns)
{
	return wset_censuses_find(recording->storage->censuses_by_space, pid,
				  execs, time_ns);
}

uint64_t wset_recording_run_ns(const struct wset_recording *recording)
{
	return recording->ending.end_ns - recording->info.start_ns;
}

bool wset_is_recording(const char *path)
{
	FILE *in = g_file_test(path, G_FILE_TEST_IS_REGULAR) ?
			   fopen(path, "re") :
			   NULL;
	struct wset_file_header header;
	bool is;

	if (!in)
		return false;
	is = fread(header.magic, sizeof(header.magic), 1, in) &&
	     !memcmp(header.magic, WSET_FORMAT_MAGIC, sizeof(header.magic));
	fclose(in);
	return is;
}

char *wset_run_path(const char *path, unsigned int run)
{
	return run > 1 ? g_strdup_printf("%s.%u", path, run) : g_strdup(path);
}
