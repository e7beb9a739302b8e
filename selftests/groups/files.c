// SPDX-License-Identifier: GPL-2.0
/* Which file a page of the page cache belongs to, whose it is, and its name. */
#include <limits.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "groups.h"
#include "measure/cache.h"

#define SIZE (4 * MIB)
#define MOST_FILES 8
#define FILE_RANGES (WSET_OPT_RANGES | WSET_OPT_FILE_RANGES)

/* What the ranges of level 0 say of each file, by first appearance. */
struct listing {
	uint64_t next;
	size_t count;
	struct listed {
		uint64_t id, read, written;
		struct wset_file_name name;
		char path[WSET_PATH_SIZE];
		bool deleted;
	} files[MOST_FILES];
};

static int list_range(const struct wset_range *range, void *context)
{
	struct listing *listing = context;
	struct listed *file = listing->files;

	listing->next = range->serial + 1;
	if (!range->file || range->level)
		return 0;
	while (file < listing->files + listing->count &&
	       file->id != range->file)
		file++;
	if (file == listing->files + listing->count) {
		if (!(range->flags & WSET_RANGE_NAME) ||
		    listing->count++ == MOST_FILES)
			return -EPROTO;
		file->id = range->file;
	}
	if (range->flags & WSET_RANGE_NAME) {
		file->name = range->name;
		file->deleted = range->flags & WSET_RANGE_DELETED;
		snprintf(file->path, sizeof(file->path), "%s",
			 range->name.path);
	}
	for (size_t w = 0; w < WSET_RANGE_WORDS; w++)
		*(range->flags & WSET_RANGE_READ ? &file->read :
						   &file->written) +=
			__builtin_popcountll(range->bitmap[w]);
	return 0;
}

static void tick_and_list(uint64_t id, struct listing *listing)
{
	tick(id);
	if (wset_client_ranges(client(), WSET_BY_ID(id), listing->next,
			       list_range, listing))
		fatal("a file's pages came before its name");
}

static void shell(const char *command)
{
	if (system(command))
		fatal("%s failed", command);
}

static void remove_directory(const void *path)
{
	char command[PATH_MAX];

	snprintf(command, sizeof(command), "rm -rf '%s'", (const char *)path);
	shell(command);
}

/* Enters a new directory and a mount namespace, with a new file system on fs/. */
static void enter_file_system(void)
{
	char path[PATH_MAX / 2];

	snprintf(path, sizeof(path), "%s/files.XXXXXX",
		 getenv("WSET_SCRATCH") ?: "/var/tmp");
	if (!mkdtemp(path) || chdir(path) || unshare(CLONE_NEWNS) ||
	    mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL))
		fatal("cannot make a place for mounts: %m");
	undo_later(remove_directory, path, strlen(path) + 1);
	shell("mkdir fs && truncate -s 16M image && PATH=$PATH:/usr/sbin mkfs.ext4 -q -b 4096 -O ^has_journal image && mount -o loop image fs");
}

static int open_sized(const char *path, size_t size)
{
	int fd = open(path, O_CREAT | O_RDWR | O_CLOEXEC, 0600);

	if (fd < 0 || ftruncate(fd, (off_t)size))
		fatal("cannot make %s: %m", path);
	return fd;
}

/* Has the puppet read all of @fd, and closes that on both sides. */
static void read_and_close(struct puppet *puppet, int fd, size_t size)
{
	int lent = puppet_lend(puppet, fd);

	puppet_pread(puppet, lent, 0, size);
	puppet_syscall(puppet, SYS_close, lent);
	close(fd);
}

TEST_CREW(each_cgroup_that_reads_a_file_has_it_and_their_parent_once)
{
	struct cgroup parent, groups[2];
	struct puppet readers[2];
	uint64_t ids[2], id;
	int fd = scratch_file(3 * MIB);

	if (!cgroups_available() || !cache_is_seen())
		SKIP(return, "needs cgroups and Linux 6.12");
	cgroup_make(&parent, GIB);
	for (int i = 0; i < 2; i++) {
		cgroup_make_below(&groups[i], &parent);
		puppet_start(&readers[i]);
		cgroup_set(&groups[i], "cgroup.procs", readers[i].pid);
		ids[i] = track_cgroup(&groups[i]);
	}
	id = track_cgroup(&parent);
	for (int i = 0; i < 2; i++) {
		puppet_pread(&readers[i], fd, i * MIB, 2 * MIB);
		EXPECT_CACHE(2 * MIB / PAGE, tick(ids[i]));
	}
	EXPECT_CACHE(3 * MIB / PAGE, tick(id));
	EXPECT_FALSE(member_last(id, 1, 0).has_cache);

	/* The test wrote it, so it is charged to neither; and one only maps it. */
	puppet_read(&readers[0],
		    puppet_map_file(&readers[0], MIB, MAP_SHARED, fd), MIB,
		    PAGE);
	puppet_pread(&readers[1], fd, 0, 3 * MIB);
	EXPECT_CACHE(3 * MIB / PAGE, tick(ids[1]));
	EXPECT_CACHE(2 * MIB / PAGE, tick(id));
}

