// SPDX-License-Identifier: GPL-2.0
/* A program behaves under record --stacks as it does alone. */
#include "capture.h"
#include "common/check.h"
#include "kselftest_harness.h"
#include "lib/util.h"
#include "subject.h"

#define FRAGILE BUILT("fragile")
#define ON_MUSL BUILT("on-musl")
#define SANDBOXED "sandboxed processes' stacks"
#define BYPASSING "libraries' allocations"

/* Each fails the test unless the program succeeds. */
#define RUN(...) capture_run(&self->capture, WORDS(__VA_ARGS__))
#define COUNT(size) capture_count(&self->capture, WSET_HEAP_ALLOC, size)
#define EXPECT_STACK(n, pattern)                                             \
	EXPECT_TRUE(capture_stack_is(&self->capture,                         \
				     capture_find(&self->capture,            \
						  WSET_HEAP_ALLOC, MARK(n)), \
				     pattern))
#define TEST_RUN(name) TEST_F_TIMEOUT(program, name, TEST_SECONDS)

FIXTURE(program)
{
	struct capture capture;
};

FIXTURE_SETUP(program)
{
	self->capture.path = NULL;
}

FIXTURE_TEARDOWN(program)
{
	capture_release(&self->capture);
}

TEST_RUN(may_hold_the_loaders_lock)
{
	RUN(FRAGILE, "locked");
	EXPECT_STACK(0, "take;locked;main;*;");
	EXPECT_STACK(1, "take;*locked;main;*;");
}

TEST_RUN(may_forbid_every_system_call)
{
	for (int i = 0; i < 2; i++) {
		RUN(FRAGILE, "only_exits", i ? "prctl" : "seccomp");
		EXPECT_EQ(CONFINED_ROUNDS, COUNT(41));
		EXPECT_STACK(0, "take;only_exits;main;*;");
		capture_release(&self->capture);
	}
}

TEST_RUN(may_fork_and_exec_under_a_filter)
{
	RUN(FRAGILE, "no_sockets", "prctl", SUBJECT, "family");
	EXPECT_EQ(0U, COUNT(MARK(1)));
	EXPECT_EQ(1U, capture_lost(&self->capture, SANDBOXED));
}

TEST_RUN(has_no_filter_if_it_failed_to_set_one)
{
	RUN(FRAGILE, "probes");
	EXPECT_STACK(1, "take;*main;*;");
	EXPECT_EQ(0U, capture_lost(&self->capture, SANDBOXED));
}

TEST_RUN(may_have_a_small_stack)
{
	RUN(FRAGILE, "small_stack");
	EXPECT_STACK(0, "take;coroutine;*");
}

TEST_RUN(may_switch_stacks_by_hand)
{
	RUN(FRAGILE, "switched_stack");
	ASSERT_EQ(2U, COUNT(MARK(0)));
	for (size_t i = 0; i < self->capture.count; i++) {
		const struct wset_heap_event *event = &self->capture.events[i];

		if (event->size != MARK(0))
			continue;
		EXPECT_TRUE(capture_stack_is(
			&self->capture, event,
			"take;on_other_stack;switched_stack;cut"));
	}
}

TEST_RUN(may_open_libraries_with_operators_of_their_own)
{
	RUN(FRAGILE, "opens_cxx");
	EXPECT_LE(4U, COUNT(1));
}

TEST_RUN(may_forbid_the_time_stamp_counter)
{
	RUN(FRAGILE, "no_tsc");
	EXPECT_STACK(0, "take;no_tsc;main;*;");
	EXPECT_STACK(1, "take;*no_tsc;main;*;");
}

TEST_RUN(keeps_all_of_a_tight_limit)
{
	RUN("sh", "-c", "ulimit -d 8000; exec " FRAGILE " fills_its_limit");
	EXPECT_EQ(1U, capture_lost(&self->capture, "processes' stacks"));
}

TEST_RUN(may_fork_out_of_reach_but_not_silently)
{
	RUN(FRAGILE, "no_descriptors");
	EXPECT_EQ(0U, COUNT(MARK(1)));
	EXPECT_EQ(1U, capture_lost(&self->capture, "forked processes' stacks"));
}

TEST_RUN(may_have_its_own_malloc_but_not_silently)
{
	RUN("sh", "-c",
	    BUILT("with-own-malloc") " 9 1 1; " BUILT("churn") " 9 1 1");
	EXPECT_EQ(1U, capture_lost(&self->capture, "programs' allocations"));
}

TEST_RUN(may_have_another_clock)
{
	static const char in_namespace[] =
		"unshare -r -T --monotonic 100000 -f ";
	g_autofree char *trial = g_strconcat(in_namespace, "true", NULL);
	g_autofree char *command =
		g_strconcat(in_namespace, FRAGILE " probes", NULL);
	const struct wset_heap_event *event;

	if (system(trial))
		SKIP(return, "no time namespace can be made");
	RUN("sh", "-c", command);
	event = capture_find(&self->capture, WSET_HEAP_ALLOC, MARK(1));
	EXPECT_LT(self->capture.recording->info.start_ns, event->time_ns);
	EXPECT_GT(self->capture.recording->ending.end_ns + 60 * NSEC_PER_SEC,
		  event->time_ns);
}

TEST_RUN(gets_back_the_addresses_of_a_library)
{
	RUN(FRAGILE, "unloads");
	EXPECT_EQ(0U, capture_lost(&self->capture, BYPASSING));
}

TEST_RUN(may_bypass_the_library_but_not_silently)
{
	RUN(FRAGILE, "bypasses");
	EXPECT_EQ(2U, capture_lost(&self->capture, BYPASSING));
}

TEST_RUN(may_have_a_child_on_musl)
{
	RUN("sh", "-c", ON_MUSL " 100 4 2 && " SUBJECT " family");
	EXPECT_STACK(0, "family;main;*;");
}

TEST_RUN(may_be_on_musl)
{
	capture_start(&self->capture,
		      WORDS("--stacks", "--", ON_MUSL, "100", "4", "2"));
	capture_wait(&self->capture);
	EXPECT_EQ(0, self->capture.status);
	EXPECT_NE(NULL, strstr(self->capture.errors, "missing stacks: "));
	EXPECT_NE(NULL, strstr(self->capture.errors, "needs musl"));
}

TEST_HARNESS_MAIN
