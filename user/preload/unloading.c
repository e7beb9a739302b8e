// SPDX-License-Identifier: GPL-2.0
/*
 * The loader frees an object's link map while it still holds its lock. Unlike
 * dlclose(), that also shows what libc unloads for itself, as iconv does.
 */
#include "preload/unloading.h"

#include <link.h>

#include "preload/next.h"

#define WATCHED_BITS 4096
#define WORD_BITS 64

static struct extent loader;
/* By a hash of the link map. To take one for another costs only time. */
static _Atomic uint64_t watched[WATCHED_BITS / WORD_BITS];
static _Atomic uint64_t unloadings;
static atomic_bool hears_loader;

void unloading_start(void)
{
	loader = extent_around((void *)_r_debug.r_brk);
}

bool loader_holds(const void *code)
{
	return extent_holds(&loader, code);
}

static unsigned int bit_of(const void *link_map)
{
	return mix(0, (uintptr_t)link_map) % WATCHED_BITS;
}

bool unloading_watch(void *code)
{
	struct dl_find_object object;
	unsigned int bit;

	if (_dl_find_object(code, &object))
		return false;
	bit = bit_of(object.dlfo_link_map);
	watched[bit / WORD_BITS] |= 1ULL << bit % WORD_BITS;
	return true;
}

uint64_t unloading_count(void)
{
	return unloadings;
}

void unloading_note_free(const void *memory, const void *caller)
{
	unsigned int bit;

	if (!loader_holds(caller))
		return;
	hears_loader = true;
	bit = bit_of(memory);
	if (watched[bit / WORD_BITS] >> bit % WORD_BITS & 1)
		unloadings++;
}

/* For a program that has a free() of its own, which the loader then calls. */
EXPORT int dlclose(void *handle)
{
	int result = next()->dlclose(handle);

	if (!hears_loader)
		unloadings++;
	return result;
}
