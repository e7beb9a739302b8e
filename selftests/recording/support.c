// SPDX-License-Identifier: GPL-2.0
#include "support.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void remove_directory(const void *path)
{
	GDir *dir = g_dir_open(path, 0, NULL);
	const char *name;

	while (dir && (name = g_dir_read_name(dir)))
		unlink(text_of("%s/%s", (const char *)path, name));
	g_clear_pointer(&dir, g_dir_close);
	rmdir(path);
}

const char *scratch_path(const char *name)
{
	char directory[] = "/tmp/wset-recording-XXXXXX";

	if (!mkdtemp(directory))
		fatal("cannot make a directory: %m");
	undo_later(remove_directory, directory, sizeof(directory));
	return text_of("%s/%s", directory, name);
}

GByteArray *bytes_of(const char *path)
{
	size_t size;
	char *data;

	if (!g_file_get_contents(path, &data, &size, NULL))
		fatal("cannot read %s", path);
	return g_byte_array_new_take((uint8_t *)data, size);
}

void put_bytes(const char *path, const void *data, size_t size)
{
	FILE *out = fopen(path, "w");

	if (!out || fwrite(data, 1, size, out) != size || fclose(out))
		fatal("cannot write %s", path);
}

struct wset_recording *load(const char *path)
{
	struct wset_failure failure;
	struct wset_recording *recording = wset_recording_open(path, &failure);

	if (!recording)
		fatal("cannot load %s: fault %d (%lu)", path, failure.fault,
		      failure.detail);
	return recording;
}

const struct wset_gap *gap_of(const struct wset_recording *recording,
			      const char *what)
{
	for (size_t i = 0; i < recording->gap_count; i++)
		if (!strcmp(recording->gaps[i].what, what))
			return &recording->gaps[i];
	return NULL;
}

struct draft draft_begin(const char *command)
{
	struct draft draft = {
		.path = scratch_path("draft.wset"),
		.target = { .id = 1,
			    .pid = DRAFT_PID,
			    .comm = "draft",
			    .state = WSET_STATE_EXITED,
			    .period_ns = DRAFT_PERIOD_NS,
			    .step = WSET_STEP_DEFAULT,
			    .start_ns = DRAFT_START_NS },
	};
	struct wset_info info = {
		.start_ns = DRAFT_START_NS,
		.pid = DRAFT_PID,
		.command = command,
		.run = 1,
		.runs = 1,
		.cache_count = 3,
		.caches = { { 1, 32 * KIB }, { 2, MIB }, { 3, 32 * MIB } },
	};

	draft.fd = open(draft.path, O_WRONLY | O_CREAT, DEFFILEMODE);
	draft.writer = wset_writer_new(draft.fd);
	wset_write_info(draft.writer, &info);
	return draft;
}

uint64_t draft_time(uint64_t tick)
{
	return DRAFT_START_NS + tick * DRAFT_PERIOD_NS;
}

void draft_pages(struct draft *draft, struct wset_range where, uint64_t pages)
{
	for (; pages; where.address += HUGE_PAGE) {
		memset(where.bitmap, 0, sizeof(where.bitmap));
		for (size_t i = 0; pages && i < WSET_RANGE_PAGES; i++, pages--)
			where.bitmap[i / 64] |= 1UL << i % 64;
		wset_write_range(draft->writer, &where);
	}
}

void draft_census(struct draft *draft, pid_t pid, uint64_t pages)
{
	struct wset_range where = { .flags = WSET_RANGE_RESIDENT,
				    .pid = pid,
				    .time_ns = draft_time(draft->ticks),
				    .address = DRAFT_BASE };

	draft_pages(draft, where, pages);
}

/* Closes the window of @level, of @length ticks, that the last tick lies in. */
static void close_window(struct draft *draft, unsigned int level,
			 uint64_t length, uint64_t pages, uint32_t flags)
{
	uint64_t index = (draft->ticks - 1) / length;
	struct wset_sample sample = {
		.index = index,
		.start_ns = draft_time(index * length),
		.end_ns = draft_time(draft->ticks),
		.flags = flags,
		.pages = { WSET_KIND_EXACT, pages, pages, pages },
		.lines = { WSET_KIND_BOUND, pages * 64, pages, pages * 64 },
	};
	struct wset_range where = { .level = level,
				    .index = index,
				    .pid = DRAFT_PID,
				    .time_ns = sample.end_ns,
				    .address = DRAFT_BASE };

	draft_pages(draft, where, pages);
	wset_write_sample(draft->writer, level, &sample);
}

void draft_tick(struct draft *draft, const uint64_t pages[WSET_LEVEL_TOTAL])
{
	uint64_t tick = ++draft->ticks, length = 1;

	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL && !(tick % length);
	     k++, length <<= WSET_STEP_DEFAULT)
		close_window(draft, k, length, pages[k], 0);
}

void draft_exit(struct draft *draft, uint64_t pages)
{
	draft->ticks++;
	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		close_window(draft, k, 1UL << k * WSET_STEP_DEFAULT, pages,
			     WSET_SAMPLE_PARTIAL);
}

const char *draft_end(struct draft *draft)
{
	struct wset_ending ending = { draft_time(draft->ticks),
				      .exited = true };

	draft->target.ticks = draft->ticks;
	draft->target.end_ns = ending.end_ns;
	wset_write_target(draft->writer, &draft->target, NULL);
	if (wset_writer_close(draft->writer, &ending) || close(draft->fd))
		fatal("cannot write %s", draft->path);
	return draft->path;
}

struct invocation record_begin(void (*prepare)(void), const char *path,
			       const char *arguments)
{
	return invoke_begin(wsetctl_path(), prepare,
			    text_of("record -o %s %s", path, arguments));
}

static const char *find_word(const char *text, const char *word,
			     unsigned int nth)
{
	const char *key = text_of("\n%s ", word);

	text = text_of("\n%s", text);
	do
		text = strstr(text, key) ? strstr(text, key) + strlen(key) :
					   NULL;
	while (text && nth--);
	return text && strchr(text, '\n') ? text : NULL;
}

uint64_t await_word(const struct invocation *invocation, const char *word,
		    unsigned int nth)
{
	const char *number;

	WAIT_UNTIL((number = find_word(invocation->out ?:
					       contents_of(invocation->out_fd),
				       word, nth)));
	return strtoull(number, NULL, 0);
}

static bool is_ready(const char *path,
		     bool (*ready)(const struct wset_recording *recording))
{
	struct wset_failure failure;
	struct wset_recording *recording = wset_recording_open(path, &failure);
	bool answer = recording && ready(recording);

	wset_recording_free(recording);
	if (!answer)
		sleep_ns(50 * MSEC);
	return answer;
}

void await_recording(const char *path,
		     bool (*ready)(const struct wset_recording *recording))
{
	WAIT_UNTIL(is_ready(path, ready));
}
