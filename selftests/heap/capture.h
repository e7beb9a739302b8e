/* SPDX-License-Identifier: GPL-2.0 */
/* Runs wsetctl record --stacks, and reads what it wrote. */
#ifndef SELFTESTS_HEAP_CAPTURE_H
#define SELFTESTS_HEAP_CAPTURE_H

#include "lib/heap/heap.h"
#include "lib/symbols/symbols.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define BUILT(name) TOP "/selftests/heap/" name
#define SUBJECT BUILT("subject")

/* A process with pipes for its standard input and output. */
struct talker {
	GPid pid;
	int in, out;
};

struct capture {
	struct talker recorder;
	char *path, *errors_path;
	char *errors; /* what the recorder and the program wrote there */
	int status; /* as a shell shows it */
	struct wset_recording *recording;
	struct wset_symbols *symbols;
	struct wset_heap heap;
	struct wset_heap_event *events;
	size_t count;
};

struct talker talker_start(const char *const *words, int errors_fd);
void talker_hear(const struct talker *talker, void *data, size_t size);
void talker_nudge(const struct talker *talker);
/* Returns the status as a shell shows it. */
int talker_wait(struct talker *talker);

/* Starts "wsetctl record -o FILE", with @words after that. */
void capture_start(struct capture *capture, const char *const *words);
void capture_wait(struct capture *capture);
void capture_load(struct capture *capture);
/* All three, with --stacks, for a @command that must succeed. */
void capture_run(struct capture *capture, const char *const *command);
void capture_release(struct capture *capture);

/* How many of @what the recording says were lost. */
uint64_t capture_lost(const struct capture *capture, const char *what);

size_t capture_count(const struct capture *capture, enum wset_heap_kind kind,
		     uint64_t size);
/* The only such event; or else the test fails. */
const struct wset_heap_event *capture_find(const struct capture *capture,
					   enum wset_heap_kind kind,
					   uint64_t size);
/* How often it is freed, before its address is given out again. */
size_t capture_frees(const struct capture *capture,
		     const struct wset_heap_event *allocation);

struct wset_stack capture_stack(const struct capture *capture,
				const struct wset_heap_event *event);
/* Whether its functions, innermost first and each with a ';', match a glob. */
bool capture_stack_is(const struct capture *capture,
		      const struct wset_heap_event *event, const char *pattern);

#endif /* SELFTESTS_HEAP_CAPTURE_H */
