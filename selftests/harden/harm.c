// SPDX-License-Identifier: GPL-2.0
/*
 * Do no harm: in a 256 MiB cgroup with swap, 128 MiB is kept hot beside a
 * stream of file reads, and tracking must not get it evicted.
 *
 * Half of it is anonymous and half is a mapped file, since reclaim may never
 * look at anonymous memory while there is cache to drop. One thread takes turns
 * at the hot memory and the stream, so by the time that reclaim looks at a hot
 * page, a scan has had every chance to take its accessed bit.
 *
 * MGLRU puts what is read() in its oldest generation, which then never empties,
 * and the hot pages are never looked at. So there the stream is mapped too.
 */
#include <sys/param.h>
#include <sys/resource.h>

#include "harden.h"

/* The checking kernel would take minutes for each stream, so it gets less. */
#define LIMIT (kernel_is_checking() ? 32 * MIB : 256 * MIB)
#define HOT_HALF (LIMIT / 4)
#define STREAM (3 * LIMIT)
#define READ_PER_TURN (LIMIT / 16)
/* Two runs can agree by chance, so this much always counts as noise. */
#define LEAST_NOISE 16
/* Harm would show in every run. Noise does not, and only ever adds. */
#define TRIES 3
/* The kernel flushes the whole TLB for an unmap of over 33 pages. */
#define FLUSH_SIZE (64 * PAGE)

enum run {
	UNTRACKED,
	TRACKED,
	ROBBED, /* its accessed bits are cleared, and reclaim is not told */
};

/*
 * Reclaim clears accessed bits without a flush, and an emulator's TLB can hold
 * all the hot pages. They would then look idle, to the untracked runs alone.
 */
static void flush_tlb(void)
{
	munmap(mmap(NULL, FLUSH_SIZE, PROT_READ,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
	       FLUSH_SIZE);
}

/* Returns whether it read the next @size bytes of the stream. */
static bool consume(int fd, bool mapped, size_t offset, size_t size)
{
	static char buffer[64 * KIB];
	volatile char *map;

	if (!mapped) {
		for (size_t done = 0; done < size; done += sizeof(buffer))
			if (read(fd, buffer, sizeof(buffer)) != sizeof(buffer))
				return false;
		return true;
	}
	map = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, (off_t)offset);
	if (map == MAP_FAILED)
		return false;
	for (size_t done = 0; done < size; done += PAGE)
		(void)map[done];
	return !munmap((void *)map, size);
}

static long step_stream(const unsigned long *arg)
{
	const size_t stream = STREAM, turn = READ_PER_TURN, half = HOT_HALF;

	for (size_t done = 0; done < stream; done += turn) {
		flush_tlb();
		for (size_t offset = 0; offset < half; offset += PAGE) {
			*(volatile char *)(arg[1] + offset) = 1;
			(void)*(volatile char *)(arg[2] + offset);
		}
		if (arg[3] == ROBBED &&
		    !file_write("/proc/self/clear_refs", "1"))
			return -errno;
		if (!consume((int)arg[0], arg[4], done, turn))
			return -EIO;
	}
	return 0;
}

static int sparse_file(size_t size)
{
	int fd = scratch_file(0);

	if (ftruncate(fd, (off_t)size))
		fatal("cannot make a sparse file: %m");
	return fd;
}

static long count_of(const struct cgroup *group, const char *key)
{
	return file_field(cgroup_file(group, "memory.stat"), key);
}

static long step_major_faults(const unsigned long *arg __attribute__((unused)))
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_majflt;
}

/* What the stream caused. With readahead, one fault can bring many pages. */
struct harm {
	long faults;
	long refaults;
};

static struct harm run_once(struct __test_metadata *_metadata, enum run run,
			    bool mglru)
{
	static const char *const names[] = { "untracked", "tracked", "robbed" };
	int stream = sparse_file(STREAM), hot_file = sparse_file(HOT_HALF);
	long faults, refaults, reclaimed;
	unsigned long anonymous, mapped;
	struct puppet puppet;
	struct cgroup group;
	uint64_t id = 0;

	cgroup_make(&group, LIMIT);
	puppet_start(&puppet);
	cgroup_set(&group, "cgroup.procs", puppet.pid);
	if (run == TRACKED)
		id = track_timed(puppet.pid, WSET_PERIOD_DEFAULT_NS);
	anonymous = fill(&puppet, HOT_HALF);
	mapped = puppet_map_file(&puppet, HOT_HALF, MAP_SHARED, hot_file);
	puppet_read(&puppet, mapped, HOT_HALF, PAGE);

	faults = -puppet_run(&puppet, step_major_faults, 0);
	EXPECT_EQ(0, puppet_run(&puppet, step_stream, stream, anonymous, mapped,
				run, mglru));
	faults += puppet_run(&puppet, step_major_faults, 0);
	refaults = count_of(&group, "workingset_refault_anon ") +
		   count_of(&group, "workingset_refault_file ");
	reclaimed = count_of(&group, "pgsteal ");
	TH_LOG(" %s: %ld major faults, %ld pages read again, %lu MiB reclaimed",
	       names[run], faults, refaults, reclaimed * PAGE / MIB);

	/* There was real reclaim, and the scans did take the hot pages' bits. */
	EXPECT_LE(2 * LIMIT, reclaimed * PAGE);
	if (run == TRACKED)
		EXPECT_LE(4 * HOT_HALF / PAGE, target_of(id).cleared);
	puppet_kill(&puppet);
	close(stream);
	close(hot_file);
	return (struct harm){ faults, refaults };
}

static long with_noise(long before, long after)
{
	return MAX(before, after) + MAX(labs(before - after), LEAST_NOISE);
}

static bool exceeds(struct harm harm, struct harm bar)
{
	return harm.faults > bar.faults || harm.refaults > bar.refaults;
}

static void compare(struct __test_metadata *_metadata, bool mglru)
{
	struct harm before, tracked, after, bar;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	if (!swap_available())
		SKIP(return, "there is no swap");
	if (!choose_mglru(mglru))
		SKIP(return, NO_MGLRU);
	before = run_once(_metadata, UNTRACKED, mglru);
	/* As on 6.1 and 6.12. Then tracking has nothing left to harm. */
	if (mglru && before.refaults * PAGE > HOT_HALF)
		SKIP(return, "this MGLRU evicts the hot pages even untracked");
	tracked = run_once(_metadata, TRACKED, mglru);
	after = run_once(_metadata, UNTRACKED, mglru);
	bar.faults = with_noise(before.faults, after.faults);
	bar.refaults = with_noise(before.refaults, after.refaults);
	for (int try = 1; try < TRIES && exceeds(tracked, bar); try++)
		tracked = run_once(_metadata, TRACKED, mglru);
	EXPECT_GE(bar.faults, tracked.faults);
	EXPECT_GE(bar.refaults, tracked.refaults);

	/* The trial can show harm. */
	EXPECT_LT(MIN(before.refaults, after.refaults) + LEAST_NOISE,
		  run_once(_metadata, ROBBED, mglru).refaults);
}

TEST_F_TIMEOUT(wset, classic_lru, TEST_SECONDS)
{
	compare(_metadata, false);
}

TEST_F_TIMEOUT(wset, mglru, TEST_SECONDS)
{
	compare(_metadata, true);
}

TEST_HARNESS_MAIN
