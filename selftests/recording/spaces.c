// SPDX-License-Identifier: GPL-2.0
/* Mappings over time, against a plain list. */
#include "lib/recording/spaces.h"

#include <glib.h>

#include "common/check.h"
#include "common/harness.h"
#include "lib/recording/records.h"

#define PAGES 300
/* A trie at once; a tenth of it gets one on the way, and a 30th never. */
#define MAPPINGS 600
#define TIMES 40
/* Astride a large power of two, where the trie's paths part. */
#define BASE ((1UL << 46) - PAGES / 2 * PAGE)

static const struct wset_mapping *map(struct wset_spaces *spaces, pid_t pid,
				      uint64_t time_ns, uint64_t page,
				      uint64_t pages)
{
	struct wset_mapping mapping = { time_ns, pid, BASE + page * PAGE,
					.end = BASE + (page + pages) * PAGE };

	return wset_spaces_map(spaces, &mapping);
}

static const struct wset_space *begin(struct wset_spaces *spaces, pid_t pid,
				      uint64_t time_ns, enum wset_origin origin)
{
	struct wset_process process = { time_ns, pid, pid - 1, origin, "x" };

	return wset_spaces_begin(spaces, &process);
}

static const struct wset_mapping *search(const struct wset_mapping *const *list,
					 uint64_t address, uint64_t time_ns)
{
	const struct wset_mapping *before = NULL, *after = NULL;

	for (size_t i = 0; list[i]; i++) {
		const struct wset_mapping *one = list[i];

		if (address < one->start || address >= one->end)
			continue;
		if (one->time_ns > time_ns) {
			if (!after || one->time_ns < after->time_ns)
				after = one;
		} else if (!before || one->time_ns >= before->time_ns) {
			before = one;
		}
	}
	return before ? before : after;
}

/* An earlier end would be right too, but cost every reader more look-ups. */
static uint64_t next_edge(const struct wset_mapping *const *list,
			  uint64_t address)
{
	uint64_t edge = WSET_MAX_ADDRESS;

	for (size_t i = 0; list[i]; i++) {
		if (list[i]->start > address)
			edge = MIN(edge, list[i]->start);
		if (list[i]->end > address)
			edge = MIN(edge, list[i]->end);
	}
	return edge;
}

static size_t count_errors(const struct wset_space *space,
			   const struct wset_mapping *const *list,
			   uint64_t time_ns)
{
	uint64_t limit = BASE + 2 * PAGES * PAGE;
	size_t errors = 0;

	for (uint64_t at = BASE - PAGE, end; at < limit;) {
		const struct wset_mapping *found =
			wset_space_lookup(space, at, time_ns, &end);

		if (end != next_edge(list, at))
			return errors + 1;
		for (; at < MIN(end, limit); at += PAGE)
			errors += found != search(list, at, time_ns);
	}
	return errors;
}

TEST(lookups_agree_with_a_plain_list)
{
	static const size_t counts[] = { MAPPINGS, MAPPINGS / 10,
					 MAPPINGS / 30 };

	for (uint32_t seed = 0; seed < 30; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		struct wset_spaces *spaces = wset_spaces_new();
		const struct wset_space *space =
			begin(spaces, 1, 0, WSET_ORIGIN_EXEC);
		const struct wset_mapping *list[MAPPINGS + 1] = { NULL };

		for (size_t i = 0; i < counts[seed % 3]; i++)
			list[i] = map(spaces, 1, g_rand_int(random) % TIMES,
				      g_rand_int(random) % PAGES,
				      1 + g_rand_int(random) % (1 + seed * 6));
		for (uint64_t time_ns = 0; time_ns <= TIMES; time_ns++)
			ASSERT_EQ(0U, count_errors(space, list, time_ns));
		wset_spaces_free(spaces);
	}
}

