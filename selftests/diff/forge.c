// SPDX-License-Identifier: GPL-2.0
#include "forge.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/check.h"
#include "lib/heap/heap.h"
#include "lib/symbols/symbols.h"

struct smith {
	struct forgery run;
	struct wset_writer *writer;
	size_t owners;
};

static uint64_t time_of(const struct smith *smith, unsigned int tick)
{
	return FORGE_START_NS + (uint64_t)tick * smith->run.period_ms * MSEC;
}

static void write_range(const struct smith *smith, struct wset_range range,
			size_t owner, unsigned int pages)
{
	uint64_t lines[WSET_RANGE_PAGES];

	if (smith->run.hinted_lines && !range.flags) {
		for (unsigned int page = 0; page < pages; page++)
			lines[page] = UINT64_MAX >>
				      (64 - smith->run.hinted_lines);
		range.lines = lines;
	}
	range.pid = FORGE_PID;
	range.address = smith->run.address + owner * HUGE_PAGE;
	for (unsigned int page = 0; page < pages; page++)
		range.bitmap[page / 64] |= 1ULL << (page % 64);
	if (pages && !smith->run.by_proc)
		wset_write_range(smith->writer, &range);
}

static struct wset_sample sample_of(const struct smith *smith, uint64_t pages)
{
	uint64_t lines = pages * smith->run.hinted_lines;
	struct wset_sample sample = {
		.pages = { WSET_KIND_EXACT, pages, pages, pages },
		.lines = { WSET_KIND_BOUND, 64 * pages, pages, 64 * pages },
	};

	if (lines) {
		sample.lines = (struct wset_figure){ WSET_KIND_EXACT, lines,
						     lines, lines };
		sample.hinted_pages = pages;
		sample.hinted_lines = lines;
	}
	return sample;
}

static void write_reads(const struct smith *smith, struct wset_range range,
			unsigned int extra, struct wset_sample *sample)
{
	uint64_t pages = 0;

	for (size_t i = 0; i < FORGE_FILES && smith->run.files[i].path; i++) {
		const struct forged_file *file = &smith->run.files[i];
		struct wset_range read = { .flags = WSET_RANGE_READ,
					   .level = range.level,
					   .index = range.index,
					   .file = i + 1 };
		unsigned int count = file->read + (file->extra ? extra : 0);

		for (unsigned int page = 0; page < count; page++)
			read.bitmap[page / 64] |= 1ULL << (page % 64);
		if (range.level == WSET_LEVEL_TOTAL)
			wset_write_file(smith->writer,
					&(struct wset_file){
						read.file, .inode = read.file,
						.size = HUGE_PAGE,
						.path = file->path });
		else
			wset_write_range(smith->writer, &read);
		pages += count;
		sample->has_cache = true;
	}
	sample->cache = sample_of(smith, pages).pages;
}

static uint64_t pages_of_life(struct forged_life life, unsigned int from,
			      unsigned int to)
{
	uint64_t filling = MIN(to, life.startup) - MIN(from, life.startup);
	uint64_t looping = to - from - filling;
	uint64_t filled = filling ? life.filled * filling / life.startup : 0;
	uint64_t hot = MIN(life.hot, looping * (life.speed ?: life.hot));

	return MAX(filled, hot);
}

static void blur(struct wset_sample *sample, const struct forgery *run)
{
	sample->flags = run->flags;
	if (run->doubt || run->flags)
		sample->pages.kind = WSET_KIND_ESTIMATE;
	sample->pages.low -= run->doubt;
	sample->pages.high += run->doubt;
	if (run->flags & WSET_SAMPLE_MAY_BE_LOW)
		sample->pages.high = WSET_UNBOUNDED;
}

static void write_window(const struct smith *smith, unsigned int level,
			 unsigned int from, unsigned int to)
{
	struct wset_range range = { .level = level,
				    .index = from / (to - from),
				    .time_ns = time_of(smith, to) };
	unsigned int extra = level == WSET_LEVEL_TOTAL ? smith->run.late : 0;
	struct wset_sample sample;
	uint64_t pages = 0, cold = 0;

	for (unsigned int tick = from; smith->run.extra && tick < to; tick++)
		extra = MAX(extra, smith->run.extra[tick]);
	for (size_t i = 0; i < smith->owners; i++) {
		unsigned int touched = smith->run.owners[i].hot +
				       (i ? 0 : extra);

		if (level != WSET_LEVEL_TOTAL)
			write_range(smith, range, i, touched);
		pages += touched;
		cold += smith->run.owners[i].held - touched;
	}
	sample = sample_of(smith,
			   pages + pages_of_life(smith->run.life, from, to));
	blur(&sample, &smith->run);
	if (smith->run.with_live) {
		sample.has_live = true;
		sample.live = sample.pages;
		sample.cold = sample_of(smith, cold).pages;
	}
	write_reads(smith, range, extra, &sample);
	sample.index = range.index;
	sample.start_ns = time_of(smith, from);
	sample.end_ns = range.time_ns;
	wset_write_sample(smith->writer, level, &sample);
}

static void write_census(const struct smith *smith, unsigned int tick)
{
	struct wset_range census = { .flags = WSET_RANGE_RESIDENT,
				     .time_ns = time_of(smith, tick) };

	for (size_t i = 0; i < smith->owners; i++)
		write_range(smith, census, i, smith->run.owners[i].held);
}

