// SPDX-License-Identifier: GPL-2.0
#include "lib/engine/shadow.h"

#include <emmintrin.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Whole shadows would fill our address space, so only parts in use are mapped. */
#define CHUNK_BYTES (16UL << 20)
#define NODE_BYTES (WSET_NODE_PAGES * WSET_PAGE_LINES)
/* The first pages of an address space: unwanted hints, and the marks. */
#define UNMAPPABLE_PAGES 2

struct shadow {
	int fd;
	GHashTable *chunks; /* by number */
};

static void unmap_chunk(void *chunk)
{
	munmap(chunk, CHUNK_BYTES);
}

struct shadow *wset_shadow_new(void)
{
	int fd = memfd_create("wset-shadow", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	struct shadow shadow = { .fd = fd };

	if (fd < 0)
		return NULL;
	/* Sealed, since a file that shrank would end us with SIGBUS. */
	if (ftruncate(fd, WSET_HINTS_SHADOW_SIZE) ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)) {
		close(fd);
		return NULL;
	}
	shadow.chunks = g_hash_table_new_full(NULL, NULL, NULL, unmap_chunk);
	return g_memdup2(&shadow, sizeof(shadow));
}

void wset_shadow_free(struct shadow *shadow)
{
	g_hash_table_unref(shadow->chunks);
	close(shadow->fd);
	g_free(shadow);
}

int wset_shadow_fd(const struct shadow *shadow)
{
	return shadow->fd;
}

bool wset_shadow_has_mark(const struct shadow *shadow, int mark)
{
	char byte = 0;

	return pread(shadow->fd, &byte, 1, mark) == 1 && byte;
}

static unsigned char *bytes_at(struct shadow *shadow, off_t offset)
{
	void *number = GSIZE_TO_POINTER(offset / CHUNK_BYTES);
	unsigned char *chunk = g_hash_table_lookup(shadow->chunks, number);

	if (!chunk) {
		chunk = mmap(NULL, CHUNK_BYTES, PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_NORESERVE, shadow->fd,
			     (off_t)(offset - offset % CHUNK_BYTES));
		if (chunk == MAP_FAILED)
			return NULL;
		g_hash_table_insert(shadow->chunks, number, chunk);
	}
	return chunk + offset % CHUNK_BYTES;
}

/*
 * Only bytes that were seen to be set are wiped, so a hint that is stored
 * meanwhile is either counted now or kept, and nothing needs to be atomic.
 */
static u64 take_page(unsigned char *hints)
{
	const __m128i *parts = (const __m128i *)hints;
	u64 empty = 0, rest;
	unsigned int line;

#pragma GCC unroll 4
	for (size_t i = 0; i < WSET_PAGE_LINES / sizeof(*parts); i++)
		empty |= (u64)_mm_movemask_epi8(
				 _mm_cmpeq_epi8(parts[i], _mm_setzero_si128()))
			 << i * sizeof(*parts);
	if (!empty)
		memset(hints, 0, WSET_PAGE_LINES);
	else
		wset_for_each_bit(line, rest, ~empty)
			((volatile unsigned char *)hints)[line] = 0;
	return ~empty;
}

/* One page of shadow has the hints of one word of a plane. */
static void take_word(unsigned char *hints, off_t offset, struct found *found)
{
	unsigned int w = offset % NODE_BYTES / WSET_PAGE_SIZE;
	u64 *lines = &found->lines[w * WSET_WORD_PAGES], pages = 0;

	for (unsigned int slot = offset ? 0 : UNMAPPABLE_PAGES;
	     slot < WSET_WORD_PAGES; slot++) {
		lines[slot] = take_page(hints + slot * WSET_PAGE_LINES);
		pages |= (u64)(lines[slot] != 0) << slot;
	}
	found->pages.words[w] = pages;
}

static void hand_over(struct found *found, shadow_take_fn *take, void *context)
{
	if (wset_plane_any(&found->pages))
		take(found, context);
	found->pages = (struct wset_plane){};
}

/* The file's holes are the memory that never had a hint. */
bool wset_shadow_sweep(struct shadow *shadow, shadow_take_fn *take,
		       void *context)
{
	struct found found = {};
	off_t at = 0;

	while ((at = lseek(shadow->fd, at, SEEK_DATA)) >= 0) {
		off_t end = lseek(shadow->fd, at, SEEK_HOLE);

		if (end < 0)
			return false;
		for (; at < end; at += WSET_PAGE_SIZE) {
			unsigned char *hints = bytes_at(shadow, at);

			if (!hints)
				return false;
			if (found.index != (unsigned long)at / NODE_BYTES)
				hand_over(&found, take, context);
			found.index = at / NODE_BYTES;
			take_word(hints, at, &found);
		}
	}
	if (errno != ENXIO)
		return false;
	hand_over(&found, take, context);
	return true;
}