TEST(a_fork_inherits_what_was_there_and_an_exec_nothing)
{
	struct wset_spaces *spaces = wset_spaces_new();
	const struct wset_space *parent = begin(spaces, 1, 0, WSET_ORIGIN_EXEC);
	const struct wset_mapping *old = map(spaces, 1, 10, 0, 8);
	const struct wset_space *child = begin(spaces, 2, 20, WSET_ORIGIN_FORK);
	const struct wset_mapping *parents = map(spaces, 1, 30, 0, 8);
	const struct wset_mapping *own = map(spaces, 2, 40, 4, 1);
	const struct wset_space *anew = begin(spaces, 2, 50, WSET_ORIGIN_EXEC);
	uint64_t end;

	EXPECT_EQ(parents, wset_space_lookup(parent, BASE, 45, NULL));
	EXPECT_EQ(old, wset_space_lookup(child, BASE, 45, &end));
	EXPECT_LE(end, own->start);
	EXPECT_EQ(old, wset_space_lookup(child, own->start, 35, NULL));
	EXPECT_EQ(own, wset_space_lookup(child, own->start, 45, NULL));
	EXPECT_EQ(NULL, wset_space_lookup(anew, BASE, 55, NULL));
	EXPECT_EQ(child, wset_spaces_find(spaces, 2, 0));
	EXPECT_EQ(child, wset_spaces_find(spaces, 2, 49));
	EXPECT_EQ(anew, wset_spaces_find(spaces, 2, 50));
	EXPECT_EQ(NULL, wset_spaces_find(spaces, 3, 50));
	EXPECT_EQ(anew, begin(spaces, 2, 60, WSET_ORIGIN_EXIT));
	EXPECT_EQ(0U, parent->end_ns);
	EXPECT_EQ(50U, child->end_ns);
	EXPECT_EQ(60U, anew->end_ns);
	EXPECT_EQ(3U, wset_spaces_count(spaces));
	wset_spaces_free(spaces);
}

static void count_pids(const struct wset_space *space G_GNUC_UNUSED, bool last,
		       void *count)
{
	*(size_t *)count += last;
}

TEST(a_space_is_forgotten_once_nothing_inherits_from_it)
{
	struct wset_spaces *spaces = wset_spaces_new();
	const struct wset_space *child, *anew;
	const struct wset_mapping *old;
	size_t pids = 0;

	begin(spaces, 1, 0, WSET_ORIGIN_EXEC);
	old = map(spaces, 1, 10, 0, 8);
	child = begin(spaces, 2, 20, WSET_ORIGIN_FORK);
	begin(spaces, 1, 30, WSET_ORIGIN_EXIT);
	anew = begin(spaces, 2, 50, WSET_ORIGIN_EXEC);
	wset_spaces_forget(spaces, 50, count_pids, &pids);
	EXPECT_EQ(3U, wset_spaces_count(spaces));
	EXPECT_EQ(old, wset_space_lookup(child, BASE, 45, NULL));
	for (int i = 0; i < 2; i++)
		wset_spaces_forget(spaces, 51, count_pids, &pids);
	EXPECT_EQ(1U, pids);
	EXPECT_EQ(NULL, wset_spaces_find(spaces, 1, 0));
	EXPECT_EQ(anew, wset_spaces_find(spaces, 2, 0));
	ASSERT_EQ(1U, wset_spaces_count(spaces));
	EXPECT_EQ(anew, wset_spaces_at(spaces, anew->number));
	wset_spaces_free(spaces);
}

/* Each maps its own page over the first one's file, forks the next, and exits. */
TEST(a_relay_of_forks_keeps_its_mappings_and_not_its_ancestors)
{
	struct wset_mapping file = {
		1, 1, BASE, BASE + PAGES * PAGE, .offset = PAGE, .path = "/file"
	};
	struct wset_spaces *spaces = wset_spaces_new();
	const struct wset_space *last = begin(spaces, 1, 0, WSET_ORIGIN_EXEC);
	size_t pids = 0;

	wset_spaces_map(spaces, &file);
	for (pid_t pid = 1; pid <= 100; pid++) {
		map(spaces, pid, 10 * pid, 2 * pid, 1);
		last = begin(spaces, pid + 1, 10 * pid + 1, WSET_ORIGIN_FORK);
		begin(spaces, pid, 10 * pid + 2, WSET_ORIGIN_EXIT);
		wset_spaces_forget(spaces, 10 * pid + 3, count_pids, &pids);
		ASSERT_GT(20U, wset_spaces_count(spaces));
	}
	for (uint64_t page = 0; page < PAGES; page++) {
		uint64_t address = BASE + page * PAGE;
		const struct wset_mapping *found =
			wset_space_lookup(last, address, 2000, NULL);

		ASSERT_NE(NULL, found);
		if (page && page <= 200 && page % 2 == 0) {
			EXPECT_STREQ("", found->path);
			continue;
		}
		EXPECT_STREQ("/file", found->path);
		EXPECT_EQ((page + 1) * PAGE,
			  found->offset + address - found->start);
	}
	EXPECT_EQ(NULL, wset_space_lookup(last, file.end, 2000, NULL));
	wset_spaces_free(spaces);
}

TEST_HARNESS_MAIN
