// SPDX-License-Identifier: GPL-2.0
/* The log of events: through a recording and back, and from bad bytes. */
#include <errno.h>
#include <sys/mman.h>

#include "common/harness.h"
#include "lib/heap/heap.h"
#include "lib/recording/writer.h"

#define SEED 11
#define EVENTS 60000 /* several blocks */
#define PROCESSES 5

static struct wset_heap_event event_at(GRand *random, uint64_t time_ns)
{
	struct wset_heap_event event = {
		.time_ns = time_ns,
		.kind = g_rand_int_range(random, 0, WSET_HEAP_KINDS),
		.pid = INT32_MAX - g_rand_int_range(random, 0, PROCESSES),
		.stack = WSET_NO_STACK,
	};

	if (event.kind == WSET_HEAP_FORK)
		event.parent = g_rand_int_range(random, 1, INT32_MAX);
	if (event.kind >= WSET_HEAP_ALLOC)
		event.address = UINT64_MAX >> g_rand_int_range(random, 0, 64);
	if (event.kind < WSET_HEAP_ALLOC || event.kind == WSET_HEAP_FREE)
		return event;
	event.size = ~event.address >> g_rand_int_range(random, 0, 64);
	if (event.kind != WSET_HEAP_UNMAP)
		event.stack = 0;
	return event;
}

/* One process after another, as the recorder would not, so that they must merge. */
static struct wset_recording *record(const struct wset_heap_event *events,
				     size_t count, enum wset_heap_origin origin)
{
	int fd = memfd_create("recording", 0);
	struct wset_writer *file = wset_writer_new(fd);
	struct wset_heap_writer *writer = wset_heap_writer_new(file, origin);
	struct wset_recording *recording;
	struct wset_failure failure;
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	wset_write_info(file, &(struct wset_info){ .run = 1, .runs = 1 });
	wset_heap_write_stack(writer, &(struct wset_stack){ .depth = 1 });
	for (int process = 0; process < PROCESSES; process++)
		for (size_t i = 0; i < count; i++)
			if (events[i].pid == INT32_MAX - process)
				wset_heap_write_event(writer, &events[i]);
	wset_heap_writer_flush(writer);
	wset_heap_writer_free(writer);
	wset_write_gap(file, &(struct wset_gap){ WSET_HEAP_GAP, "Why.", 42 });
	wset_writer_close(file, NULL);
	recording = wset_recording_open(path, &failure);
	close(fd);
	return recording;
}

TEST(events_come_back_by_time)
{
	g_autofree struct wset_heap_event *events =
		g_new(struct wset_heap_event, EVENTS);
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
	struct wset_recording *recording;
	struct wset_heap_cursor *cursor;
	struct wset_heap_event event;
	struct wset_heap heap;

	for (size_t i = 0; i < EVENTS; i++)
		events[i] = event_at(random, UINT64_MAX - (EVENTS - i) * 1000);
	recording = record(events, EVENTS, WSET_HEAP_ALLOCATIONS);
	ASSERT_NE(NULL, recording);
	ASSERT_EQ(0, wset_heap_load(&heap, recording));
	EXPECT_EQ(WSET_HEAP_ALLOCATIONS, heap.origin);
	EXPECT_EQ(42U, heap.lost_events);
	cursor = wset_heap_cursor_new(heap.log);
	for (size_t i = 0; i < EVENTS; i++) {
		ASSERT_TRUE(wset_heap_cursor_next(cursor, &event));
		ASSERT_EQ(0, memcmp(&event, &events[i], sizeof(event)));
	}
	EXPECT_FALSE(wset_heap_cursor_next(cursor, &event));
	wset_heap_cursor_free(cursor);
	wset_heap_release(&heap);
	wset_recording_free(recording);
}

TEST(the_origin_is_known_without_events)
{
	struct wset_recording *recording = record(NULL, 0, WSET_HEAP_FAULTS);
	struct wset_heap heap;

	ASSERT_NE(NULL, recording);
	EXPECT_EQ(0, wset_heap_load(&heap, recording));
	EXPECT_EQ(WSET_HEAP_FAULTS, heap.origin);
	wset_heap_release(&heap);
	wset_recording_free(recording);
}

static int add(struct wset_heap_log *log, const char *bytes, size_t size)
{
	g_autoptr(GBytes) batch = g_bytes_new_static(bytes, size);

	return wset_heap_log_add(log, batch, 1);
}

#define ADD(log, bytes) add(log, bytes, sizeof(bytes) - 1)

/* The PID, and then the kind, time, address, size and stack of an ALLOC. */
TEST(bad_batches_are_refused)
{
	struct wset_heap_log *log = wset_heap_log_new();

	EXPECT_EQ(-EBADMSG, ADD(log, "\x7f\x02\x01\x10\x08\x00"));
	EXPECT_EQ(-EBADMSG, ADD(log, "\x09\x07\x01\x10\x08\x00"));
	EXPECT_EQ(-EBADMSG, ADD(log, "\x09\x02\x01\x7f\x08\x00"));
	EXPECT_EQ(-EBADMSG, ADD(log, "\x09\x02\x01\x10\x08\x01"));
	EXPECT_EQ(-EBADMSG, ADD(log, "\x09\x02\x01\x10\x08"));
	EXPECT_EQ(-EBADMSG, ADD(log, "\x09\x02\x01\x10\x08\x00\x03\x7f\x00"));
	EXPECT_EQ(0, ADD(log, "\x09\x02\x01\x10\x08\x00"));
	EXPECT_EQ(1U, wset_heap_log_count(log, WSET_HEAP_ALLOC));
	wset_heap_log_free(log);
}

TEST_HARNESS_MAIN
