/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _FAKE_KERNEL_H
#define _FAKE_KERNEL_H

#include <stddef.h>

/* What the series and the pools hold, and the most that they may. */
extern size_t fake_memory_bytes;
extern size_t fake_memory_limit;

#endif /* _FAKE_KERNEL_H */
