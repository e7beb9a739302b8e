/* SPDX-License-Identifier: GPL-2.0 */
/* The netlink client, for calls that are meant to succeed. */
#ifndef SELFTESTS_TRACKING_H
#define SELFTESTS_TRACKING_H

#include "lib/netlink/client.h"

/* This process's connection, opened on first use. Not for threads. */
struct wset_client *client(void);

/* Returns the target's ID. undo_all() untracks it. */
uint64_t track_with(pid_t pid, const struct wset_track_options *options);

/*
 * Further arguments set fields: track_manual(pid, .has_step = true, .step = 1).
 * Both are exact, unless a manual one is given a shift or a budget.
 */
#define track_manual(pid, ...)                                            \
	track_with(pid, &(struct wset_track_options){ .has_period = true, \
						      __VA_ARGS__ })
#define track_timed(pid, period, ...)                                \
	track_manual(pid, .period_ns = (period), .has_budget = true, \
		     __VA_ARGS__)

void untrack(uint64_t id);
/* Returns level 0's last sample. */
struct wset_sample tick(uint64_t id);

struct wset_status status_of_module(void);
struct wset_target target_of(uint64_t id);
struct wset_level level_of(uint64_t id, unsigned int level);
/* Fails if the level has no sample. */
struct wset_sample last_of(uint64_t id, unsigned int level);
struct wset_sample total_of(uint64_t id);
/* The pages that are idle for @seconds, one of WSET_IDLE_SECONDS, at least. */
struct wset_figure idle_for(uint64_t id, uint32_t seconds);
/* The caller frees the result. */
struct wset_sample *samples_of(uint64_t id, unsigned int level, size_t *count);

/* Waits for WSET_STATE_EXITED, which can come after wait4() has returned. */
void await_exit(uint64_t id);

/* For kselftest_harness.h: @low <= @seen <= @high. */
#define EXPECT_BETWEEN(low, high, seen)               \
	do {                                          \
		const uint64_t __value = (seen);      \
                                                      \
		EXPECT_LE((uint64_t)(low), __value);  \
		EXPECT_GE((uint64_t)(high), __value); \
	} while (0)

/* The sample has exactly @count pages, beside at most @own of the puppet's. */
#define EXPECT_PAGES_BESIDE(count, own, sample)                        \
	do {                                                           \
		const struct wset_figure __pages = (sample).pages;     \
                                                                       \
		EXPECT_BETWEEN(count, (count) + (own), __pages.value); \
		EXPECT_EQ((uint32_t)WSET_KIND_EXACT, __pages.kind);    \
	} while (0)
/* The same for any figure, such as a sample's live or cold. */
#define EXPECT_EXACT(count, own, figure) \
	EXPECT_PAGES_BESIDE(count, own,  \
			    (struct wset_sample){ .pages = (figure) })

/* Some number from @count to @count + @own lies between the figure's ends. */
#define EXPECT_ENCLOSED(count, own, figure)                         \
	do {                                                        \
		const struct wset_figure __ends = (figure);         \
                                                                    \
		EXPECT_GE((uint64_t)((count) + (own)), __ends.low); \
		EXPECT_LE((uint64_t)(count), __ends.high);          \
	} while (0)

#define EXPECT_PAGES(count, sample) \
	EXPECT_PAGES_BESIDE(count, OWN_PAGES, sample)

#endif /* SELFTESTS_TRACKING_H */
