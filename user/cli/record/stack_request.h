/* SPDX-License-Identifier: GPL-2.0 */
/* The options that ask for stacks, and where those then come from. */
#ifndef WSET_CLI_RECORD_STACK_REQUEST_H
#define WSET_CLI_RECORD_STACK_REQUEST_H

#include "cli/record/source.h"
#include "lib/heap/heap.h"

extern const struct option_spec stack_options[];

enum wset_heap_origin stacks_origin(const struct recorder *recorder);
bool stacks_ask_for_perf_maps(void);

#endif /* WSET_CLI_RECORD_STACK_REQUEST_H */