TEST_CACHE(a_name_follows_renames_and_deletion)
{
	uint64_t id = track_manual(puppet->pid, .options = FILE_RANGES);
	static struct listing listing;
	const struct listed *file = listing.files;
	struct stat facts;
	int fd, lent;

	enter_file_system();
	ASSERT_EQ(0, mkdir("fs/a\nb", 0700));
	fd = open_sized("fs/a\nb/first", SIZE);
	ASSERT_EQ(0, fstat(fd, &facts));
	lent = puppet_lend(puppet, fd);
	puppet_pread(puppet, lent, 0, SIZE);
	tick_and_list(id, &listing);
	EXPECT_STREQ("/a\nb/first", file->path);
	EXPECT_EQ(facts.st_ino, file->name.inode);
	EXPECT_EQ(facts.st_dev, file->name.device);
	EXPECT_EQ(SIZE, file->name.size);
	EXPECT_EQ(SIZE / PAGE, file->read);

	ASSERT_EQ(0, rename("fs/a\nb/first", "fs/second"));
	puppet_syscall(puppet, SYS_pwrite64, lent, fill(puppet, PAGE), 1, 0);
	tick_and_list(id, &listing);
	EXPECT_STREQ("/second", file->path);
	EXPECT_EQ(1U, file->written);
	EXPECT_FALSE(file->deleted);

	ASSERT_EQ(0, unlink("fs/second"));
	puppet_pread(puppet, lent, 0, PAGE);
	tick_and_list(id, &listing);
	EXPECT_STREQ("/second", file->path);
	EXPECT_TRUE(file->deleted);
	EXPECT_EQ(1U, listing.count);
	puppet_syscall(puppet, SYS_close, lent);
	close(fd);
	ASSERT_EQ(0, umount("fs"));
}

TEST_CACHE(a_path_that_is_too_long_keeps_its_end)
{
	uint64_t id = track_manual(puppet->pid, .options = FILE_RANGES);
	static struct listing listing;
	const char *path = listing.files[0].path;
	char name[NAME_MAX + 1] = "";
	int top;

	enter_file_system();
	top = open(".", O_PATH | O_CLOEXEC);
	memset(name, 'd', NAME_MAX);
	ASSERT_EQ(0, chdir("fs"));
	for (int i = 0; i < 20; i++)
		ASSERT_EQ(0, mkdir(name, 0700) ?: chdir(name));
	read_and_close(puppet, open_sized("end", PAGE), PAGE);
	tick_and_list(id, &listing);
	EXPECT_EQ(15U * (NAME_MAX + 1) + 3, strlen(path));
	EXPECT_EQ('d', path[0]);
	EXPECT_STREQ("/end", strrchr(path, '/'));
	ASSERT_EQ(0, fchdir(top) ?: umount("fs"));
}

TEST_CACHE(a_reused_inode_is_another_file_and_the_unmount_succeeds)
{
	uint64_t id = track_manual(puppet->pid, .options = FILE_RANGES);
	static struct listing listing;

	enter_file_system();
	read_and_close(puppet, open_sized("fs/old", SIZE), SIZE);
	ASSERT_EQ(0, unlink("fs/old"));
	sync();
	read_and_close(puppet, open_sized("fs/new", SIZE), SIZE);
	ASSERT_EQ(0, umount("fs"));

	tick_and_list(id, &listing);
	EXPECT_CACHE(2 * SIZE / PAGE, total_of(id));
	ASSERT_EQ(2U, listing.count);
	EXPECT_EQ(listing.files[0].name.inode, listing.files[1].name.inode);
	EXPECT_STREQ("/old", listing.files[0].path);
	EXPECT_STREQ("/new", listing.files[1].path);
}

TEST_CACHE(a_file_whose_inode_was_evicted_is_the_same)
{
	uint64_t id = track_manual(puppet->pid);

	if (!machine_is_disposable())
		SKIP(return, "drops the caches: needs WSET_DISPOSABLE=1");
	enter_file_system();
	read_and_close(puppet, open_sized("fs/data", SIZE), SIZE);
	sync();
	file_put("/proc/sys/vm/drop_caches", "2");
	/* It takes the place in memory that the first had. */
	open_sized("fs/other", 0);
	read_and_close(puppet, open_sized("fs/data", SIZE), SIZE);
	EXPECT_CACHE(SIZE / PAGE, tick(id));
	ASSERT_EQ(0, umount2("fs", MNT_DETACH));
}

