// SPDX-License-Identifier: GPL-2.0
/* Every kind of memory that a process can map. */
#include <fcntl.h>
#include <linux/memfd.h>

#include "measure.h"

#define HUGETLB_2M(name) "/sys/kernel/mm/hugepages/hugepages-2048kB/" name

static int memory_file(struct puppet *puppet, size_t size, unsigned int flags)
{
	int fd = memfd_create("memory", flags);

	if (fd < 0 || ftruncate(fd, (off_t)size))
		fatal("cannot make a memfd: %m");
	return puppet_lend(puppet, fd);
}

/* Maps 2 MiB of @fd, whose pages are all present before tracking begins. */
static void check_small_pages(TEST_PARAMETERS, int flags, int fd)
{
	unsigned long start = puppet_map_file(puppet, 2 * MIB, flags, fd);
	uint64_t id;

	puppet_read(puppet, start, 2 * MIB, PAGE);
	id = track_manual(puppet->pid);

	puppet_read(puppet, start, 2 * MIB, 4 * PAGE);
	EXPECT_PAGES(128, tick(id));
	puppet_write(puppet, start, 2 * MIB, 2 * PAGE);
	EXPECT_PAGES(256, tick(id));
	puppet_read(puppet, start, 2 * MIB, 8 * PAGE);
	EXPECT_PAGES(64, tick(id));
	EXPECT_PAGES(256, total_of(id));
}

TEST_PUPPET(a_shared_file_counts_by_the_page)
{
	check_small_pages(_metadata, puppet, MAP_SHARED,
			  puppet_lend(puppet, scratch_file(2 * MIB)));
}

TEST_PUPPET(a_private_file_page_and_its_copy_count_once)
{
	check_small_pages(_metadata, puppet, MAP_PRIVATE,
			  puppet_lend(puppet, scratch_file(2 * MIB)));
}

TEST_PUPPET(a_memfd_counts_by_the_page)
{
	check_small_pages(_metadata, puppet, MAP_SHARED,
			  memory_file(puppet, 2 * MIB, 0));
}

TEST_PUPPET(shared_anonymous_memory_counts_by_the_page)
{
	check_small_pages(_metadata, puppet, MAP_SHARED | MAP_ANONYMOUS, -1);
}

/* @start has eight untouched huge pages. */
static void check_huge_pages(TEST_PARAMETERS, unsigned long start)
{
	uint64_t id = track_manual(puppet->pid);

	puppet_write(puppet, start, 6 * HUGE_PAGE, HUGE_PAGE);
	EXPECT_HUGE_PAGES(6, tick(id));
	EXPECT_LE(6 * HUGE_PAGE, target_of(id).rss_bytes);
	puppet_read(puppet, start, 6 * HUGE_PAGE, 2 * HUGE_PAGE);
	EXPECT_HUGE_PAGES(3, tick(id));
	puppet_syscall(puppet, SYS_getpid);
	EXPECT_PAGES(0, tick(id));

	puppet_write(puppet, start + 6 * HUGE_PAGE, 2 * HUGE_PAGE, HUGE_PAGE);
	puppet_syscall(puppet, SYS_munmap, start, 8 * HUGE_PAGE);
	EXPECT_HUGE_PAGES(2, tick(id));
	EXPECT_HUGE_PAGES(8, last_of(id, 1));
	EXPECT_HUGE_PAGES(8, total_of(id));
}

TEST_PUPPET(anonymous_thp_is_a_bound)
{
	allow_thp();
	check_huge_pages(_metadata, puppet,
			 puppet_map(puppet, 8 * HUGE_PAGE, THP_ON));
}

TEST_PUPPET(shmem_thp_is_a_bound)
{
	unsigned long start;

	setting_change(THP_SETTING("shmem_enabled"), "advise");
	start = puppet_map_file(puppet, 8 * HUGE_PAGE, MAP_SHARED,
				memory_file(puppet, 8 * HUGE_PAGE, 0));
	puppet_syscall(puppet, SYS_madvise, start, 8 * HUGE_PAGE,
		       MADV_HUGEPAGE);
	check_huge_pages(_metadata, puppet, start);
}

TEST_PUPPET(a_split_huge_page_counts_by_the_page_again)
{
	unsigned long start = fill_huge(puppet, HUGE_PAGE);
	uint64_t id = track_manual(puppet->pid);

	puppet_write(puppet, start, 100 * PAGE, PAGE);
	EXPECT_HUGE_PAGES(1, tick(id));
	puppet_syscall(puppet, SYS_mprotect, start + HUGE_PAGE - PAGE, PAGE,
		       PROT_READ);
	puppet_write(puppet, start, 100 * PAGE, PAGE);
	EXPECT_PAGES(100, tick(id));
	EXPECT_BETWEEN(512, 512 + OWN_PAGES, total_of(id).pages.value);
}

