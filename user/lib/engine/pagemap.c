// SPDX-License-Identifier: GPL-2.0
#include "lib/engine/pagemap.h"

#include <fcntl.h>
#include <unistd.h>

#define ENTRY_PRESENT BIT_ULL(63)
#define ENTRY_FILE BIT_ULL(61)
#define ENTRY_EXCLUSIVE BIT_ULL(56)

int wset_pagemap_open(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/pagemap", pid);

	return open(path, O_RDONLY | O_CLOEXEC);
}

bool wset_pagemap_lives(int fd)
{
	u64 entry;

	return pread(fd, &entry, sizeof(entry), 0) > 0;
}

bool wset_pagemap_read(int fd, unsigned long index,
		       const struct wset_plane *wanted,
		       struct page_states *states)
{
	unsigned int first = 0, end = WSET_NODE_PAGES;
	u64 entries[WSET_NODE_PAGES];
	ssize_t bytes;

	*states = (struct page_states){};
	while (!wanted->words[first / WSET_WORD_PAGES])
		first += WSET_WORD_PAGES;
	while (!wanted->words[end / WSET_WORD_PAGES - 1])
		end -= WSET_WORD_PAGES;
	bytes = (ssize_t)((end - first) * sizeof(*entries));
	if (pread(fd, entries + first, bytes,
		  (off_t)((index * WSET_NODE_PAGES + first) *
			  sizeof(*entries))) != bytes)
		return false;
	for (unsigned int page = first; page < end; page++) {
		if (!(entries[page] & ENTRY_PRESENT))
			continue;
		wset_plane_set(&states->present, page);
		if (entries[page] & ENTRY_FILE)
			wset_plane_set(&states->file, page);
		else if (!(entries[page] & ENTRY_EXCLUSIVE))
			wset_plane_set(&states->borrowed, page);
	}
	return true;
}