/* As on btrfs and squashfs, nothing tells it from another file that is alike. */
TEST_CACHE(one_without_a_generation_may_count_again_and_says_so)
{
	uint64_t id = track_manual(puppet->pid);

	if (!machine_is_disposable())
		SKIP(return, "drops the caches: needs WSET_DISPOSABLE=1");
	enter_file_system();
	close(open_sized("fs/data", SIZE));
	shell("umount fs && PATH=$PATH:/usr/sbin debugfs -w -R 'sif data generation 0' image 2>/dev/null && mount -o loop image fs");
	read_and_close(puppet, open_sized("fs/data", SIZE), SIZE);
	sync();
	file_put("/proc/sys/vm/drop_caches", "2");
	for (char name[] = "fs/a"; name[3] <= 'z'; name[3]++)
		open_sized(name, 0);
	read_and_close(puppet, open_sized("fs/data", SIZE), SIZE);
	EXPECT_EQ(SIZE / PAGE, tick(id).cache.low);
	EXPECT_EQ(SIZE / PAGE, total_of(id).cache.low);
	ASSERT_EQ(0, umount2("fs", MNT_DETACH));
}

TEST_CACHE(overlayfs_gives_the_file_of_the_layer)
{
	uint64_t id = track_manual(puppet->pid, .options = FILE_RANGES);
	static struct listing listing;
	int fd;

	enter_file_system();
	shell("mkdir top fs/lower fs/upper fs/work");
	close(open_sized("fs/lower/data", SIZE));
	if (mount("overlay", "top", "overlay", 0,
		  "lowerdir=fs/lower,upperdir=fs/upper,workdir=fs/work"))
		SKIP(umount("fs"); return, "the kernel has no overlayfs");
	fd = puppet_lend(puppet, open("top/data", O_RDONLY));
	puppet_read(puppet,
		    puppet_syscall(puppet, SYS_mmap, 0, MIB, PROT_READ,
				   MAP_SHARED, fd, 0),
		    MIB, PAGE);
	puppet_pread(puppet, fd, 0, SIZE);
	read_and_close(puppet, open("fs/lower/data", O_RDONLY), SIZE);

	tick_and_list(id, &listing);
	EXPECT_CACHE((SIZE - MIB) / PAGE, total_of(id));
	ASSERT_EQ(1U, listing.count);
	EXPECT_STREQ("/lower/data", listing.files[0].path);
	ASSERT_EQ(0, umount2("top", MNT_DETACH) ?: umount2("fs", MNT_DETACH));
}

TEST_CACHE(a_recorder_that_does_not_ask_gets_no_file)
{
	uint64_t id = track_manual(puppet->pid, .options = WSET_OPT_RANGES);
	static struct listing listing;

	read_and_close(puppet, sparse_file(SIZE), SIZE);
	tick_and_list(id, &listing);
	EXPECT_CACHE(SIZE / PAGE, total_of(id));
	EXPECT_LT(0U, listing.next);
	EXPECT_EQ(0U, listing.count);
}

static long step_many_files(const unsigned long *arg)
{
	for (unsigned long i = 0; i < arg[1]; i++) {
		int fd = openat((int)arg[0], ".", O_TMPFILE | O_RDWR, 0600);
		char byte;

		if (fd < 0 || ftruncate(fd, 1) || read(fd, &byte, 1) != 1)
			return -errno;
		close(fd);
	}
	return 0;
}

/* $WSET_FILES=1000000 tries that many, at the default limits. */
TEST_CACHE(many_small_files_take_bounded_memory)
{
	const char *asked = getenv("WSET_FILES");
	uint64_t files = asked ? strtoull(asked, NULL, 10) : 3000, id, most;
	int directory = open(getenv("WSET_SCRATCH") ?: "/var/tmp", O_PATH);
	int fd = puppet_lend(puppet, sparse_file(SIZE));
	struct wset_sample window;

	if (!asked)
		setting_change(WSET_PARAMETER("max_target_mb"), "2");
	most = status_of_module().max_target_bytes / 2;
	id = track_manual(puppet->pid);
	puppet_pread(puppet, fd, 0, SIZE);
	ASSERT_EQ(0, puppet_run(puppet, step_many_files,
				puppet_lend(puppet, directory), files));
	EXPECT_GE(most, target_of(id).node_bytes);
	/* By now this file has become a number, and it counts again. */
	puppet_pread(puppet, fd, 0, SIZE);
	window = tick(id);
	TH_LOG("%lu pages (%lu to %lu), in %lu KiB", window.cache.value,
	       window.cache.low, window.cache.high,
	       target_of(id).node_bytes / KIB);
	EXPECT_EQ(0U, window.flags);
	EXPECT_ENCLOSED(files + SIZE / PAGE, 0, window.cache);
	EXPECT_ENCLOSED(files + SIZE / PAGE, 0, total_of(id).cache);
	if (window.cache.high != WSET_UNBOUNDED)
		EXPECT_EQ(files + 2 * SIZE / PAGE, window.cache.high);
}

TEST_HARNESS_MAIN
