/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names code and variables while a recording is made, since a report must work
 * without the binaries. Names are looked up on a thread of the symbolizer's own,
 * so that no call but wset_symbolizer_finish() waits for debug information.
 */
#ifndef WSET_LIB_SYMBOLS_SYMBOLIZER_H
#define WSET_LIB_SYMBOLS_SYMBOLIZER_H

#include "lib/recording/writer.h"
#include "lib/symbols/generated.h"

struct wset_symbolizer;
struct wset_object;

/*
 * With @globals, it also stores the variables of each object that is mapped.
 * @debuginfod may be NULL, and stays the caller's.
 */
struct wset_symbolizer *wset_symbolizer_new(bool globals,
					    struct wset_debuginfod *debuginfod);
void wset_symbolizer_free(struct wset_symbolizer *symbolizer);

/* Opens the file behind a mapping of code, while that can still be done. */
void wset_symbolizer_mapped(struct wset_symbolizer *symbolizer,
			    const struct wset_mapping *mapping);

/* Nothing more will be asked of the process that had @pid. */
void wset_symbolizer_forget(struct wset_symbolizer *symbolizer, pid_t pid);

/*
 * The program or library that @pid, which may be gone, knows as @path. Never
 * NULL: one that cannot be found has its path and no symbols. Costs an open().
 */
struct wset_object *wset_symbolizer_object(struct wset_symbolizer *symbolizer,
					   pid_t pid, const char *path);

/*
 * Numbers a place in code: 0, 1, 2 and so on, and alike in every process.
 * @address is the ELF file's own, and lies inside the instruction: a return
 * address less 1. @object is NULL if it is not known.
 */
uint32_t wset_symbolizer_place(struct wset_symbolizer *symbolizer,
			       struct wset_object *object, uint64_t address);

/* It numbers the places of code that has no file, in the same series. */
struct wset_generated *
wset_symbolizer_generated(struct wset_symbolizer *symbolizer);

/* Either, for @pid's own @address, in @mapping, which may be NULL. */
uint32_t wset_symbolizer_place_at(struct wset_symbolizer *symbolizer, pid_t pid,
				  const struct wset_mapping *mapping,
				  uint64_t address);

/* Writes the names that are ready. */
void wset_symbolizer_flush(struct wset_symbolizer *symbolizer,
			   struct wset_writer *writer);
/* Waits for the others, and writes them too. */
void wset_symbolizer_finish(struct wset_symbolizer *symbolizer,
			    struct wset_writer *writer);

/* After that: the objects whose debug information could not all be had. */
GPtrArray *wset_symbolizer_unread(struct wset_symbolizer *symbolizer);

#endif /* WSET_LIB_SYMBOLS_SYMBOLIZER_H */
