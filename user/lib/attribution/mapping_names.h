/* SPDX-License-Identifier: GPL-2.0 */
/* What people call the mapping that holds an address. */
#ifndef WSET_LIB_ATTRIBUTION_MAPPING_NAMES_H
#define WSET_LIB_ATTRIBUTION_MAPPING_NAMES_H

#include "lib/symbols/globals.h"

/*
 * A path, which takes in an object's bss; or "[heap]", "[stack]", "[thread
 * stacks]", "[anonymous]" and the like. It holds at least up to *@end.
 */
const char *wset_mapping_name(const struct wset_globals *globals,
			      const struct wset_space *space, uint64_t address,
			      uint64_t time_ns, uint64_t *end);

#endif /* WSET_LIB_ATTRIBUTION_MAPPING_NAMES_H */
