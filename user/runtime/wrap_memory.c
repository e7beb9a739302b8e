// SPDX-License-Identifier: GPL-2.0
/* memcpy and its kin. A search or comparison counts as far as its answer. */
#include <string.h>
#include <wchar.h>

#include "fortify.h"
#include "hint.h"
#include "value.h"

/* Long jobs go in pieces, or a tick would wipe hints that are yet to be used. */
#define PIECE (64UL << 10)

/*
 * `record --sizes` must see the program's own call: of the same function, with
 * the whole size, and as a tail call, so that it has the program's return address.
 */
static inline bool in_pieces(size_t size)
{
	return size > PIECE && !wset_calls_are_counted();
}

static inline void hint_move(void *to, const void *from, size_t size)
{
	hint(from, size);
	hint(to, size);
}

static __attribute__((noinline)) void *move_long(char *to, const char *from,
						 size_t size)
{
	int backward = (size_t)(to - from) < size;

	for (size_t done = 0; done < size; done += PIECE) {
		size_t piece = smaller(size - done, PIECE);
		size_t at = backward ? size - done - piece : done;

		hint_move(to + at, from + at, piece);
		memmove(to + at, from + at, piece);
	}
	return to;
}

void *wset_hinted_memmove(void *to, const void *from, size_t size)
{
	if (in_pieces(size))
		return move_long(to, from, size);
	hint_move(to, from, size);
	return memmove(to, from, size);
}

void *wset_hinted_memcpy(void *to, const void *from, size_t size)
{
	if (in_pieces(size))
		return move_long(to, from, size);
	hint_move(to, from, size);
	return memcpy(to, from, size);
}

void *wset_hinted_mempcpy(void *to, const void *from, size_t size)
{
	if (in_pieces(size))
		return (char *)move_long(to, from, size) + size;
	hint_move(to, from, size);
	return mempcpy(to, from, size);
}

typeof(wset_hinted_mempcpy) wset_hinted___mempcpy SAME_AS(mempcpy);

void wset_hinted_bcopy(const void *from, void *to, size_t size)
{
	wset_hinted_memmove(to, from, size);
}

void *wset_hinted_memccpy(void *to, const void *from, int stop, size_t size)
{
	char *end = memccpy(to, from, stop, size);
	size_t copied = end ? (size_t)(end - (char *)to) : size;

	hint_late(from, copied);
	hint_late(to, copied);
	return end;
}

static __attribute__((noinline)) void *set_long(void *to, int byte, size_t size)
{
	for (size_t done = 0; done < size; done += PIECE) {
		size_t piece = smaller(size - done, PIECE);

		hint((char *)to + done, piece);
		memset((char *)to + done, byte, piece);
	}
	return to;
}

void *wset_hinted_memset(void *to, int byte, size_t size)
{
	if (in_pieces(size))
		return set_long(to, byte, size);
	hint(to, size);
	return memset(to, byte, size);
}

void wset_hinted_bzero(void *to, size_t size)
{
	wset_hinted_memset(to, 0, size);
}

typeof(wset_hinted_bzero) wset_hinted_explicit_bzero SAME_AS(bzero);

/* Hint both sides as far as the first byte that differs. */
static inline void hint_compared(const void *a, const void *b, size_t size,
				 int order)
{
	const char *left = a, *right = b;
	size_t used = order ? 1 : size;

	while (used < size && left[used - 1] == right[used - 1])
		used++;
	hint_late(a, used);
	hint_late(b, used);
}

int wset_hinted_memcmp(const void *a, const void *b, size_t size)
{
	int order = memcmp(a, b, size);

	hint_compared(a, b, size, order);
	return order;
}

typeof(wset_hinted_memcmp) wset_hinted_bcmp SAME_AS(memcmp);
typeof(wset_hinted_memcmp) wset_hinted___memcmpeq SAME_AS(memcmp);

void *wset_hinted_memchr(const void *start, int byte, size_t size)
{
	char *found = (char *)memchr(start, byte, size);

	if (found)
		hint_through(start, found);
	else
		hint_late(start, size);
	return found;
}

void *wset_hinted_rawmemchr(const void *start, int byte)
{
	void *found = (void *)rawmemchr(start, byte);

	hint_through(start, found);
	return found;
}

void *wset_hinted_memrchr(const void *start, int byte, size_t size)
{
	char *found = (char *)memrchr(start, byte, size);
	const char *lowest = found ? found : start;

	hint_late(lowest, (const char *)start + size - lowest);
	return found;
}

void *wset_hinted_memmem(const void *start, size_t size, const void *needle,
			 size_t needle_size)
{
	char *found = (char *)memmem(start, size, needle, needle_size);

	if (needle_size > size)
		return found;
	hint_late(needle, needle_size);
	hint_late(start,
		  found ? found - (const char *)start + needle_size : size);
	return found;
}

wchar_t *wset_hinted_wmemmove(wchar_t *to, const wchar_t *from, size_t count)
{
	return wset_hinted_memmove(to, from, count * sizeof(*to));
}

typeof(wset_hinted_wmemmove) wset_hinted_wmemcpy SAME_AS(wmemmove);

wchar_t *wset_hinted_wmemset(wchar_t *to, wchar_t value, size_t count)
{
	hint(to, count * sizeof(*to));
	return wmemset(to, value, count);
}

int wset_hinted_wmemcmp(const wchar_t *a, const wchar_t *b, size_t count)
{
	int order = wmemcmp(a, b, count);

	hint_compared(a, b, count * sizeof(*a), order);
	return order;
}

wchar_t *wset_hinted_wmemchr(const wchar_t *start, wchar_t value, size_t count)
{
	wchar_t *found = (wchar_t *)wmemchr(start, value, count);

	if (found)
		hint_through(start, found);
	else
		hint_late(start, count * sizeof(*start));
	return found;
}

size_t wset_hinted_wcslen(const wchar_t *string)
{
	size_t length = wcslen(string);

	hint_through(string, string + length);
	return length;
}

void *wset_hinted___memmove_chk(void *to, const void *from, size_t size,
				size_t room)
{
	return wset_hinted_memmove(to, from, fitting(size, room));
}

void *wset_hinted___memcpy_chk(void *to, const void *from, size_t size,
			       size_t room)
{
	return wset_hinted_memcpy(to, from, fitting(size, room));
}

void *wset_hinted___mempcpy_chk(void *to, const void *from, size_t size,
				size_t room)
{
	return wset_hinted_mempcpy(to, from, fitting(size, room));
}

void *wset_hinted___memset_chk(void *to, int byte, size_t size, size_t room)
{
	return wset_hinted_memset(to, byte, fitting(size, room));
}

void wset_hinted___explicit_bzero_chk(void *to, size_t size, size_t room)
{
	wset_hinted_bzero(to, fitting(size, room));
}

wchar_t *wset_hinted___wmemmove_chk(wchar_t *to, const wchar_t *from,
				    size_t count, size_t room)
{
	return wset_hinted_wmemmove(to, from, fitting(count, room));
}

typeof(wset_hinted___wmemmove_chk)
	wset_hinted___wmemcpy_chk SAME_AS(__wmemmove_chk);

wchar_t *wset_hinted___wmemset_chk(wchar_t *to, wchar_t value, size_t count,
				   size_t room)
{
	return wset_hinted_wmemset(to, value, fitting(count, room));
}
