/* SPDX-License-Identifier: GPL-2.0 */
/* The thread that looks names up, and encodes them for a recording. */
#ifndef WSET_LIB_SYMBOLS_NAMER_H
#define WSET_LIB_SYMBOLS_NAMER_H

#include "lib/recording/writer.h"
#include "lib/symbols/object.h"
#include "lib/symbols/symbols.h"

struct wset_namer;

/* @debuginfod may be NULL, and stays the caller's. */
struct wset_namer *wset_namer_new(struct wset_debuginfod *debuginfod);
/* Drops the work that has not begun. */
void wset_namer_free(struct wset_namer *namer);

/* Records come out in the order of these calls. Two return a new place. */
uint32_t wset_namer_place(struct wset_namer *namer, struct wset_object *object,
			  uint64_t address);
uint32_t wset_namer_frame(struct wset_namer *namer,
			  const struct wset_frame *frame);
void wset_namer_rename(struct wset_namer *namer, uint32_t place,
		       const struct wset_frame *frame);
void wset_namer_variables(struct wset_namer *namer, struct wset_object *object);

/* Writes the records that are ready or, with @wait, all of them. */
void wset_namer_write(struct wset_namer *namer, struct wset_writer *writer,
		      bool wait);

#endif /* WSET_LIB_SYMBOLS_NAMER_H */
