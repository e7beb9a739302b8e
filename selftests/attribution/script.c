// SPDX-License-Identifier: GPL-2.0
#include "script.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define START_NS 1000000000ULL

void script_begin(struct script *script, enum wset_heap_origin origin,
		  const char *path)
{
	script_begin_thinned(script, origin, path, (struct wset_thinning){ 0 });
}

void script_begin_thinned(struct script *script, enum wset_heap_origin origin,
			  const char *path, struct wset_thinning thinning)
{
	*script = (struct script){
		.fd = path ? open(path, O_RDWR | O_CREAT | O_TRUNC, 0644) :
			     memfd_create("recording", 0),
		.places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						NULL),
		.open.start_ns = START_NS,
		.now_ns = START_NS,
		.pid = SCRIPT_PID,
		.parts = WSET_LOAD_EACH,
	};
	if (script->fd < 0)
		fatal("cannot create a recording: %m");
	script->writer = wset_writer_new(script->fd);
	wset_write_info(script->writer,
			&(struct wset_info){ .start_ns = START_NS,
					     .pid = SCRIPT_PID,
					     .command = SCRIPT_PROGRAM,
					     .run = 1,
					     .runs = 1,
					     .thinning = thinning });
	wset_write_process(script->writer,
			   &(struct wset_process){ .time_ns = START_NS,
						   .pid = SCRIPT_PID,
						   .comm = "program" });
	script_map(script, "", ARENA, ARENA_BYTES, PROT_READ | PROT_WRITE);
	if (origin != WSET_HEAP_NONE)
		script->heap = wset_heap_writer_new(script->writer, origin);
}

static struct wset_target target_of(const struct script *script)
{
	return (struct wset_target){
		.id = 1,
		.pid = script->pid,
		.comm = "program",
		.state = WSET_STATE_EXITED,
		.period_ns = script->manual ? WSET_PERIOD_MANUAL : WINDOW_NS,
		.step = WSET_STEP_DEFAULT,
		.start_ns = START_NS,
		.end_ns = script->now_ns,
		.ticks = script->open.index,
		.rss_bytes = script->rss_bytes,
		.peak_rss_bytes = script->peak_rss_bytes,
	};
}

static void write_sample(struct script *script, unsigned int level,
			 struct wset_sample *sample)
{
	struct wset_figure *pages = &sample->pages;

	pages->low = pages->high = pages->value;
	if (sample->huge_pages)
		pages->kind = WSET_KIND_BOUND;
	if (sample->shift)
		pages->kind = WSET_KIND_ESTIMATE;
	sample->end_ns = script->now_ns;
	wset_write_sample(script->writer, level, sample);
}

void script_end(struct script *script)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", script->fd);
	struct wset_target target = target_of(script);
	struct wset_ending ending = { .end_ns = script->now_ns };
	struct wset_failure failure;

	target.pid = SCRIPT_PID;
	target.is_group = true;
	target.options = WSET_OPT_CHILDREN | WSET_OPT_RANGES;
	script->total.start_ns = START_NS;
	if (script->total.pages.value)
		write_sample(script, WSET_LEVEL_TOTAL, &script->total);
	if (script->open.index)
		wset_write_target(script->writer, &target, NULL);
	if (script->heap)
		wset_heap_writer_flush(script->heap);
	wset_heap_writer_free(script->heap);
	g_hash_table_unref(script->places);
	if (wset_writer_close(script->writer, &ending))
		fatal("cannot write a recording");
	script->recording =
		wset_recording_open_parts(path, script->parts, &failure);
	if (!script->recording)
		fatal("cannot read the recording: fault %d", failure.fault);
	if (wset_owners_load(&script->owners, script->recording, true))
		fatal("the recording's owners are malformed");
	close(script->fd);
}

void script_release(struct script *script)
{
	wset_owners_release(&script->owners);
	wset_recording_free(script->recording);
}

void script_at(struct script *script, unsigned int sixteenths)
{
	script->now_ns = script->open.start_ns + sixteenths * WINDOW_NS / 16;
}

static uint64_t place_of(struct script *script, const char *call)
{
	g_auto(GStrv) parts = NULL;
	size_t number = g_hash_table_size(script->places);
	struct wset_frame frame;
	void *known;

	if (g_hash_table_lookup_extended(script->places, call, NULL, &known))
		return (uintptr_t)known;
	g_hash_table_insert(script->places, g_strdup(call), (void *)number);
	parts = g_strsplit(call, ":", 2);
	frame = (struct wset_frame){
		.function = parts[0],
		.file = parts[1] ? "/src/program.c" : "",
		.line = parts[1] ? atoi(parts[1]) : 0,
		.object = SCRIPT_PROGRAM,
		.address = 0x1000 + number,
	};
	wset_place_encode(wset_writer_record(script->writer,
					     WSET_BLOCK_SYMBOLS),
			  (struct wset_place){ &frame, 1 });
	return number;
}

