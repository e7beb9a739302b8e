// SPDX-License-Identifier: GPL-2.0
/* Reading the mappings of a process that changes them meanwhile. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "lib/levels/smaps.h"

#define AREAS 32
#define AREA_BYTES (64 << 10)
#define READINGS 200

/* The first half of each area keeps merging with the second, and parting. */
static void keep_resizing(char *areas)
{
	for (unsigned int round = 0;; round++)
		for (size_t i = 0; i < AREAS; i++)
			mprotect(areas + (4 * i + 1) * AREA_BYTES, AREA_BYTES,
				 round % 2 ? PROT_READ : PROT_NONE);
}

TEST(a_mapping_that_grows_is_listed_once)
{
	char *areas = mmap(NULL, 4 * AREAS * AREA_BYTES, PROT_NONE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	size_t overlaps = 0, listed = 0;
	pid_t pid;

	ASSERT_NE(MAP_FAILED, areas);
	for (size_t i = 0; i < AREAS; i++)
		mprotect(areas + 4 * i * AREA_BYTES, AREA_BYTES, PROT_READ);
	pid = fork();
	ASSERT_LE(0, pid);
	if (!pid)
		keep_resizing(areas);
	for (int reading = 0; reading < READINGS; reading++) {
		GArray *smaps = wset_smaps_new();
		const struct wset_smap *all;

		wset_smaps_add(smaps, pid);
		all = (void *)smaps->data;
		for (size_t i = 1; i < smaps->len; i++)
			overlaps += all[i].start < all[i - 1].end;
		listed += smaps->len;
		g_array_unref(smaps);
	}
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	EXPECT_LT(READINGS * AREAS, listed);
	EXPECT_EQ(0U, overlaps);
}

TEST_HARNESS_MAIN
