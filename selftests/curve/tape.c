// SPDX-License-Identifier: GPL-2.0
#include "tape.h"

#include <sys/mman.h>

#include "watched.h"

#define FIRST_PID 100
#define BASE (1024 * GIB)
#define STEP 2
#define FILE_ID 99
#define WORDS (TAPE_PAGES / 64)

struct tape_state {
	struct {
		uint64_t touched[WSET_LEVEL_TOTAL][WORDS];
		uint64_t resident[WORDS], files[WORDS];
		bool lives;
	} processes[TAPE_PROCESSES];
	uint64_t read[WSET_LEVEL_TOTAL][WORDS],
		written[WSET_LEVEL_TOTAL][WORDS];
	struct wset_sample open[WSET_LEVEL_TOTAL];
};

static uint64_t now_ns(const struct tape *tape)
{
	return SECOND + tape->ticks * tape->period_ns;
}

static struct wset_thinning thinning_of(const struct tape *tape)
{
	return (struct wset_thinning){ tape->thinning, tape->seed };
}

static void set_pages(uint64_t *bitmap, uint64_t first, uint64_t count,
		      bool value)
{
	for (uint64_t page = first; page < first + count; page++) {
		bitmap[page / 64] &= ~(1ULL << page % 64);
		bitmap[page / 64] |= (uint64_t)value << page % 64;
	}
}

static void write_process(struct tape *tape, unsigned int number,
			  enum wset_origin origin)
{
	const struct wset_process process = { now_ns(tape) + 1,
					      FIRST_PID + (pid_t)number,
					      .origin = origin, .comm = "db" };
	const struct wset_mapping arena = { process.time_ns,
					    process.pid,
					    BASE,
					    BASE + TAPE_PAGES * PAGE,
					    .prot = PROT_READ | PROT_WRITE,
					    .path = "" };

	tape->state->processes[number].lives = origin != WSET_ORIGIN_EXIT;
	wset_write_process(tape->writer, &process);
	if (origin != WSET_ORIGIN_EXIT)
		wset_write_mapping(tape->writer, &arena);
}

void tape_begin(struct tape *tape)
{
	const struct wset_info info = {
		SECOND,	  .attached = true, .command = "/db",
		.run = 1, .runs = 1,	    .thinning = thinning_of(tape)
	};

	tape->period_ns = tape->period_ns ?: 100 * MSEC;
	tape->fd = memfd_create("tape", 0);
	tape->writer = wset_writer_new(tape->fd);
	tape->state = g_new0(struct tape_state, 1);
	wset_write_info(tape->writer, &info);
	wset_write_file(tape->writer,
			&(struct wset_file){ FILE_ID, .device = 1, .inode = 7,
					     .path = "/data" });
	for (unsigned int i = 0; i <= tape->has_second; i++)
		write_process(tape, i, WSET_ORIGIN_FOUND);
	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		tape->state->open[k].start_ns = SECOND;
}

void tape_map(struct tape *tape, const char *path, uint64_t inode,
	      uint64_t offset, uint64_t first, uint64_t count)
{
	const struct wset_mapping mapping = {
		.time_ns = now_ns(tape) + 2,
		.pid = FIRST_PID + (pid_t)tape->process,
		.start = BASE + first * PAGE,
		.end = BASE + (first + count) * PAGE,
		.offset = offset * PAGE,
		.prot = PROT_READ,
		.shared = true,
		.device = inode ? 1 : 0,
		.inode = inode,
		.path = path,
	};

	wset_write_mapping(tape->writer, &mapping);
	set_pages(tape->state->processes[tape->process].files, first, count,
		  !g_str_has_prefix(path, "/dev/"));
}

void tape_reside(struct tape *tape, uint64_t first, uint64_t count)
{
	set_pages(tape->state->processes[tape->process].resident, first, count,
		  true);
}

void tape_touch(struct tape *tape, uint64_t first, uint64_t count)
{
	set_pages(tape->state->processes[tape->process].touched[0], first,
		  count, true);
	tape_reside(tape, first, count);
}

