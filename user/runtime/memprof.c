// SPDX-License-Identifier: GPL-2.0
/*
 * What LLVM's memory-profiler pass asks of a runtime. With the options that
 * wset-llvm.pc gives it, the pass counts each access in a byte of our shadow, up
 * to 255, and so any count is a hint.
 */
#include <stddef.h>

#include "uapi/wset_hints.h"

void *wset_hinted_memcpy(void *to, const void *from, size_t size);
void *wset_hinted_memmove(void *to, const void *from, size_t size);
void *wset_hinted_memset(void *to, int byte, size_t size);

const unsigned long __memprof_shadow_memory_dynamic_address = WSET_HINTS_SHADOW;

/* Clang's constructors call these two. The shadow is there long before. */
void __memprof_init(void)
{
}

void __memprof_version_mismatch_check_v1(void)
{
}

void *__memprof_memcpy(void *to, const void *from, size_t size)
{
	return wset_hinted_memcpy(to, from, size);
}

void *__memprof_memmove(void *to, const void *from, size_t size)
{
	return wset_hinted_memmove(to, from, size);
}

void *__memprof_memset(void *to, int byte, size_t size)
{
	return wset_hinted_memset(to, byte, size);
}
