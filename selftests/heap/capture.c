// SPDX-License-Identifier: GPL-2.0
#include "capture.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/check.h"

#define SIGNAL_STATUS_BASE 128

struct talker talker_start(const char *const *words, int errors_fd)
{
	struct talker talker;
	GError *error = NULL;

	if (!g_spawn_async_with_pipes_and_fds(
		    NULL, words, NULL,
		    G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, NULL,
		    NULL, -1, -1, errors_fd, NULL, NULL, 0, &talker.pid,
		    &talker.in, &talker.out, NULL, &error))
		fatal("%s", error->message);
	return talker;
}

void talker_hear(const struct talker *talker, void *data, size_t size)
{
	if (read(talker->out, data, size) != (ssize_t)size)
		fatal("the subject ended too soon");
}

void talker_nudge(const struct talker *talker)
{
	if (write(talker->in, "", 1) != 1)
		fatal("cannot write to the subject");
}

int talker_wait(struct talker *talker)
{
	int status;

	if (waitpid(talker->pid, &status, 0) != talker->pid)
		fatal("cannot wait for %d", talker->pid);
	return WIFEXITED(status) ? WEXITSTATUS(status) :
				   SIGNAL_STATUS_BASE + WTERMSIG(status);
}

static const char *const *joined(GPtrArray *all, const char *const *first,
				 const char *const *second)
{
	while (*first)
		g_ptr_array_add(all, (gpointer)*first++);
	while (*second)
		g_ptr_array_add(all, (gpointer)*second++);
	g_ptr_array_add(all, NULL);
	return (const char *const *)all->pdata;
}

void capture_start(struct capture *capture, const char *const *words)
{
	g_autoptr(GPtrArray) all = g_ptr_array_new();
	const char *wsetctl = getenv("WSETCTL") ?: "../../user/wsetctl";
	int errors_fd = g_file_open_tmp(NULL, &capture->errors_path, NULL);

	if (errors_fd < 0)
		fatal("cannot make a temporary file");
	capture->path = g_strconcat(capture->errors_path, ".wset", NULL);
	capture->recorder = talker_start(
		joined(all, WORDS(wsetctl, "record", "-o", capture->path),
		       words),
		errors_fd);
	close(errors_fd);
}

void capture_wait(struct capture *capture)
{
	capture->status = talker_wait(&capture->recorder);
	if (!g_file_get_contents(capture->errors_path, &capture->errors, NULL,
				 NULL))
		fatal("cannot read %s", capture->errors_path);
}

void capture_load(struct capture *capture)
{
	GArray *events = g_array_new(FALSE, FALSE, sizeof(*capture->events));
	struct wset_heap_cursor *cursor;
	struct wset_heap_event event;
	struct wset_failure failure;

	capture->recording = wset_recording_open(capture->path, &failure);
	if (!capture->recording ||
	    wset_heap_load(&capture->heap, capture->recording))
		fatal("cannot load the recording: %s", capture->errors);
	capture->symbols = wset_symbols_load(capture->recording);
	cursor = wset_heap_cursor_new(capture->heap.log);
	while (wset_heap_cursor_next(cursor, &event))
		g_array_append_val(events, event);
	wset_heap_cursor_free(cursor);
	capture->count = events->len;
	capture->events = (void *)g_array_free(events, FALSE);
}

void capture_run(struct capture *capture, const char *const *command)
{
	g_autoptr(GPtrArray) all = g_ptr_array_new();

	capture_start(capture, joined(all, WORDS("--stacks", "--"), command));
	capture_wait(capture);
	if (capture->status)
		fatal("status %d: %s", capture->status, capture->errors);
	capture_load(capture);
	if (capture->heap.lost_events)
		fatal("events were lost: %s", capture->errors);
}

void capture_release(struct capture *capture)
{
	if (!capture->path)
		return;
	unlink(capture->path);
	unlink(capture->errors_path);
	close(capture->recorder.in);
	close(capture->recorder.out);
	if (capture->recording) {
		wset_heap_release(&capture->heap);
		wset_symbols_free(capture->symbols);
		wset_recording_free(capture->recording);
	}
	g_free(capture->events);
	g_free(capture->errors);
	g_free(capture->errors_path);
	g_free(capture->path);
	*capture = (struct capture){ 0 };
}

uint64_t capture_lost(const struct capture *capture, const char *what)
{
	const struct wset_recording *recording = capture->recording;

	for (size_t i = 0; i < recording->gap_count; i++)
		if (!strcmp(recording->gaps[i].what, what))
			return recording->gaps[i].lost;
	return 0;
}

size_t capture_count(const struct capture *capture, enum wset_heap_kind kind,
		     uint64_t size)
{
	size_t count = 0;

	for (size_t i = 0; i < capture->count; i++)
		count += capture->events[i].kind == kind &&
			 capture->events[i].size == size;
	return count;
}

const struct wset_heap_event *capture_find(const struct capture *capture,
					   enum wset_heap_kind kind,
					   uint64_t size)
{
	const struct wset_heap_event *event = capture->events;
	size_t count = capture_count(capture, kind, size);

	if (count != 1)
		fatal("%zu events of kind %d and size %lu", count, kind, size);
	while (event->kind != kind || event->size != size)
		event++;
	return event;
}

size_t capture_frees(const struct capture *capture,
		     const struct wset_heap_event *allocation)
{
	const struct wset_heap_event *end = capture->events + capture->count;
	size_t frees = 0;

	for (const struct wset_heap_event *at = allocation + 1; at < end;
	     at++) {
		if (at->address != allocation->address ||
		    at->pid != allocation->pid)
			continue;
		if (at->kind != WSET_HEAP_FREE)
			break;
		frees++;
	}
	return frees;
}

struct wset_stack capture_stack(const struct capture *capture,
				const struct wset_heap_event *event)
{
	struct wset_stack stack;

	if (!wset_stack_store_get(capture->heap.stacks, event->stack, &stack))
		fatal("the event has no stack");
	return stack;
}

bool capture_stack_is(const struct capture *capture,
		      const struct wset_heap_event *event, const char *pattern)
{
	g_autoptr(GString) names = g_string_new(NULL);
	struct wset_stack stack = capture_stack(capture, event);

	for (uint32_t i = 0; i < stack.depth; i++) {
		struct wset_place place =
			wset_symbols_place(capture->symbols, stack.frames[i]);

		wset_frame_append_name(names, &place.frames[place.count - 1]);
		g_string_append_c(names, ';');
	}
	if (stack.cut)
		g_string_append(names, "cut");
	if (g_pattern_match_simple(pattern, names->str))
		return true;
	printf("# the stack is %s\n", names->str);
	return false;
}
