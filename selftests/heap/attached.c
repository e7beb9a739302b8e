// SPDX-License-Identifier: GPL-2.0
/* record --stacks -p PID, on a program built without frame pointers. */
#include <signal.h>
#include <sys/syscall.h>

#include "capture.h"
#include "common/check.h"
#include "common/system.h"
#include "kselftest_harness.h"
#include "subject.h"

#define TEST_ATTACHED(name) TEST_F_TIMEOUT(attached, name, TEST_SECONDS)

FIXTURE(attached)
{
	struct capture capture;
	struct talker subject;
	uint64_t memory;
};

FIXTURE_SETUP(attached)
{
	self->subject.pid = 0;
}

FIXTURE_TEARDOWN(attached)
{
	if (self->subject.pid) {
		close(self->subject.in);
		close(self->subject.out);
	}
	capture_release(&self->capture);
}

/* It waits for events only once it has attached, and has read those there are. */
static bool is_waiting(pid_t recorder)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/syscall", recorder);
	char text[256];
	siginfo_t end = { 0 };

	if (waitid(P_PID, recorder, &end, WEXITED | WNOHANG | WNOWAIT) ||
	    end.si_pid)
		fatal("the recorder has ended; is perf_event_open() allowed?");
	return file_read(path, text, sizeof(text)) &&
	       atoi(text) == SYS_epoll_wait;
}

static void attach(FIXTURE_DATA(attached) * self, const char *scene,
		   const char *children)
{
	char pid[16], word;

	self->subject = talker_start(WORDS(SUBJECT, scene), -1);
	talker_hear(&self->subject, &self->memory, sizeof(self->memory));
	talker_hear(&self->subject, &word, 1);
	snprintf(pid, sizeof(pid), "%d", self->subject.pid);
	capture_start(&self->capture, WORDS("--stacks", children, "-p", pid));
	WAIT_UNTIL(is_waiting(self->capture.recorder.pid));
}

static void finish(FIXTURE_DATA(attached) * self)
{
	talker_nudge(&self->subject);
	if (talker_wait(&self->subject))
		fatal("the subject failed");
	capture_wait(&self->capture);
	capture_load(&self->capture);
}

/* Touches of part @n of the memory, whose stacks match @pattern if there is one. */
static size_t touches(const FIXTURE_DATA(attached) * self, int n,
		      const char *pattern)
{
	uint64_t start = self->memory + PAGES(n * TOUCHED_PAGES);
	size_t count = 0;

	for (size_t i = 0; i < self->capture.count; i++) {
		const struct wset_heap_event *event = &self->capture.events[i];

		count += event->kind == WSET_HEAP_TOUCH &&
			 event->address - start < PAGES(TOUCHED_PAGES) &&
			 event->size == PAGE &&
			 (!pattern ||
			  capture_stack_is(&self->capture, event, pattern));
	}
	return count;
}

/* The first two have the same instruction and stack pointer. */
TEST_ATTACHED(each_page_has_the_stack_that_touched_it)
{
	attach(self, "touches", "--children");
	finish(self);
	EXPECT_EQ(WSET_HEAP_FAULTS, self->capture.heap.origin);
	EXPECT_EQ(0U, self->capture.heap.lost_events);
	EXPECT_EQ(0U, touches(self, 0, NULL));
	EXPECT_EQ(TOUCHED_PAGES,
		  touches(self, 1, "*fill;fills_first;touches;main;*;_start;"));
	EXPECT_EQ(TOUCHED_PAGES,
		  touches(self, 2,
			  "*fill;fills_second;touches;main;*;_start;"));
	EXPECT_EQ(TOUCHED_PAGES, touches(self, 3, "*fill;fills_in_child;*;"));
	EXPECT_EQ(TOUCHED_PAGES, touches(self, 4, "*fill;fills_in_thread;*;"));
	EXPECT_EQ(TOUCHED_PAGES, touches(self, 5, "*fill;*;fills_deep;cut"));
	EXPECT_EQ(self->subject.pid,
		  capture_find(&self->capture, WSET_HEAP_FORK, 0)->parent);
}

TEST_ATTACHED(children_can_be_left_out)
{
	attach(self, "touches", "--no-children");
	finish(self);
	EXPECT_EQ(0U, touches(self, 3, NULL));
	EXPECT_EQ(TOUCHED_PAGES, touches(self, 4, NULL));
}

TEST_ATTACHED(faults_that_find_no_room_are_counted)
{
	const uint64_t faults = (FLOODS + 1) * TOUCHED_PAGES;
	uint64_t seen, lost;
	int status;
	char word;

	attach(self, "floods", "--no-children");
	ASSERT_EQ(0, kill(self->capture.recorder.pid, SIGSTOP));
	ASSERT_LT(0, waitpid(self->capture.recorder.pid, &status, WUNTRACED));
	talker_nudge(&self->subject);
	talker_hear(&self->subject, &word, 1);
	ASSERT_EQ(0, kill(self->capture.recorder.pid, SIGCONT));
	finish(self);
	seen = touches(self, 0, NULL);
	lost = self->capture.heap.lost_events;
	EXPECT_LT(0U, lost);
	/* The subject's code and stack fault a little too. */
	EXPECT_LE(faults, seen + lost);
	EXPECT_GT(faults + 100, seen + lost);
}

TEST_ATTACHED(a_static_command_is_watched_from_its_start)
{
	const struct talker *program = &self->capture.recorder;
	char word;

	capture_start(&self->capture,
		      WORDS("--stacks", "--", BUILT("subject-static"),
			    "touches"));
	talker_hear(program, &self->memory, sizeof(self->memory));
	talker_hear(program, &word, 1);
	talker_nudge(program);
	capture_wait(&self->capture);
	capture_load(&self->capture);
	EXPECT_EQ(0, self->capture.status);
	EXPECT_EQ(WSET_HEAP_FAULTS, self->capture.heap.origin);
	EXPECT_EQ(TOUCHED_PAGES,
		  touches(self, 0, "*fill;fills_early;touches;main;*"));
	EXPECT_EQ(TOUCHED_PAGES, touches(self, 3, "*fill;fills_in_child;*"));
}

TEST_HARNESS_MAIN
