/* SPDX-License-Identifier: GPL-2.0 */
/* The C library's side of _FORTIFY_SOURCE, which its headers declare only then. */
#ifndef WSET_RUNTIME_FORTIFY_H
#define WSET_RUNTIME_FORTIFY_H

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

void libc_overflow(void) __asm__("__chk_fail") __attribute__((noreturn));
int libc_vsprintf_chk(char *to, int flag, size_t room, const char *format,
		      va_list args) __asm__("__vsprintf_chk");
int libc_vsnprintf_chk(char *to, size_t size, int flag, size_t room,
		       const char *format,
		       va_list args) __asm__("__vsnprintf_chk");
char *libc_fgets_chk(char *to, size_t room, int size,
		     FILE *file) __asm__("__fgets_chk");
char *libc_fgets_unlocked_chk(char *to, size_t room, int size,
			      FILE *file) __asm__("__fgets_unlocked_chk");

/* Abort as a fortified function does, if @size does not fit in @room. */
static inline size_t fitting(size_t size, size_t room)
{
	if (size > room)
		libc_overflow();
	return size;
}

#endif /* WSET_RUNTIME_FORTIFY_H */
