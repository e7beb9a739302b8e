// SPDX-License-Identifier: GPL-2.0
/* Merged hints mark the very lines that one hint for each byte would. */
#include "runtime/merge.h"

#include "kselftest_harness.h"

#define BASES 3
#define ACCESSES 100
#define LINES 64

struct lines {
	bool used[BASES][LINES];
};

static void mark(struct lines *lines, const long *alignments,
		 unsigned long base, long offset)
{
	lines->used[base][(LINES / 2 * MERGE_LINE + alignments[base] + offset) /
			  MERGE_LINE] = true;
}

static bool includes(const struct lines *all, const struct lines *some)
{
	for (int base = 0; base < BASES; base++)
		for (int line = 0; line < LINES; line++)
			if (some->used[base][line] && !all->used[base][line])
				return false;
	return true;
}

TEST(random_runs_are_exact)
{
	srandom(1);
	for (int round = 0; round < 3000; round++) {
		long alignments[BASES], spread = 16 << random() % 8;
		unsigned int count = 1 + random() % ACCESSES;
		struct lines hinted = { 0 }, accessed = { 0 };
		struct merge_access run[ACCESSES];
		struct merge_state state = { 0 };

		for (int base = 0; base < BASES; base++)
			alignments[base] = random() % MERGE_LINE;
		for (unsigned int i = 0; i < count; i++) {
			run[i].base = random() % BASES;
			run[i].first = random() % spread - spread / 2;
			run[i].last = run[i].first + (1 << random() % 7) - 1;
		}
		for (unsigned int i = 0; i < count; i++) {
			struct merge_plan plan =
				merge_next(&state, &run[i], count - i);

			if (plan.hint_first)
				mark(&hinted, alignments, run[i].base,
				     plan.first);
			if (plan.hint_last)
				mark(&hinted, alignments, run[i].base,
				     plan.last);
			for (long byte = run[i].first; byte <= run[i].last;
			     byte++)
				mark(&accessed, alignments, run[i].base, byte);
			/* No access comes before its hint. */
			ASSERT_TRUE(includes(&hinted, &accessed));
		}
		ASSERT_TRUE(includes(&accessed, &hinted));
	}
}

static int stores_for_words(unsigned int count, long stride)
{
	struct merge_access run[ACCESSES];
	struct merge_state state = { 0 };
	int stores = 0;

	for (unsigned int i = 0; i < count; i++)
		run[i] = (struct merge_access){ 0, i * stride, i * stride + 7 };
	for (unsigned int i = 0; i < count; i++) {
		struct merge_plan plan = merge_next(&state, &run[i], count - i);

		stores += plan.hint_first + plan.hint_last;
	}
	return stores;
}

/* N lines' worth of bytes may lie in N + 1 lines. */
TEST(neighbours_share_stores)
{
	EXPECT_EQ(2, stores_for_words(8, 0));
	EXPECT_EQ(2, stores_for_words(8, 8));
	EXPECT_EQ(11, stores_for_words(80, 8));
	EXPECT_EQ(11, stores_for_words(80, -8));
}

TEST_HARNESS_MAIN