/* Surplus pages go back by themselves, and leave the machine's pool alone. */
static void allow_hugetlb(void)
{
	const char *limit = HUGETLB_2M("nr_overcommit_hugepages");

	setting_change(limit, "%ld", setting_number(limit) + 8);
}

static unsigned long map_hugetlb(struct puppet *puppet, int flags)
{
	allow_hugetlb();
	return puppet_map_file(puppet, 8 * HUGE_PAGE, flags,
			       memory_file(puppet, 8 * HUGE_PAGE,
					   MFD_HUGETLB | MFD_HUGE_2MB));
}

TEST_PUPPET(private_hugetlb_is_a_bound)
{
	check_huge_pages(_metadata, puppet, map_hugetlb(puppet, MAP_PRIVATE));
}

TEST_PUPPET(shared_hugetlb_is_a_bound)
{
	check_huge_pages(_metadata, puppet, map_hugetlb(puppet, MAP_SHARED));
}

static void map_hugetlb_gib(struct puppet *puppet, unsigned int page_size)
{
	puppet_syscall(puppet, SYS_mmap, GIB_ALIGNED, GIB,
		       PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_NORESERVE | MAP_FIXED_NOREPLACE,
		       memory_file(puppet, GIB, MFD_HUGETLB | page_size));
}

TEST_PUPPET(a_shared_hugetlb_table_is_flagged)
{
	uint64_t id = track_manual(puppet->pid);
	struct wset_sample window;

	allow_hugetlb();
	map_hugetlb_gib(puppet, MFD_HUGE_2MB);
	puppet_write(puppet, GIB_ALIGNED, 2 * HUGE_PAGE, HUGE_PAGE);
	window = tick(id);
	EXPECT_HUGE_PAGES(2, window);
	EXPECT_NO_FLAG(WSET_SAMPLE_SHARED_TABLES, window);

	/* The child's first fault makes it share the table of the whole GiB. */
	puppet_write(puppet, GIB_ALIGNED, 2 * HUGE_PAGE, HUGE_PAGE);
	puppet_hand_over(puppet, HEIR_FORK);
	puppet_read(puppet, GIB_ALIGNED, 1, 1);
	window = tick(id);
	EXPECT_FLAG(WSET_SAMPLE_SHARED_TABLES, window);
	EXPECT_EQ(WSET_KIND_ESTIMATE, window.pages.kind);
	EXPECT_EQ(WSET_UNBOUNDED, window.pages.high);
	puppet_hand_back(puppet);
}

/* An ordinary file of that name stands in for the vCPU, so KVM is not needed. */
TEST_PUPPET(a_process_that_maps_a_vcpu_is_a_virtual_machine)
{
	char directory[] = "/tmp/wset-XXXXXX", path[64];
	int fd;

	ASSERT_NE(NULL, mkdtemp(directory));
	snprintf(path, sizeof(path), "%s/kvm-vcpu:0", directory);
	fd = open(path, O_RDWR | O_CREAT, 0600);
	unlink(path);
	rmdir(directory);
	for (int tree = 0; tree <= 1; tree++) {
		uint64_t id = track_manual(
			puppet->pid, .options = tree ? WSET_OPT_CHILDREN : 0);
		unsigned long vcpu;

		tick(id);
		EXPECT_EQ(0U, target_of(id).unseen);
		vcpu = puppet_map_file(puppet, PAGE, MAP_SHARED,
				       puppet_lend(puppet, fd));
		for (int i = 0; i < 4; i++) {
			fill(puppet, PAGE);
			tick(id);
		}
		EXPECT_EQ(WSET_UNSEEN_GUEST, target_of(id).unseen);
		puppet_syscall(puppet, SYS_munmap, vcpu, PAGE);
		untrack(id);
	}
}

