// SPDX-License-Identifier: GPL-2.0
/* A group's live and cold memory has a shared page once, while any member has it. */
#include "groups.h"

#define COMMON (32 * MIB)
#define PART (8 * MIB)
#define REST (2 * EXEC_PAGES)

static void expect_parts(struct __test_metadata *_metadata,
			 struct wset_sample sample, size_t live, size_t cold)
{
	EXPECT_EXACT(live / PAGE, HEIR_PAGES, sample.live);
	EXPECT_EXACT(cold / PAGE, REST, sample.cold);
}

TEST_CREW(a_file_is_resident_until_its_last_mapping_goes)
{
	int fd = memory_file(COMMON);
	unsigned long starts[WORKERS];
	struct crew crew;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	crew_start(&crew);
	/* Each has it at another place in its page tables. */
	for (int i = 0; i < WORKERS; i++) {
		struct puppet *worker = &crew.workers[i];

		starts[i] = puppet_map(worker, 2 * COMMON, THP_OFF) +
			    i * 77 * PAGE;
		puppet_syscall(worker, SYS_mmap, starts[i], COMMON,
			       PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
			       fd);
		puppet_write(worker, starts[i], COMMON, PAGE);
	}
	id = track_cgroup(&crew.group, .has_step = true, .step = 2);
	for (int i = 0; i < WORKERS; i++)
		puppet_write(&crew.workers[i], starts[i], PART, PAGE);
	expect_parts(_metadata, tick(id), PART, COMMON - PART);
	expect_parts(_metadata, member_last(id, 2, 0), PART, COMMON - PART);

	/* The others keep what one touched and unmapped. */
	puppet_write(&crew.workers[0], starts[0] + PART, PART, PAGE);
	puppet_syscall(&crew.workers[0], SYS_munmap, starts[0], COMMON);
	puppet_exit(&crew.workers[1]);
	expect_parts(_metadata, tick(id), PART, COMMON - PART);
	for (int i = 2; i < WORKERS; i++)
		puppet_syscall(&crew.workers[i], SYS_munmap, starts[i], PART);
	expect_parts(_metadata, tick(id), 0, COMMON - PART);
	tick(id);
	EXPECT_PAGES_BESIDE(2 * PART / PAGE, HEIR_PAGES, last_of(id, 1));
	expect_parts(_metadata, last_of(id, 1), PART, COMMON - 2 * PART);
	expect_parts(_metadata, total_of(id), PART, COMMON - 2 * PART);
}

TEST_PUPPET(inherited_memory_is_resident_once_until_it_is_copied)
{
	unsigned long start = fill(puppet, COMMON);
	uint64_t id = track_tree(puppet->pid);

	tick(id);
	fork_heir(puppet, id);
	expect_parts(_metadata, tick(id), 0, COMMON);
	puppet_write(puppet, start, PART, PAGE);
	expect_parts(_metadata, tick(id), PART, COMMON);
	puppet_hand_back(puppet);
	tick(id);
	expect_parts(_metadata, tick(id), 0, COMMON);
}

TEST_PUPPET(an_inherited_huge_page_is_resident_once)
{
	uint64_t id;

	fill_huge(puppet, COMMON);
	id = track_tree(puppet->pid);
	fork_heir(puppet, id);
	expect_parts(_metadata, tick(id), 0, COMMON);
	expect_parts(_metadata, member_last(id, 2, 0), 0, COMMON);
}

TEST_CREW(generations_of_one_address_are_apart)
{
	char *start = (char *)bequeath(PART);
	struct puppet workers[WORKERS];
	struct cgroup group;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	cgroup_make(&group, GIB);
	/* The first two have one copy, and the last two another. */
	for (int i = 0; i < WORKERS; i++) {
		if (i == 2)
			memset(start, 2, PART);
		puppet_start(&workers[i]);
		cgroup_set(&group, "cgroup.procs", workers[i].pid);
	}
	expect_parts(_metadata, tick(track_cgroup(&group)), 0, 2 * PART);
}

TEST_HARNESS_MAIN