void tape_read(struct tape *tape, uint64_t first, uint64_t count)
{
	set_pages(tape->state->read[0], first, count, true);
}

void tape_write(struct tape *tape, uint64_t first, uint64_t count)
{
	set_pages(tape->state->written[0], first, count, true);
}

void tape_free(struct tape *tape, uint64_t first, uint64_t count)
{
	set_pages(tape->state->processes[tape->process].resident, first, count,
		  false);
}

void tape_exit(struct tape *tape)
{
	write_process(tape, tape->process, WSET_ORIGIN_EXIT);
}

/*
 * Writes @bitmap as ranges like @range, and adds them to @sample if there is one.
 * Every third range of a sampled window has more than its sample, as real ones do.
 */
static void write_ranges(struct tape *tape, struct wset_range range,
			 const uint64_t *bitmap, struct wset_sample *sample,
			 bool kept)
{
	const uint64_t *files =
		tape->state->processes[range.pid - FIRST_PID].files;

	for (uint64_t word = 0; word < WORDS; word += WSET_RANGE_WORDS) {
		uint64_t watched[WSET_RANGE_WORDS];
		unsigned int shift = sample ? sample->shift : 0;

		memcpy(watched, bitmap + word, sizeof(watched));
		if (!wset_bitmap_count(watched))
			continue;
		if (tape->has_second && wset_bitmap_count(files + word))
			shift = 0;
		range.address = BASE + word * 64 * PAGE;
		keep_watched(watched, tape->seed, range.address / HUGE_PAGE,
			     shift);
		memcpy(range.bitmap,
		       (word + range.index) % 3 ? watched : bitmap + word,
		       sizeof(watched));
		if (kept && wset_bitmap_count(range.bitmap))
			wset_write_range(tape->writer, &range);
		if (!sample)
			continue;
		sample->pages.value += wset_bitmap_count(watched) << shift;
		for (unsigned int i = 0; i < WSET_RANGE_WORDS; i++)
			watched[i] &= files[word + i];
		sample->file_pages += wset_bitmap_count(watched) << shift;
	}
}

static void fold(uint64_t (*levels)[WORDS], unsigned int level)
{
	for (size_t w = 0; level + 1 < WSET_LEVEL_TOTAL && w < WORDS; w++)
		levels[level + 1][w] |= levels[level][w];
	memset(levels[level], 0, sizeof(levels[level]));
}

static struct wset_figure close_file(struct tape *tape, struct wset_range range,
				     uint64_t (*levels)[WORDS], bool kept)
{
	uint64_t pages = 0;

	for (uint64_t word = 0; word < WORDS; word += WSET_RANGE_WORDS) {
		memcpy(range.bitmap, levels[range.level] + word,
		       sizeof(range.bitmap));
		range.address = word * 64 * PAGE;
		pages += wset_bitmap_count(range.bitmap);
		if (kept && wset_bitmap_count(range.bitmap))
			wset_write_range(tape->writer, &range);
	}
	fold(levels, range.level);
	return (struct wset_figure){ WSET_KIND_EXACT, pages, pages, pages };
}

static void close_cache(struct tape *tape, unsigned int level, bool kept)
{
	struct wset_sample *sample = &tape->state->open[level];
	struct wset_range range = { .flags = WSET_RANGE_READ,
				    .level = level,
				    .index = sample->index,
				    .file = FILE_ID };

	sample->has_cache = true;
	sample->cache = close_file(tape, range, tape->state->read, kept);
	range.flags = WSET_RANGE_WRITTEN;
	sample->written = close_file(tape, range, tape->state->written, kept);
}

static void count_live(struct tape *tape, unsigned int level)
{
	const uint64_t *touched = tape->state->processes[0].touched[level];
	const uint64_t *resident = tape->state->processes[0].resident;
	struct wset_sample *sample = &tape->state->open[level];
	uint64_t live = 0, cold = 0;

	for (size_t w = 0; w < WORDS; w++) {
		if (!resident[w])
			continue;
		live += __builtin_popcountll(resident[w] & touched[w]);
		cold += __builtin_popcountll(resident[w] & ~touched[w]);
	}
	sample->has_live = true;
	sample->live =
		(struct wset_figure){ WSET_KIND_EXACT, live, live, live };
	sample->cold =
		(struct wset_figure){ WSET_KIND_EXACT, cold, cold, cold };
}

