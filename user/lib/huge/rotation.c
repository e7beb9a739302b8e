// SPDX-License-Identifier: GPL-2.0
#include "lib/huge/rotation.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/kernel-page-flags.h>
#include <linux/mman.h>
#include <poll.h>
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
	MAPPING_GONE, /* the process has freed or moved some of it */
	MAPPING_SHARED, /* with a child, or for all that we can tell */
	MAPPING_FULL,
};

/* Reads the words of 512 pages from @first on, from a file like pagemap. */
static bool read_words(const char *path, uint64_t first, uint64_t *words)
{
	const ssize_t size = WSET_RANGE_PAGES * sizeof(*words);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool done = fd >= 0 && pread(fd, words, size,
				     (off_t)(first * sizeof(*words))) == size;

	if (fd >= 0)
		close(fd);
	return done;
}

/* Is any of these pages not ordinary memory, as after MADV_FREE? */
static bool has_freed_page(const uint64_t *entries)
{
	uint64_t flags[WSET_RANGE_PAGES], block = UINT64_MAX;

	for (size_t i = 0; i < WSET_RANGE_PAGES; i++) {
		uint64_t frame = entries[i] & PAGEMAP_FRAME;
		size_t place = frame % WSET_RANGE_PAGES;

		if (frame - place != block) {
			block = frame - place;
			if (!read_words("/proc/kpageflags", block, flags))
				return false;
		}
		/* Older kernels give the flag for the head of a folio alone. */
		if (!(flags[place] &
		      (1ULL << KPF_SWAPBACKED | 1ULL << KPF_COMPOUND_TAIL)))
			return true;
	}
	return false;
}

static enum mapping read_mapping(const struct wset_split *split)
{
	uint64_t entries[WSET_RANGE_PAGES], common = ~0ULL;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/pagemap", split->pid);
	if (!read_words(path, split->address / WSET_PAGE_SIZE, entries))
		return MAPPING_SHARED;
	for (size_t i = 0; i < WSET_RANGE_PAGES; i++)
		common &= entries[i];
	if (!(common & PAGEMAP_PRESENT) || has_freed_page(entries))
		return MAPPING_GONE;
	return common & PAGEMAP_EXCLUSIVE ? MAPPING_FULL : MAPPING_SHARED;
}

/*
 * Returns false if it stays split because of us. A collapse fills holes and copies
 * what is shared, so it is only for a page that is all there, and the process's
 * own. One with a hole, the kernel would have split without us.
 */
static bool collapse(const struct wset_split *split)
{
	struct iovec range = { (void *)split->address, HUGE_BYTES };
	struct pollfd process = { pidfd_open(split->pid, 0), POLLIN, 0 };
	enum mapping mapping;
	bool done;

	if (process.fd < 0)
		return errno == ESRCH;
	mapping = read_mapping(split);
	done = mapping == MAPPING_GONE ||
	       (mapping == MAPPING_FULL &&
		syscall(SYS_process_madvise, process.fd, &range, 1,
			MADV_COLLAPSE, 0) >= 0) ||
	       poll(&process, 1, 0) == 1;
	close(process.fd);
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
		/* The sooner it knows, the fewer accesses pass for the collapse. */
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
