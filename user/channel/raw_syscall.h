/* SPDX-License-Identifier: GPL-2.0 */
/* System calls that need no C library, set no errno, and cancel no thread. */
#ifndef WSET_CHANNEL_RAW_SYSCALL_H
#define WSET_CHANNEL_RAW_SYSCALL_H

#include <asm/unistd.h>
#include <linux/errno.h>

/* Returns a negative errno on failure. */
static inline long raw_syscall6(long number, unsigned long a, unsigned long b,
				unsigned long c, unsigned long d, long e,
				long f)
{
	register unsigned long r10 __asm__("r10") = d;
	register long r8 __asm__("r8") = e;
	register long r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

static inline long raw_syscall5(long number, unsigned long a, unsigned long b,
				unsigned long c, unsigned long d, long e)
{
	return raw_syscall6(number, a, b, c, d, e, 0);
}

/* The fifth argument suits an anonymous mmap. */
static inline long raw_syscall(long number, unsigned long a, unsigned long b,
			       unsigned long c, unsigned long d)
{
	return raw_syscall5(number, a, b, c, d, -1);
}

#endif /* WSET_CHANNEL_RAW_SYSCALL_H */