static void write_levels(const struct smith *smith)
{
	const struct forgery *run = &smith->run;
	struct wset_target target = {
		.id = 1,
		.pid = FORGE_PID,
		.comm = "program",
		.state = WSET_STATE_EXITED,
		.period_ns = run->manual ? WSET_PERIOD_MANUAL :
					   run->period_ms * MSEC,
		.step = run->step,
		.engine = run->by_proc ? WSET_ENGINE_PROC : WSET_ENGINE_MODULE,
		.start_ns = FORGE_START_NS,
		.end_ns = time_of(smith, run->ticks),
		.ticks = run->ticks,
		.unseen = run->unseen,
	};

	for (size_t i = 0; i < smith->owners; i++)
		target.rss_bytes += run->owners[i].held * PAGE;
	target.peak_rss_bytes = target.rss_bytes;
	write_census(smith, 1);
	if (run->ticks > 1)
		write_census(smith, run->ticks);
	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++) {
		unsigned int length = 1U << (run->step * k);

		for (unsigned int to = length; to <= run->ticks; to += length)
			write_window(smith, k, to - length, to);
	}
	write_window(smith, WSET_LEVEL_TOTAL, 0, run->ticks);
	wset_write_target(smith->writer, &target, NULL);
}

static void write_place(const struct smith *smith, const char *function,
			uint32_t line)
{
	const struct wset_frame frame = { .function = function,
					  .file = "/src/program.c",
					  .line = line,
					  .object = "/bin/program",
					  .address = 16UL * line };

	wset_place_encode(wset_writer_record(smith->writer, WSET_BLOCK_SYMBOLS),
			  (struct wset_place){ &frame, 1 });
}

static void write_stacks(const struct smith *smith)
{
	struct wset_heap_writer *heap =
		wset_heap_writer_new(smith->writer, WSET_HEAP_ALLOCATIONS);

	write_place(smith, "main", 1);
	for (size_t i = 0; i < smith->owners; i++) {
		const struct forged_owner *owner = &smith->run.owners[i];
		const struct wset_stack stack = { .depth = 2,
						  .frames = { i + 1, 0 } };
		const struct wset_heap_event event = {
			.time_ns = FORGE_START_NS,
			.address = smith->run.address + i * HUGE_PAGE,
			.size = owner->held * PAGE,
			.stack = wset_heap_write_stack(heap, &stack),
			.kind = WSET_HEAP_ALLOC,
			.pid = FORGE_PID,
		};

		write_place(smith, owner->function, owner->line);
		wset_heap_write_event(heap, &event);
	}
	wset_heap_writer_flush(heap);
	wset_heap_writer_free(heap);
}

static void write_beginning(const struct smith *smith)
{
	const struct forgery *run = &smith->run;
	const struct wset_info info = {
		.start_ns = FORGE_START_NS,
		.pid = FORGE_PID,
		.attached = run->attached,
		.command = run->command,
		.kernel = "6.1",
		.cpu = "imagined",
		.run = MAX(run->run, 1),
		.runs = MAX(run->runs, 1),
		.series = run->series,
		.cache_count = 2,
		.caches = { { 1, 32 * KIB }, { 2, MIB } },
	};
	const struct wset_process process = { .time_ns = FORGE_START_NS,
					      .pid = FORGE_PID,
					      .origin = WSET_ORIGIN_EXEC,
					      .comm = "program" };
	const struct wset_mapping heap = {
		.time_ns = FORGE_START_NS,
		.pid = FORGE_PID,
		.start = run->address,
		.end = run->address + FORGE_OWNERS * HUGE_PAGE,
		.prot = PROT_READ | PROT_WRITE,
		.path = run->heap_name,
	};

	wset_write_info(smith->writer, &info);
	wset_write_process(smith->writer, &process);
	wset_write_mapping(smith->writer, &heap);
}

static struct forgery with_defaults(struct forgery run, const char *path)
{
	run.ticks = run.ticks ?: 32;
	run.period_ms = run.period_ms ?: 20;
	run.step = run.step ?: 2;
	run.series = run.series ?: g_str_hash(path);
	run.address = run.address ?: GIB;
	run.command = run.command ?: "program";
	run.heap_name = run.heap_name ?: "[heap]";
	return run;
}

void forge(const char *path, struct forgery forgery)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	struct smith smith = { with_defaults(forgery, path),
			       wset_writer_new(fd), 0 };
	const struct wset_ending ending = { .end_ns = time_of(&smith,
							      smith.run.ticks),
					    .exited = !forgery.attached,
					    .status = forgery.status };

	while (smith.owners < FORGE_OWNERS && forgery.owners[smith.owners].held)
		smith.owners++;
	write_beginning(&smith);
	if (!forgery.without_module)
		write_levels(&smith);
	if (forgery.with_stacks)
		write_stacks(&smith);
	if (forgery.add_blocks)
		forgery.add_blocks(smith.writer);
	if (wset_writer_close(smith.writer, &ending) ||
	    (forgery.cut_short && ftruncate(fd, lseek(fd, 0, SEEK_END) - 1)) ||
	    close(fd))
		fatal("cannot write %s", path);
}
