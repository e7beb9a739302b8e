/* SPDX-License-Identifier: GPL-2.0 */
/* An LRU memory, simulated access by access. It shares nothing with the curve. */
#ifndef SELFTESTS_CURVE_LRU_H
#define SELFTESTS_CURVE_LRU_H

#include <stddef.h>
#include <stdint.h>

/* With a page's number, in a trace: it is freed, not touched. */
#define LRU_FREE (1U << 31)

/* Touches of a page that had been evicted. Pages are numbered below @pages. */
uint64_t lru_refaults(const uint32_t *trace, size_t length, uint32_t pages,
		      uint32_t capacity);

#endif /* SELFTESTS_CURVE_LRU_H */
