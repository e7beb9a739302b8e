// SPDX-License-Identifier: GPL-2.0
#include "lib/counts/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define FIRST_ITEM ((sizeof(struct ledger) + LEDGER_ALIGN - 1) & -LEDGER_ALIGN)

int wset_ledger_create(struct wset_ledger *ledger, struct ledger_header header)
{
	struct rlimit limit;
	int fd, err;

	/* ulimit -f holds for a file in memory too, and for its holes. */
	if (!getrlimit(RLIMIT_FSIZE, &limit))
		header.size = MIN(header.size, limit.rlim_cur);
	if (header.size <= FIRST_ITEM)
		return -EFBIG;
	header.magic = LEDGER_MAGIC;
	header.used = FIRST_ITEM;
	fd = memfd_create("wset-ledger", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (fd < 0)
		return -errno;
	if (ftruncate(fd, header.size) ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) ||
	    pwrite(fd, &header, sizeof(header), 0) < 0) {
		err = -errno;
		close(fd);
		return err;
	}
	*ledger = (struct wset_ledger){ .fd = fd, .size = header.size };
	return 0;
}

void wset_ledger_close(struct wset_ledger *ledger)
{
	if (ledger->map)
		munmap((void *)ledger->map, ledger->size);
	if (ledger->size)
		close(ledger->fd);
	*ledger = (struct wset_ledger){};
}

bool wset_ledger_in_use(struct wset_ledger *ledger)
{
	struct ledger_header header;
	void *map;

	if (ledger->map)
		return true;
	if (!ledger->size ||
	    pread(ledger->fd, &header, sizeof(header), 0) != sizeof(header) ||
	    header.used == FIRST_ITEM)
		return false;
	map = mmap(NULL, ledger->size, PROT_READ, MAP_SHARED, ledger->fd, 0);
	if (map == MAP_FAILED)
		return false;
	madvise(map, ledger->size, MADV_DONTDUMP);
	ledger->map = map;
	return true;
}

static uint64_t used_bytes(const struct wset_ledger *ledger)
{
	uint64_t used = wset_ledger_word(&ledger->map->header.used);

	return MIN(used, ledger->size);
}

const void *wset_ledger_at(const struct wset_ledger *ledger, uint64_t offset,
			   uint64_t size)
{
	uint64_t used = used_bytes(ledger);

	if (offset < FIRST_ITEM || offset % LEDGER_ALIGN || offset > used ||
	    size > used - offset)
		return NULL;
	return (const char *)ledger->map + offset;
}

uint64_t wset_ledger_room(const struct wset_ledger *ledger, const void *item)
{
	return (const char *)ledger->map + ledger->size - (const char *)item;
}

uint64_t wset_ledger_items(const struct wset_ledger *ledger)
{
	return used_bytes(ledger) / LEDGER_ALIGN;
}

GPtrArray *wset_ledger_nodes(const struct wset_ledger *ledger,
			     enum ledger_type type, size_t size)
{
	GPtrArray *nodes = g_ptr_array_new();
	uint64_t seen = 0;

	for (size_t chain = 0; chain < LEDGER_CHAINS; chain++) {
		const uint64_t *link = &ledger->map->chains[chain];

		while (seen < wset_ledger_items(ledger)) {
			const struct ledger_node *node = wset_ledger_at(
				ledger, wset_ledger_word(link), size);

			if (!node)
				break;
			if (node->type == type)
				g_ptr_array_add(nodes, (void *)node);
			link = &node->next;
			seen++;
		}
	}
	return nodes;
}
