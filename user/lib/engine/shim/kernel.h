/* SPDX-License-Identifier: GPL-2.0 */
/* The little of the kernel that the module's arithmetic uses. */
#ifndef _SHIM_KERNEL_H
#define _SHIM_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef unsigned long long u64;
typedef long long s64;
typedef long atomic_long_t;

#define BIT(n) (1UL << (n))
#define BIT_ULL(n) (1ULL << (n))
#define hweight64(word) ((unsigned int)__builtin_popcountll(word))
#define __ffs64(word) ((unsigned int)__builtin_ctzll(word))
#define fls64(word) (64 - __builtin_clzll(word))

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define clamp(x, low, high) min(max(x, low), high)
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))
#define clamp_t(type, x, low, high) min_t(type, max_t(type, x, low), high)
#define DIV_ROUND_UP(n, d) (((n) + (d)-1) / (d))

/* Its users have one thread, or hold a lock. */
#define READ_ONCE(from) (from)
#define WRITE_ONCE(to, value) ((to) = (value))

/* A long double holds every 64-bit integer. */
#define int_sqrt64(x) ((u32)__builtin_sqrtl(x))

#endif /* _SHIM_KERNEL_H */
