// SPDX-License-Identifier: GPL-2.0
/* record --sizes: counts the sizes given to the allocator, memcpy and its kin. */
#include <dlfcn.h>
#include <link.h>

#include "preload/preload.h"
#include "runtime/fortify.h"
#include "runtime/tally.h"

/* The loader has no name for the program itself. */
static char program[PATH_MAX];
static uint64_t program_hash;

/* These two serve until the C library's have been looked up. */
static void *move_bytes(void *to, const void *from, size_t size)
{
	volatile char *out = to;
	const char *in = from;
	bool backward = (size_t)(out - in) < size;

	for (size_t i = 0; i < size; i++) {
		size_t at = backward ? size - 1 - i : i;

		out[at] = in[at];
	}
	return to;
}

static void *set_bytes(void *to, int byte, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((volatile char *)to)[i] = byte;
	return to;
}

static void *(*next_memmove)(void *, const void *, size_t) = move_bytes;
static void *(*next_memset)(void *, int, size_t) = set_bytes;

/* It comes first, and to look for another's mapping is an error under Memcheck. */
static struct ledger *counting_ledger(void)
{
	struct ledger *ledger = libc_is_fit() ? tally_ledger(ledger_open_anew) :
						NULL;

	return ledger && ledger->header.counts_calls ? ledger : NULL;
}

static void name_program(void)
{
	long length;

	if (program_hash)
		return;
	length = raw_syscall(__NR_readlink, (unsigned long)"/proc/self/exe",
			     (unsigned long)program, sizeof(program) - 1, 0);
	program_hash = ledger_hash(program, length < 0 ? 0 : length);
}

static void locate(struct tally_site *site, const struct link_map *object)
{
	site->address -= object->l_addr;
	if (object->l_name[0]) {
		site->name = object->l_name;
		site->name_hash = ledger_hash(site->name, strlen(site->name));
	} else {
		name_program();
		site->name = program;
		site->name_hash = program_hash;
	}
}

/* Nothing is kept by address, which dlclose() would give to other code. */
static void count_at(struct ledger *ledger, enum size_call call, size_t size,
		     const char *caller)
{
	struct tally_site site = { call, "", 0, (uintptr_t)(caller - 1) };
	struct dl_find_object found;

	if (!_dl_find_object((void *)(caller - 1), &found)) {
		if (found.dlfo_map_start == own_header)
			return;
		locate(&site, found.dlfo_link_map);
	}
	tally(ledger, &site, size);
}

void sizes_allocation(enum allocator_call call, size_t size, const void *caller)
{
	static const enum size_call calls[] = {
		[CALL_MALLOC] = SIZE_MALLOC,   [CALL_CALLOC] = SIZE_CALLOC,
		[CALL_REALLOC] = SIZE_REALLOC, [CALL_MEMALIGN] = SIZE_MEMALIGN,
		[CALL_NEW] = SIZE_NEW,
	};
	struct ledger *ledger = counting_ledger();

	if (ledger)
		count_at(ledger, calls[call], size, caller);
}

static inline void count(enum size_call call, size_t size, const void *caller)
{
	struct ledger *ledger = counting_ledger();

	if (ledger && !preload_is_busy())
		count_at(ledger, call, size, caller);
}

/* Old programs count on a memcpy that may overlap. */
EXPORT void *memcpy(void *to, const void *from, size_t size)
{
	count(SIZE_MEMCPY, size, CALLER);
	return next_memmove(to, from, size);
}

EXPORT void *memmove(void *to, const void *from, size_t size)
{
	count(SIZE_MEMMOVE, size, CALLER);
	return next_memmove(to, from, size);
}

EXPORT void *memset(void *to, int byte, size_t size)
{
	count(SIZE_MEMSET, size, CALLER);
	return next_memset(to, byte, size);
}

EXPORT void *__memcpy_chk(void *to, const void *from, size_t size, size_t room)
{
	count(SIZE_MEMCPY, size, CALLER);
	return next_memmove(to, from, fitting(size, room));
}

EXPORT void *__memmove_chk(void *to, const void *from, size_t size, size_t room)
{
	count(SIZE_MEMMOVE, size, CALLER);
	return next_memmove(to, from, fitting(size, room));
}

EXPORT void *__memset_chk(void *to, int byte, size_t size, size_t room)
{
	count(SIZE_MEMSET, size, CALLER);
	return next_memset(to, byte, fitting(size, room));
}

static __attribute__((constructor)) void start_sizes(void)
{
	next_memmove = dlsym(RTLD_NEXT, "memmove");
	next_memset = dlsym(RTLD_NEXT, "memset");
	if (!counting_ledger())
		return;
	name_program();
	/* The module leaves the ledger out once the area has been used. */
	area_unmap(area_map(1, -1), 1);
}