uint32_t script_stack(struct script *script, const char *calls)
{
	g_auto(GStrv) names = g_strsplit(calls, ";", 0);
	struct wset_stack stack = { .cut = !strcmp(names[0], "...") };

	for (size_t i = g_strv_length(names); i > stack.cut; i--)
		stack.frames[stack.depth++] = place_of(script, names[i - 1]);
	return wset_heap_write_stack(script->heap, &stack);
}

void script_event(struct script *script, enum wset_heap_kind kind,
		  uint64_t address, uint64_t size, uint32_t stack)
{
	wset_heap_write_event(script->heap, &(struct wset_heap_event){
						    .time_ns = script->now_ns,
						    .address = address,
						    .size = size,
						    .stack = stack,
						    .kind = kind,
						    .pid = script->pid });
}

void script_malloc(struct script *script, const char *calls, uint64_t address,
		   uint64_t size)
{
	script_event(script, WSET_HEAP_ALLOC, address, size,
		     script_stack(script, calls));
}

void script_free(struct script *script, uint64_t address)
{
	script_event(script, WSET_HEAP_FREE, address, 0, WSET_NO_STACK);
}

void script_fork(struct script *script, pid_t child)
{
	wset_write_process(script->writer,
			   &(struct wset_process){ .time_ns = script->now_ns,
						   .pid = child,
						   .parent = script->pid,
						   .origin = WSET_ORIGIN_FORK,
						   .comm = "program" });
	wset_heap_write_event(script->heap, &(struct wset_heap_event){
						    .time_ns = script->now_ns,
						    .stack = WSET_NO_STACK,
						    .kind = WSET_HEAP_FORK,
						    .pid = child,
						    .parent = script->pid });
}

void script_exit(struct script *script)
{
	struct wset_report member = { .target = target_of(script) };

	member.target.member = script->pid;
	wset_write_member(script->writer, &member);
}

void script_map(struct script *script, const char *path, uint64_t address,
		uint64_t size, uint32_t prot)
{
	wset_write_mapping(script->writer,
			   &(struct wset_mapping){ .time_ns = script->now_ns,
						   .pid = script->pid,
						   .start = address,
						   .end = address + size,
						   .prot = prot,
						   .path = path });
}

static void write_ranges(struct script *script, uint64_t address, uint64_t size,
			 uint32_t flags)
{
	bool touched = !(flags & WSET_RANGE_RESIDENT);
	uint64_t end = address + size, lines[WSET_RANGE_PAGES];

	while (address < end) {
		struct wset_range range = {
			.flags = flags,
			.index = touched ? script->open.index : 0,
			.pid = script->pid,
			.execs = script->execs,
			.time_ns = script->open.start_ns + WINDOW_NS,
			.address = address & ~(HUGE_PAGE - 1),
			.lines = touched && script->lines ? lines : NULL,
		};

		for (size_t count = 0;
		     address < MIN(end, range.address + HUGE_PAGE);
		     address += PAGE) {
			size_t page = (address - range.address) / PAGE;

			range.bitmap[page / 64] |= 1ULL << page % 64;
			lines[count++] = script->lines;
		}
		if (touched && script->repeats)
			memcpy(range.repeats, range.bitmap,
			       sizeof(range.bitmap));
		wset_write_range(script->writer, &range);
	}
}

void script_touch(struct script *script, uint64_t address, uint64_t size)
{
	uint64_t pages = script->repeats ? 0 : size / PAGE;

	write_ranges(script, address, size, script->range_flags);
	script->open.pages.value += pages;
	if (script->range_flags & WSET_RANGE_HUGE)
		script->open.huge_pages += pages;
	if (script->lines)
		script->open.hinted_pages += pages;
}

void script_resident(struct script *script, uint64_t address, uint64_t size)
{
	write_ranges(script, address, size, WSET_RANGE_RESIDENT);
}

void script_rss(struct script *script, uint64_t bytes)
{
	script->rss_bytes = bytes;
	script->peak_rss_bytes = MAX(script->peak_rss_bytes, bytes);
	wset_write_rss(script->writer,
		       &(struct wset_rss){ script->open.start_ns + WINDOW_NS,
					   bytes });
}

void script_tick(struct script *script)
{
	script_at(script, 16);
	write_sample(script, 0, &script->open);
	script->open = (struct wset_sample){ .index = script->open.index + 1,
					     .start_ns = script->now_ns };
}

const struct wset_usage *usage_of(const struct wset_table *table,
				  const char *name)
{
	static const struct wset_usage none;

	for (unsigned int i = 0; i < table->rows->len; i++) {
		const struct wset_row *row = table->rows->pdata[i];
		g_autofree char *its_name = wset_row_name(row);

		if (!strcmp(its_name, name))
			return &row->usage;
	}
	return &none;
}
