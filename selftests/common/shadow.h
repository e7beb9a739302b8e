/* SPDX-License-Identifier: GPL-2.0 */
/* A hand-made producer of hints in a puppet, from wset_hints.h alone. */
#ifndef SELFTESTS_SHADOW_H
#define SELFTESTS_SHADOW_H

#include "puppet.h"
#include "uapi/wset_hints.h"

#define LINE (1UL << WSET_HINTS_LINE_SHIFT)
#define SHADOW_OF(address) (WSET_HINTS_SHADOW + (address) / LINE)

/* A valid header for the shadow that shadow_map() makes. */
struct wset_hints_header shadow_header(uint32_t flags);

/* Maps the shadow and the header's page. */
void shadow_map(struct puppet *puppet);
void shadow_publish(struct puppet *puppet, struct wset_hints_header header);
/* Both of those, with a valid header. */
void shadow_start(struct puppet *puppet, uint32_t flags);

/* As puppet_write(), with a hint before each store. */
void shadow_write(struct puppet *puppet, unsigned long start, size_t size,
		  size_t stride);
/* The same, for a step to call: @arg is the start, size and stride. */
long step_hinted_write(const unsigned long *arg);

/* The hints that the shadow holds for a range. */
long shadow_count(struct puppet *puppet, unsigned long start, size_t size);

#endif /* SELFTESTS_SHADOW_H */
