// SPDX-License-Identifier: GPL-2.0
/* How the recorder names files: mount tables, and its memory. */
#include <malloc.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "cli/record/mounts.h"
#include "cli/record/source_files.h"
#include "kselftest_harness.h"
#include "support.h"

#define DISK makedev(8, 1)
#define MANY_FILES 1000000

static const char host[] = "20 25 0:5 / /run rw - tmpfs none rw\n"
			   "25 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
			   "26 25 8:2 / /srv/hidden rw - ext4 /dev/sda2 rw\n"
			   "27 25 8:3 / /srv rw - ext4 /dev/sda3 rw\n";

static const char container[] =
	"90 80 0:40 / / rw - overlay none rw,lowerdir=/l/a\\134:b:/l/c\\040d,upperdir=/u,workdir=/w\n"
	"91 90 8:1 /volumes/my\\040db /data rw master:1 - ext4 /dev/sda1 rw\n"
	"92 90 8:1 /c/hosts /etc/hosts rw - ext4 /dev/sda1 rw\n"
	"93 90 0:41 /sub /opt rw - overlay none ro,lowerdir+=/x:y,lowerdir+=/z\n";

static const char *path_to(const GPtrArray *mounts, dev_t device,
			   const char *path)
{
	ssize_t narrowness = -1;

	return mounts_path_to(mounts, (struct place){ device, (char *)path }, true, &narrowness) ?:
		       "none";
}

TEST(a_mount_can_hide_another)
{
	GPtrArray *mounts = mounts_parse(host);

	EXPECT_STREQ("/etc/passwd", path_to(mounts, DISK, "/etc/passwd"));
	EXPECT_STREQ("/run/a", path_to(mounts, makedev(0, 5), "/a"));
	EXPECT_STREQ("/srv/a", path_to(mounts, makedev(8, 3), "/a"));
	EXPECT_STREQ("/srv2", path_to(mounts, DISK, "/srv2"));
	EXPECT_STREQ("none", path_to(mounts, makedev(8, 2), "/a"));
	EXPECT_STREQ("none", path_to(mounts, DISK, "/srv/a"));
	EXPECT_STREQ("/hidden/a",
		     mounts_place_of(mounts, "/srv/hidden/a").path);
	EXPECT_EQ(makedev(8, 3),
		  mounts_place_of(mounts, "/srv/hidden/a").device);
}

TEST(a_container_has_bind_mounts_and_layers)
{
	GPtrArray *mounts = mounts_parse(container),
		  *outside = mounts_parse(host);

	for (size_t i = 0; i < mounts->len; i++) {
		struct mount *mount = mounts->pdata[i];

		for (size_t j = 0; mount->layers && j < mount->layer_paths->len;
		     j++)
			mount_add_layer(
				mount,
				mounts_place_of(outside,
						mount->layer_paths->pdata[j]));
	}
	EXPECT_STREQ("/data/base/1",
		     path_to(mounts, DISK, "/volumes/my db/base/1"));
	EXPECT_STREQ("/etc/hosts", path_to(mounts, DISK, "/c/hosts"));
	EXPECT_STREQ("/bin/sh", path_to(mounts, DISK, "/l/a:b/bin/sh"));
	EXPECT_STREQ("/bin/ls", path_to(mounts, DISK, "/l/c d/bin/ls"));
	EXPECT_STREQ("/tmp/new", path_to(mounts, DISK, "/u/tmp/new"));
	EXPECT_STREQ("/opt/tool", path_to(mounts, DISK, "/x:y/sub/tool"));
	EXPECT_STREQ("none", path_to(mounts, DISK, "/x:y/tool"));
	EXPECT_STREQ("none", path_to(mounts, DISK, "/u/etc/hosts"));
	EXPECT_STREQ("none", path_to(mounts, DISK, "/w/work"));
}

static void use_file(struct recorder *recorder, uint64_t number)
{
	char path[32];
	struct wset_range range = {
		.flags = WSET_RANGE_NAME,
		.file = number * 0x9e3779b97f4a7c15,
		.name = { .inode = number, .size = 100, .path = path },
	};

	snprintf(path, sizeof(path), "/many/%lu", number);
	files_name(recorder, &range);
	range.flags = WSET_RANGE_READ;
	range.bitmap[0] = 1;
	wset_write_range(recorder->writer, &range);
}

/* A sanitizer has a heap of its own. */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static size_t heap_bytes(void)
{
	if (__sanitizer_get_current_allocated_bytes)
		return __sanitizer_get_current_allocated_bytes();
	return mallinfo2().uordblks + mallinfo2().hblkhd;
}

FIXTURE(recorder){};

FIXTURE_SETUP(recorder)
{
}

FIXTURE_TEARDOWN(recorder)
{
	undo_all();
}

TEST_F_TIMEOUT(recorder, a_million_files_leave_its_memory_bounded, TEST_SECONDS)
{
	struct draft draft = draft_begin("many");
	struct recorder recorder = { .client = (struct wset_client *)&draft,
				     .writer = draft.writer,
				     .family = g_hash_table_new(NULL, NULL) };
	struct wset_recording *recording;
	size_t early = 0;

	ASSERT_TRUE(files_source.start(&recorder));
	for (uint64_t number = 1; number <= MANY_FILES; number++) {
		use_file(&recorder, number);
		if (number == MANY_FILES / 10)
			early = heap_bytes();
	}
	TH_LOG("heap: %zu KiB after a tenth, %zu KiB after all", early / KIB,
	       heap_bytes() / KIB);
	EXPECT_LT(0U, early);
	EXPECT_GE(early + 2 * MIB, heap_bytes());
	files_source.finish(&recorder);
	files_source.release();
	draft_tick(&draft, (uint64_t[WSET_LEVEL_TOTAL]){ 0 });
	recording = load(draft_end(&draft));
	EXPECT_EQ(MANY_FILES, (int)recording->file_count);
	EXPECT_EQ(MANY_FILES, (int)recording->windows[0][0].cache_pages);
	TH_LOG("the file: %lu bytes", recording->file_bytes);
	EXPECT_GT(24UL * MANY_FILES, recording->file_bytes);
	wset_recording_free(recording);
}

TEST_HARNESS_MAIN
