// SPDX-License-Identifier: GPL-2.0
/* A program behaves under record --stacks as it does alone. */
#include "capture.h"
#include "common/check.h"
#include "kselftest_harness.h"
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