static void close_level(struct tape *tape, unsigned int level)
{
	struct wset_sample *sample = &tape->state->open[level];
	struct wset_thinning thinning = thinning_of(tape);
	struct wset_range range = { .level = level,
				    .index = sample->index,
				    .time_ns = now_ns(tape) };
	bool kept = (level || !tape->loses_ranges) &&
		    wset_thinning_lot(&thinning, STEP, level, sample->index) !=
			    WSET_LOT_OMITTED;

	sample->end_ns = now_ns(tape);
	sample->shift = tape->shift - MIN(tape->shift, STEP * level);
	sample->flags = tape->flags;
	if (tape->has_live && tape->ticks % (1U << STEP * level))
		sample->flags |= WSET_SAMPLE_PARTIAL;
	else if (tape->has_live)
		count_live(tape, level);
	for (unsigned int i = 0; i < TAPE_PROCESSES; i++) {
		uint64_t(*touched)[WORDS] = tape->state->processes[i].touched;

		range.pid = FIRST_PID + (pid_t)i;
		write_ranges(tape, range, touched[level], sample, kept);
		fold(touched, level);
	}
	if (tape->sees_cache)
		close_cache(tape, level, kept);
	sample->pages.kind = sample->shift ? WSET_KIND_ESTIMATE :
					     WSET_KIND_EXACT;
	sample->pages.low = sample->pages.high = sample->pages.value;
	wset_write_sample(tape->writer, level, sample);
	*sample = (struct wset_sample){ sample->index + 1,
					.start_ns = now_ns(tape) };
}

void tape_tick(struct tape *tape)
{
	struct wset_range census = { .flags = WSET_RANGE_RESIDENT };

	tape->ticks++;
	for (unsigned int k = 0;
	     k < WSET_LEVEL_TOTAL && !(tape->ticks % (1U << STEP * k)); k++)
		close_level(tape, k);
	census.time_ns = now_ns(tape);
	for (unsigned int i = 0; i < TAPE_PROCESSES; i++) {
		census.pid = FIRST_PID + (pid_t)i;
		write_ranges(tape, census, tape->state->processes[i].resident,
			     NULL, tape->state->processes[i].lives);
	}
}

void tape_loop(struct tape *tape, unsigned int ticks, uint64_t first,
	       uint64_t count)
{
	while (ticks--) {
		tape_touch(tape, first, count);
		tape_tick(tape);
	}
}

const char *tape_end(struct tape *tape)
{
	const struct wset_ending ending = { .end_ns = now_ns(tape) };
	const struct wset_target target = {
		.id = 1,
		.is_group = true,
		.processes = 1 + tape->has_second,
		.cgroup = "/db",
		.period_ns = tape->tick_instructions ? WSET_PERIOD_MANUAL :
						       tape->period_ns,
		.tick_instructions = tape->tick_instructions,
		.step = STEP,
		.seed = tape->seed,
		.start_ns = SECOND,
		.end_ns = ending.end_ns,
	};

	if (tape->writer) {
		for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
			if (tape->state->open[k].start_ns < ending.end_ns)
				close_level(tape, k);
		wset_write_target(tape->writer, &target, NULL);
		if (wset_writer_close(g_steal_pointer(&tape->writer), &ending))
			fatal("cannot write the recording");
		g_free(tape->state);
	}
	return text_of("/proc/self/fd/%d", tape->fd);
}

struct invocation tape_report(struct tape *tape, const char *options)
{
	return wsetctl("report %s %s", tape_end(tape), options);
}

json_t *tape_json(struct tape *tape, const char *options)
{
	struct invocation report =
		tape_report(tape, text_of("--json %s", options));

	if (report.status)
		fatal("%s", report.err);
	return parse_json(report.out);
}
