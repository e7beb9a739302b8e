// SPDX-License-Identifier: GPL-2.0
/* When others clear accessed bits, the figures stay right or say otherwise. */
#include <fcntl.h>

#include "harden.h"

#define SIZE (4 * MIB)
#define PAGES (SIZE / PAGE)
#define IDLE_BITMAP "/sys/kernel/mm/page_idle/bitmap"
#define KDAMONDS "/sys/kernel/mm/damon/admin/kdamonds/"
#define CONTEXT KDAMONDS "0/contexts/0/"
#define PFN_MASK (BIT(55) - 1)

struct scene {
	pid_t pid;
	uint64_t id;
	unsigned long start;
};

/* The pages are touched in the open window, and no tick has seen that yet. */
static struct scene set_scene(struct puppet *puppet, unsigned long start)
{
	struct scene scene = { puppet->pid, track_manual(puppet->pid), start };

	puppet_read(puppet, start, SIZE, PAGE);
	return scene;
}

static struct scene anonymous_scene(struct puppet *puppet)
{
	return set_scene(puppet, fill(puppet, SIZE));
}

static void expect_right_or_disturbed(struct __test_metadata *_metadata,
				      struct scene scene)
{
	struct wset_sample window = tick(scene.id);
	bool flagged = right_or_flagged(_metadata, window, PAGES, OWN_PAGES,
					WSET_SAMPLE_DISTURBED);

	TH_LOG("%lu pages for %lu, %s", window.pages.value, PAGES,
	       flagged ? "flagged" : "not flagged");
	right_or_flagged(_metadata, total_of(scene.id), PAGES, OWN_PAGES,
			 WSET_SAMPLE_DISTURBED);
	ticks(scene.id, 3);
	right_or_flagged(_metadata, last_of(scene.id, 1), PAGES, OWN_PAGES,
			 WSET_SAMPLE_DISTURBED);
}

static void expect_enclosed(struct __test_metadata *_metadata,
			    struct wset_sample sample)
{
	TH_LOG("%lu to %lu pages for %lu", sample.pages.low, sample.pages.high,
	       PAGES);
	EXPECT_NO_FLAG(WSET_SAMPLE_MAY_BE_LOW, sample);
	EXPECT_GE(PAGES + OWN_PAGES, sample.pages.low);
	EXPECT_BETWEEN(PAGES, WSET_UNBOUNDED - 1, sample.pages.high);
	EXPECT_EQ(sample.pages.low == sample.pages.high,
		  sample.pages.kind == WSET_KIND_EXACT);
}

/* For those that tell MMU notifiers what they clear. */
static void expect_bounded(struct __test_metadata *_metadata,
			   struct scene scene)
{
	expect_enclosed(_metadata, tick(scene.id));
	expect_enclosed(_metadata, total_of(scene.id));
	ticks(scene.id, 3);
	expect_enclosed(_metadata, last_of(scene.id, 1));
}

/* Before 6.12, MGLRU does not. */
static bool mglru_is_silent(void)
{
	struct utsname system;

	uname(&system);
	return strverscmp(system.release, "6.12") < 0;
}

static void expect_undisturbed(struct __test_metadata *_metadata, uint64_t id)
{
	struct wset_sample window = tick(id);

	EXPECT_PAGES(PAGES, window);
	EXPECT_EQ(0U, window.flags);
}

static long referenced(struct scene scene)
{
	return smaps_pages(scene.pid, scene.start, "Referenced:");
}

TEST_PUPPET(nobody)
{
	struct scene scene = anonymous_scene(puppet);

	/* Reading the bits does not disturb them. */
	EXPECT_EQ((long)PAGES, referenced(scene));
	expect_undisturbed(_metadata, scene.id);
	EXPECT_EQ(0U, total_of(scene.id).flags);
}

static long step_write_data(const unsigned long *arg __attribute__((unused)))
{
	extern char edata[];
	volatile char *last = (volatile char *)((uintptr_t)edata - 1);

	*last = *last;
	return 0;
}

/*
 * The two share every page that neither has written since the fork. A process
 * with no data page of its own gets a false alarm, so as not to miss a real one.
 */
TEST_PUPPET(clear_refs_of_a_sibling)
{
	struct puppet sibling;
	struct scene scene;

	puppet_start(&sibling);
	puppet_run(puppet, step_write_data, 0);
	scene = anonymous_scene(puppet);
	clear_refs(sibling.pid, 1);
	expect_undisturbed(_metadata, scene.id);
}