TEST_PUPPET(a_gigantic_page_is_a_bound_from_one_page_up)
{
	struct wset_sample window;
	uint64_t id;

	if (!gigantic_page_available())
		SKIP(return, NO_GIGANTIC_PAGE);
	map_hugetlb_gib(puppet, MFD_HUGE_1GB);
	id = track_manual(puppet->pid);

	for (int i = 0; i < 2; i++) {
		puppet_write(puppet, GIB_ALIGNED + 5 * MIB, 1, 1);
		window = tick(id);
		EXPECT_FLAG(WSET_SAMPLE_GIGANTIC, window);
		EXPECT_EQ(WSET_KIND_BOUND, window.pages.kind);
		EXPECT_EQ(GIB / PAGE, window.huge_pages);
		EXPECT_BETWEEN(0, OWN_PAGES, window.pages.value - GIB / PAGE);
		EXPECT_BETWEEN(1, 1 + OWN_PAGES, window.pages.low);
	}
	puppet_syscall(puppet, SYS_getpid);
	EXPECT_PAGES(0, tick(id));
}

static void check_zero_pages(TEST_PARAMETERS, enum thp thp)
{
	unsigned long start = puppet_map(puppet, 4 * MIB, thp);
	uint64_t id = track_manual(puppet->pid);

	for (int i = 0; i < 2; i++) {
		puppet_read(puppet, start, 4 * MIB, PAGE);
		EXPECT_PAGES(0, tick(id));
		EXPECT_BETWEEN(1024, 1024 + OWN_PAGES,
			       target_of(id).zero_pages);
	}
	ASSERT_EQ(0, smaps_pages(puppet->pid, start, "Rss:"));

	/* The harvests at unmap and at exit must know the zero page too. */
	puppet_read(puppet, start, 4 * MIB, PAGE);
	puppet_syscall(puppet, SYS_munmap, start, 2 * MIB);
	exit_and_await(puppet, id);
	EXPECT_PAGES(0, total_of(id));
}

TEST_PUPPET(the_zero_page_is_in_no_level)
{
	check_zero_pages(_metadata, puppet, THP_OFF);
}

TEST_PUPPET(the_huge_zero_page_is_in_no_level)
{
	allow_thp();
	setting_change(THP_SETTING("use_zero_page"), "1");
	check_zero_pages(_metadata, puppet, THP_ON);
}

TEST_PUPPET(a_write_turns_the_zero_page_into_memory)
{
	unsigned long start = puppet_map(puppet, 2 * MIB, THP_OFF);
	uint64_t id = track_manual(puppet->pid);

	puppet_read(puppet, start, 2 * MIB, PAGE);
	puppet_write(puppet, start, 100 * PAGE, PAGE);
	EXPECT_PAGES(100, tick(id));
}

TEST_PUPPET(pages_made_inaccessible_since_still_count)
{
	uint64_t id = track_manual(puppet->pid);
	unsigned long start = fill(puppet, MIB);

	puppet_syscall(puppet, SYS_mprotect, start, MIB, PROT_NONE);
	EXPECT_PAGES(256, tick(id));
	puppet_syscall(puppet, SYS_mprotect, start, MIB, PROT_READ);
	EXPECT_PAGES(0, tick(id));
	puppet_read(puppet, start, MIB, 2 * PAGE);
	EXPECT_PAGES(128, tick(id));
}

TEST_PUPPET(huge_pages_made_inaccessible_since_still_count)
{
	uint64_t id = track_manual(puppet->pid);
	unsigned long start = fill_huge(puppet, 2 * HUGE_PAGE);

	puppet_syscall(puppet, SYS_mprotect, start, 2 * HUGE_PAGE, PROT_NONE);
	EXPECT_HUGE_PAGES(2, tick(id));
	puppet_syscall(puppet, SYS_getpid);
	EXPECT_PAGES(0, tick(id));
}

TEST_PUPPET(a_scan_faults_nothing_in)
{
	int fd = puppet_lend(puppet, scratch_file(MIB));
	unsigned long file = puppet_map_file(puppet, MIB, MAP_SHARED, fd);
	unsigned long sparse = puppet_map(puppet, GIB, THP_OFF);
	long tables_kib;
	uint64_t id;

	puppet_write(puppet, sparse, GIB, GIB / 64);
	tables_kib = proc_field(puppet->pid, "status", "VmPTE:");
	id = track_manual(puppet->pid);
	puppet_write(puppet, sparse, GIB, GIB / 64);
	EXPECT_PAGES(64, tick(id));
	untrack(id);

	EXPECT_EQ(0, smaps_pages(puppet->pid, file, "Rss:"));
	EXPECT_EQ(64, smaps_pages(puppet->pid, sparse, "Rss:"));
	EXPECT_EQ(tables_kib, proc_field(puppet->pid, "status", "VmPTE:"));
}

TEST_HARNESS_MAIN
