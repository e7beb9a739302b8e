/* SPDX-License-Identifier: GPL-2.0 */
/* Tells when what is known of some code's addresses may have become false. */
#ifndef WSET_PRELOAD_UNLOADING_H
#define WSET_PRELOAD_UNLOADING_H

#include <stdbool.h>
#include <stdint.h>

void unloading_start(void);
bool loader_holds(const void *code);

/* Returns false if @code is in no object. */
bool unloading_watch(void *code);

/* It changes when a watched object goes, before another can take its place. */
uint64_t unloading_count(void);

/* For each call of free(). */
void unloading_note_free(const void *memory, const void *caller);

#endif /* WSET_PRELOAD_UNLOADING_H */