static void test_clear_refs(TEST_PARAMETERS, struct scene scene, int mode)
{
	clear_refs(scene.pid, mode);
	ASSERT_EQ(0, referenced(scene));
	expect_right_or_disturbed(_metadata, scene);

	/* The flag ends with the trouble, or one scan later. */
	puppet_read(puppet, scene.start, SIZE, PAGE);
	tick(scene.id);
	puppet_read(puppet, scene.start, SIZE, PAGE);
	expect_undisturbed(_metadata, scene.id);
}

TEST_PUPPET(clear_refs_of_all_pages)
{
	test_clear_refs(_metadata, puppet, anonymous_scene(puppet), 1);
}

TEST_PUPPET(clear_refs_of_anonymous_pages)
{
	test_clear_refs(_metadata, puppet, anonymous_scene(puppet), 2);
}

TEST_F_TIMEOUT(wset, clear_refs_of_file_pages, TEST_SECONDS)
{
	int fd = scratch_file(SIZE);
	struct puppet reader;
	unsigned long start;

	puppet_start(&reader);
	start = puppet_map_file(&reader, SIZE, MAP_SHARED, fd);
	puppet_read(&reader, start, SIZE, PAGE);
	test_clear_refs(_metadata, &reader, set_scene(&reader, start), 3);
}

static void test_reclaim(TEST_PARAMETERS, bool mglru)
{
	struct cgroup group;
	struct scene scene;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	if (!swap_available())
		SKIP(return, "there is no swap");
	if (!choose_mglru(mglru))
		SKIP(return, NO_MGLRU);
	cgroup_make(&group, 16 * SIZE);
	cgroup_set(&group, "cgroup.procs", puppet->pid);
	scene = anonymous_scene(puppet);
	/* The write fails if it reclaims less than it was asked to. */
	WAIT_UNTIL((file_write(cgroup_file(&group, "memory.reclaim"), "1M"),
		    smaps_pages(scene.pid, scene.start, "Swap:")));
	if (mglru && mglru_is_silent())
		expect_right_or_disturbed(_metadata, scene);
	else
		expect_bounded(_metadata, scene);
}

TEST_PUPPET(reclaim_with_the_classic_lru)
{
	test_reclaim(_metadata, puppet, false);
}

TEST_PUPPET(reclaim_with_mglru)
{
	test_reclaim(_metadata, puppet, true);
}

static void mark_idle(struct __test_metadata *_metadata, struct scene scene)
{
	uint64_t entries[PAGES];
	int pagemap, bitmap;
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/pagemap", scene.pid);
	pagemap = open(path, O_RDONLY);
	bitmap = open(IDLE_BITMAP, O_WRONLY);
	ASSERT_EQ((ssize_t)sizeof(entries),
		  pread(pagemap, entries, sizeof(entries),
			scene.start / PAGE * sizeof(*entries)));
	for (size_t i = 0; i < PAGES; i++) {
		uint64_t pfn = entries[i] & PFN_MASK, word = BIT(pfn % 64);

		ASSERT_EQ((ssize_t)sizeof(word),
			  pwrite(bitmap, &word, sizeof(word),
				 pfn / 64 * sizeof(word)));
	}
}

TEST_PUPPET(page_idle)
{
	struct scene scene;

	if (access(IDLE_BITMAP, W_OK))
		SKIP(return, "the kernel has no idle page tracking");
	scene = anonymous_scene(puppet);
	mark_idle(_metadata, scene);
	expect_bounded(_metadata, scene);
}

static void stop_damon(const void *unused __attribute__((unused)))
{
	file_write(KDAMONDS "0/state", "off");
}

static void start_damon(struct scene scene)
{
	setting_change(KDAMONDS "nr_kdamonds", "1");
	file_put(KDAMONDS "0/contexts/nr_contexts", "1");
	file_put(CONTEXT "operations", "fvaddr");
	file_put(CONTEXT "monitoring_attrs/intervals/sample_us", "1000");
	file_put(CONTEXT "targets/nr_targets", "1");
	file_put_number(CONTEXT "targets/0/pid_target", scene.pid);
	file_put(CONTEXT "targets/0/regions/nr_regions", "1");
	file_put_number(CONTEXT "targets/0/regions/0/start", scene.start);
	file_put_number(CONTEXT "targets/0/regions/0/end", scene.start + SIZE);
	undo_later(stop_damon, "", 0);
	file_put(KDAMONDS "0/state", "on");
}

TEST_PUPPET(damon)
{
	struct scene scene;
	pid_t kdamond;

	if (access(KDAMONDS, F_OK))
		SKIP(return, "the kernel has no DAMON");
	if (setting_number(KDAMONDS "nr_kdamonds"))
		SKIP(return, "DAMON is in use");
	scene = anonymous_scene(puppet);
	start_damon(scene);
	/* It clears a random page's bit each time that it wakes. */
	kdamond = (pid_t)setting_number(KDAMONDS "0/pid");
	WAIT_UNTIL(proc_field(kdamond, "status", "voluntary_ctxt_switches:") >
		   100);
	stop_damon(NULL);
	expect_bounded(_metadata, scene);
}

