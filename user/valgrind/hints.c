// SPDX-License-Identifier: GPL-2.0
#include "hints.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"

#include "runtime/sharing.h"

#define LINES_PER_PAGE (SHADOW_PAGE_SIZE >> WSET_HINTS_LINE_SHIFT)
/* Valgrind keeps a client below this, unless it asks for an address. */
#define USUAL_CLIENT_END (SHADOW_DECOY_SIZE << WSET_HINTS_LINE_SHIFT)

/* In Valgrind's core, though not in the headers for tools. */
Bool VG_(am_notify_client_mmap)(Addr start, SizeT size, UInt prot, UInt flags,
				Int fd, Off64T offset);

Addr hints_shadow;
Bool hints_have_decoy;
static Addr client_end = USUAL_CLIENT_END;

static void check(long result)
{
	if (result >= 0)
		return;
	VG_(fmsg)
	("wset: cannot map the hint shadow (2 TiB of address space, and a header at %#lx): error %ld. Lift ulimit -v and ulimit -d, and set vm.overcommit_memory to 0 or 1.\n",
	 WSET_HINTS_HEADER, -result);
	VG_(exit)(127);
}

static Addr reserve(Addr address, SizeT size)
{
	long mapped = shadow_reserve(address, size);

	check(mapped);
	/* Valgrind then maps nothing here, and leaves it out of its core dumps. */
	VG_(am_notify_client_mmap)
	(mapped, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return mapped;
}

void hints_start(void)
{
	Addr room = reserve(0, WSET_HINTS_SHADOW_SIZE + WSET_HINTS_ALIGN);

	hints_shadow = VG_ROUNDUP(room, WSET_HINTS_ALIGN);
	reserve(WSET_HINTS_HEADER, WSET_HINTS_ALIGN);
	check(shadow_offer(hints_shadow, WSET_HINTS_SHADOW_SIZE));
	sharing_start(hints_shadow);
	shadow_publish(hints_shadow, WSET_PRODUCER_VALGRIND,
		       WSET_HINTS_COMPLETE);
}

void hints_store(Addr address, SizeT size)
{
	UChar *hints = (UChar *)hints_shadow;
	Addr first = address >> WSET_HINTS_LINE_SHIFT;
	Addr last = (address + size - 1) >> WSET_HINTS_LINE_SHIFT;

	if (size && address < SHADOW_REACH && size <= SHADOW_REACH - address)
		VG_(memset)(hints + first, 1, last - first + 1);
}

void hints_note_mapping(Addr address, SizeT size)
{
	if (address == WSET_HINTS_SHADOW && size == SHADOW_DECOY_SIZE)
		hints_have_decoy = True;
	if (address + size > client_end && address + size <= SHADOW_REACH)
		client_end = address + size;
}

static void count_shadow_page(const UChar *hints, ULong *pages, ULong *lines)
{
	for (SizeT page = 0; page < SHADOW_PAGE_SIZE; page += LINES_PER_PAGE) {
		ULong before = *lines;

		for (SizeT line = 0; line < LINES_PER_PAGE; line++)
			*lines += hints[page + line] != 0;
		*pages += *lines != before;
	}
}

void hints_print_total(void)
{
	Addr end = hints_shadow + (client_end >> WSET_HINTS_LINE_SHIFT);
	UChar resident[WSET_HINTS_ALIGN / SHADOW_PAGE_SIZE] = { 0 };
	ULong pages = 0, lines = 0;

	for (Addr at = hints_shadow; at < end; at += WSET_HINTS_ALIGN) {
		raw_syscall(__NR_mincore, at, WSET_HINTS_ALIGN, (Addr)resident,
			    0);
		for (SizeT i = 0; i < sizeof(resident); i++)
			if (resident[i] & 1)
				count_shadow_page((UChar *)at +
							  i * SHADOW_PAGE_SIZE,
						  &pages, &lines);
	}
	VG_(umsg)("wset: %llu lines in %llu pages\n", lines, pages);
}
