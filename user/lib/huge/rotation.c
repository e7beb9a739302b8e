// SPDX-License-Identifier: GPL-2.0
#include "lib/huge/rotation.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/mman.h>
#include <stdio.h>
#include <sys/pidfd.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define HUGE_BYTES ((size_t)WSET_RANGE_PAGES * WSET_PAGE_SIZE)
#define PAGEMAP_PRESENT (1ULL << 63)
#define PAGEMAP_EXCLUSIVE (1ULL << 56)
#define PAGEMAP_FRAME ((1ULL << 55) - 1)
/* A collapse that fails has compacted memory in vain. */
#define REST_STEPS 50
#define LAST_TRIES 3

enum mapping {
	MAPPING_GONE, /* the process has freed, moved or copied some of it */
	MAPPING_SHARED, /* with a child */
	MAPPING_WHOLE,
};

static enum mapping read_mapping(const struct wset_split *split)
{
	uint64_t entries[WSET_RANGE_PAGES], common = ~0ULL, first;
	char path[32];
	ssize_t got;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/pagemap", split->pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return MAPPING_GONE;
	got = pread(fd, entries, sizeof(entries),
		    split->address / WSET_PAGE_SIZE * sizeof(*entries));
	close(fd);
	if (got != sizeof(entries))
		return MAPPING_GONE;
	first = entries[0] & PAGEMAP_FRAME & -(uint64_t)WSET_RANGE_PAGES;
	for (size_t i = 0; i < WSET_RANGE_PAGES; i++) {
		if ((entries[i] & PAGEMAP_FRAME) != first + i)
			return MAPPING_GONE;
		common &= entries[i];
	}
	if (!(common & PAGEMAP_PRESENT))
		return MAPPING_GONE;
	return common & PAGEMAP_EXCLUSIVE ? MAPPING_WHOLE : MAPPING_SHARED;
}

/*
 * Returns false if it stays split because of us. A collapse fills holes and copies
 * what is shared, so it is only for a page that is still whole and the process's
 * own. Any other that is gone, the kernel would have split without us.
 */
static bool collapse(const struct wset_split *split)
{
	struct iovec range = { (void *)split->address, HUGE_BYTES };
	int pidfd = pidfd_open(split->pid, 0);
	enum mapping mapping = pidfd < 0 ? MAPPING_GONE : read_mapping(split);
	bool done = mapping == MAPPING_GONE;

	if (mapping == MAPPING_WHOLE)
		done = syscall(SYS_process_madvise, pidfd, &range, 1,
			       MADV_COLLAPSE, 0) >= 0 ||
		       errno == ESRCH;
	if (pidfd >= 0)
		close(pidfd);
	return done;
}

static bool is_listed(const struct wset_splits *splits,
		      const struct wset_split *split)
{
	for (size_t i = 0; i < splits->count; i++)
		if (splits->pages[i].pid == split->pid &&
		    splits->pages[i].address == split->address)
			return true;
	return false;
}

/* The module forgets the pages of a process that leaves the target. */
static int ask(struct wset_rotation *rotation, bool final)
{
	struct wset_splits before = rotation->splits;
	int err = wset_client_split_huge(rotation->client, rotation->target,
					 final, &rotation->splits);

	for (size_t i = 0; !err && i < before.count; i++)
		if (!is_listed(&rotation->splits, &before.pages[i]))
			rotation->abandoned += !collapse(&before.pages[i]);
	return err;
}

int wset_rotation_step(struct wset_rotation *rotation)
{
	int err = ask(rotation, false);
	struct wset_splits before = rotation->splits;

	if (rotation->rests && --rotation->rests)
		return err;
	for (size_t i = 0; !err && i < before.count; i++) {
		if (!before.pages[i].due)
			continue;
		if (!collapse(&before.pages[i]))
			rotation->rests = REST_STEPS;
		/* Until the module knows, it cannot see an access to that page. */
		err = ask(rotation, false);
	}
	return err;
}

size_t wset_rotation_end(struct wset_rotation *rotation)
{
	bool tracked = !ask(rotation, true);
	struct wset_splits before = rotation->splits;
	size_t left = 0;

	for (size_t i = 0; i < before.count; i++) {
		int tries = LAST_TRIES;

		while (tries && !collapse(&before.pages[i]))
			tries--;
		left += !tries;
		tracked = tracked && !ask(rotation, true);
	}
	rotation->splits.count = 0;
	return left + rotation->abandoned;
}