static uint64_t width(const struct wset_sample *sample)
{
	return sample->pages.high - sample->pages.low;
}

static int by_width(const void *a, const void *b)
{
	return (width(a) > width(b)) - (width(a) < width(b));
}

static void check_level(struct __test_metadata *_metadata, uint64_t id,
			unsigned int level, bool huge)
{
	size_t count;
	struct wset_sample *samples = samples_of(id, level, &count);
	const struct wset_sample *median = &samples[count / 2];

	for (size_t i = 0; i < count; i++) {
		EXPECT_NO_FLAG(WSET_SAMPLE_MAY_BE_LOW, samples[i]);
		EXPECT_GE(PAGES + OWN_PAGES, samples[i].pages.low);
		EXPECT_LE(PAGES, samples[i].pages.high);
	}
	qsort(samples, count, sizeof(*samples), by_width);
	TH_LOG("level %u: %lu to %lu pages in the median window, %lu to %lu in the widest",
	       level, median->pages.low, median->pages.high,
	       samples[count - 1].pages.low, samples[count - 1].pages.high);
	/* Even undisturbed, a huge page counts as 1 to 512 pages. */
	if (!huge)
		EXPECT_GE(median->pages.low / 20, width(median));
	free(samples);
}

/*
 * Loops over 4 MiB of 1 GiB. Before each window, a little of @group is reclaimed,
 * if there is one. Each window holds whole passes, however slow the machine.
 */
static void test_bounds(TEST_PARAMETERS, bool huge, const struct cgroup *group)
{
	size_t size = kernel_is_checking() ? GIB / 8 : GIB;
	unsigned long start = (huge ? fill_huge : fill)(puppet, size);
	uint64_t id = track_manual(puppet->pid);

	puppet_loop(puppet, start, SIZE, PAGE);
	/* Only a width needs a median of several windows at level 3. */
	for (unsigned int i = 0; i < (huge ? 1U : 4U) << 6; i++) {
		if (group)
			file_write(cgroup_file(group, "memory.reclaim"), "64K");
		puppet_await_pass(puppet);
		sleep_ns(WSET_PERIOD_DEFAULT_NS);
		tick(id);
	}
	puppet_stop_loop(puppet);
	for (unsigned int level = 0; level <= 3; level++)
		check_level(_metadata, id, level, huge);
}

static void test_damon_stat(TEST_PARAMETERS, bool huge)
{
	if (access(DAMON_STAT_SWITCH, F_OK))
		SKIP(return, "the kernel has no DAMON_STAT");
	setting_change(DAMON_STAT_SWITCH, "Y");
	test_bounds(_metadata, puppet, huge, NULL);
}

TEST_PUPPET(damon_stat_leaves_narrow_bounds)
{
	test_damon_stat(_metadata, puppet, false);
}

TEST_PUPPET(damon_stat_leaves_bounds_on_huge_pages)
{
	test_damon_stat(_metadata, puppet, true);
}

static void test_light_reclaim(TEST_PARAMETERS, bool mglru, bool huge)
{
	struct cgroup group;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	if (!swap_available())
		SKIP(return, "there is no swap");
	if (!choose_mglru(mglru))
		SKIP(return, NO_MGLRU);
	if (mglru && mglru_is_silent())
		SKIP(return, "this kernel's MGLRU does not say what it clears");
	cgroup_make(&group, 2 * GIB);
	cgroup_set(&group, "cgroup.procs", puppet->pid);
	test_bounds(_metadata, puppet, huge, &group);
	EXPECT_LT(0, proc_field(puppet->pid, "status", "VmSwap:"));
}

TEST_PUPPET(light_reclaim_with_the_classic_lru_leaves_narrow_bounds)
{
	test_light_reclaim(_metadata, puppet, false, false);
}

TEST_PUPPET(light_reclaim_with_mglru_leaves_narrow_bounds)
{
	test_light_reclaim(_metadata, puppet, true, false);
}

TEST_PUPPET(light_reclaim_with_the_classic_lru_leaves_bounds_on_huge_pages)
{
	test_light_reclaim(_metadata, puppet, false, true);
}

TEST_PUPPET(light_reclaim_with_mglru_leaves_bounds_on_huge_pages)
{
	test_light_reclaim(_metadata, puppet, true, true);
}

TEST_HARNESS_MAIN
