// SPDX-License-Identifier: GPL-2.0
/* What a recorder is told: which pages were touched, and which are resident. */
#include "groups.h"

#define SIZE (4 * MIB)
#define PAGES (SIZE / PAGE)
#define RESIDENT WSET_LEVELS

/* Counts the ranges' pages at one level, or in the censuses. */
struct tally {
	unsigned int level;
	uint64_t index;
	unsigned long start, size, stride; /* the pages that are expected */

	uint64_t expected, others, repeats, huge, lines;
	uint64_t ranges, next, gaps;
	struct wset_range last;
};

static int count_range(const struct wset_range *range, void *context)
{
	bool resident = range->flags & WSET_RANGE_RESIDENT;
	const uint64_t *lines = range->lines;
	struct tally *tally = context;

	tally->gaps += range->serial - tally->next;
	tally->next = range->serial + 1;
	tally->ranges++;
	if ((resident ? RESIDENT : range->level) != tally->level ||
	    range->index != tally->index)
		return 0;
	for (unsigned int page = 0; page < WSET_RANGE_PAGES; page++) {
		unsigned long offset = range->address + page * PAGE -
				       tally->start;
		uint64_t hints;

		if (!(range->bitmap[page / 64] >> page % 64 & 1))
			continue;
		hints = lines ? *lines++ : 0;
		tally->repeats += range->repeats[page / 64] >> page % 64 & 1;
		if (offset >= tally->size || offset % (tally->stride ?: PAGE)) {
			tally->others++;
			continue;
		}
		tally->expected++;
		tally->huge += !!(range->flags & WSET_RANGE_HUGE);
		tally->lines |= hints;
		tally->last = *range;
	}
	return 0;
}

static struct tally count(uint64_t id, struct tally tally)
{
	if (wset_client_ranges(client(), WSET_BY_ID(id), tally.next,
			       count_range, &tally))
		fatal("ranges: %s", wset_client_message(client()));
	return tally;
}

#define COUNT(id, ...) count(id, (struct tally){ __VA_ARGS__ })
#define track_ranges(pid) track_manual(pid, .options = WSET_OPT_RANGES)

TEST_PUPPET(each_window_names_its_pages)
{
	unsigned long start = fill(puppet, SIZE);
	uint64_t id = track_ranges(puppet->pid);
	struct tally tally;

	puppet_write(puppet, start, SIZE, 8 * PAGE);
	tick(id);
	puppet_write(puppet, start, SIZE, 4 * PAGE);
	tick(id);
	puppet_syscall(puppet, SYS_munmap, start, SIZE);
	ticks(id, 2);

	tally = COUNT(id, .start = start, .size = SIZE, .stride = 8 * PAGE);
	EXPECT_EQ(PAGES / 8, tally.expected);
	EXPECT_GE(OWN_PAGES, tally.others);
	EXPECT_EQ(puppet->pid, tally.last.pid);
	tally = COUNT(id, .level = 1, .start = start, .size = SIZE,
		      .stride = 4 * PAGE);
	EXPECT_EQ(PAGES / 4, tally.expected);
	EXPECT_EQ(last_of(id, 1).pages.value, tally.expected + tally.others);
	EXPECT_EQ(0U,
		  COUNT(id, .index = 2, .start = start, .size = SIZE).expected);
	EXPECT_EQ(0U, tally.gaps);
}

TEST_PUPPET(an_exec_starts_another_address_space)
{
	uint64_t id = track_ranges(puppet->pid);
	unsigned long start;
	struct tally tally;

	fill(puppet, SIZE);
	puppet_exec(puppet);
	tick(id);
	start = fill(puppet, SIZE);
	exit_and_await(puppet, id);

	tally = COUNT(id, .index = 1, .start = start, .size = SIZE);
	EXPECT_EQ(PAGES, tally.expected);
	EXPECT_EQ(1U, tally.last.execs);
	EXPECT_EQ(total_of(id).pages.value, COUNT(id, .level = 6).others);
	EXPECT_LE(2 * PAGES, total_of(id).pages.value);
}

TEST_PUPPET(a_census_has_what_is_resident)
{
	unsigned long start = fill(puppet, 2 * SIZE);
	uint64_t id = track_ranges(puppet->pid);
	struct tally tally;

	puppet_syscall(puppet, SYS_madvise, start + SIZE, SIZE, MADV_DONTNEED);
	puppet_read(puppet, start + SIZE, SIZE, PAGE);
	tick(id);
	tally = COUNT(id, .level = RESIDENT, .start = start, .size = 2 * SIZE);
	EXPECT_EQ(PAGES, tally.expected);
	EXPECT_EQ(proc_field(puppet->pid, "smaps_rollup", "Rss:") * KIB / PAGE,
		  tally.expected + tally.others);
	EXPECT_EQ(last_of(id, 0).end_ns, tally.last.time_ns);

	/* None while it sleeps, and one at the end. */
	tick(id);
	exit_and_await(puppet, id);
	EXPECT_EQ(PAGES, COUNT(id, .level = RESIDENT, .start = start,
			       .size = 2 * SIZE, .next = tally.next)
				 .expected);
}

TEST_PUPPET(huge_pages_are_marked)
{
	uint64_t id = track_ranges(puppet->pid);
	unsigned long start = fill_huge(puppet, SIZE);

	tick(id);
	EXPECT_EQ(PAGES, COUNT(id, .start = start, .size = SIZE).huge);
	EXPECT_EQ(PAGES,
		  COUNT(id, .level = RESIDENT, .start = start, .size = SIZE)
			  .expected);
}

TEST_PUPPET(lines_come_with_their_pages)
{
	unsigned long start = puppet_map(puppet, SIZE, THP_OFF);
	uint64_t id;

	shadow_start(puppet, 0);
	id = track_ranges(puppet->pid);
	shadow_write(puppet, start + 5 * LINE, SIZE - 5 * LINE, PAGE);
	shadow_write(puppet, start + PAGE + 63 * LINE, 1, PAGE);
	tick(id);
	EXPECT_EQ(1ULL << 5,
		  COUNT(id, .start = start, .size = SIZE, .stride = 2 * PAGE)
			  .lines);
	EXPECT_EQ(1ULL << 5 | 1ULL << 63,
		  COUNT(id, .start = start + PAGE, .size = PAGE).lines);
	EXPECT_EQ(0U, COUNT(id, .level = RESIDENT, .start = WSET_HINTS_SHADOW,
			    .size = WSET_HINTS_SHADOW_SIZE)
			      .expected);
}

TEST_PUPPET(a_runtimes_own_memory_is_left_out)
{
	uint64_t id = track_ranges(puppet->pid);

	puppet_syscall(puppet, SYS_mmap, WSET_RUNTIME_AREA, SIZE,
		       PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1);
	puppet_syscall(puppet, SYS_madvise, WSET_RUNTIME_AREA, SIZE,
		       MADV_NOHUGEPAGE);
	/* A program that merely has memory there is counted. */
	puppet_write(puppet, WSET_RUNTIME_AREA, SIZE, PAGE);
	EXPECT_PAGES(PAGES, tick(id));

	puppet_syscall(puppet, SYS_madvise, WSET_RUNTIME_AREA, SIZE,
		       MADV_DONTDUMP);
	puppet_write(puppet, WSET_RUNTIME_AREA, SIZE, PAGE);
	EXPECT_PAGES(0, tick(id));
	EXPECT_EQ(PAGES, COUNT(id, .level = RESIDENT,
			       .start = WSET_RUNTIME_AREA, .size = SIZE)
				 .expected);
}

TEST_F_TIMEOUT(wset, repeats_make_a_groups_ranges_add_up, TEST_SECONDS)
{
	unsigned long start = bequeath(SIZE);
	struct tally tally;
	struct crew crew;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	crew_start(&crew);
	id = track_cgroup(&crew.group, .options = WSET_OPT_RANGES);
	for_each_worker(worker, &crew)
		puppet_read(worker, start, SIZE, PAGE);
	tick(id);
	tally = COUNT(id, .start = start, .size = SIZE);
	EXPECT_EQ(WORKERS * PAGES, tally.expected);
	EXPECT_EQ(last_of(id, 0).pages.value,
		  tally.expected + tally.others - tally.repeats);
}

TEST_PUPPET(what_finds_no_room_is_counted_and_reading_makes_room)
{
	unsigned long start = puppet_map(puppet, 512 * MIB, THP_OFF);
	uint64_t id = track_ranges(puppet->pid), bytes, lost;
	struct tally tally;

	setting_change(WSET_PARAMETER("max_target_mb"), "1");
	for (int i = 0; i < 64 && !target_of(id).ranges_lost; i++) {
		puppet_write(puppet, start, 512 * MIB, HUGE_PAGE);
		tick(id);
	}
	bytes = target_of(id).series_bytes;
	lost = target_of(id).ranges_lost;
	ASSERT_LT(0U, lost);
	EXPECT_GE(MIB / 2, bytes);

	tally = COUNT(id);
	EXPECT_EQ(0U, COUNT(id, .next = tally.next).ranges);
	EXPECT_GT(bytes / 4, target_of(id).series_bytes);
	puppet_write(puppet, start, PAGE, PAGE);
	tick(id);
	EXPECT_EQ(lost, tally.gaps + COUNT(id, .next = tally.next).gaps);
}

TEST_PUPPET(there_are_none_unless_asked_for)
{
	struct wset_track_options both = { .options = WSET_OPT_RANGES |
						      WSET_OPT_NO_SNAPSHOTS };
	uint64_t id;

	EXPECT_EQ(-EINVAL,
		  wset_client_track(client(), puppet->pid, &both, NULL));
	id = track_manual(puppet->pid);
	fill(puppet, SIZE);
	tick(id);
	EXPECT_EQ(0U, COUNT(id).ranges);
}

TEST_HARNESS_MAIN
