/* SPDX-License-Identifier: GPL-2.0 */
/* The proc engine's sizes by mapping, in a recording. */
#ifndef WSET_LIB_RECORDING_REFERENCED_H
#define WSET_LIB_RECORDING_REFERENCED_H

#include "lib/levels/referenced.h"
#include "lib/recording/writer.h"

void wset_write_referenced(struct wset_writer *writer, const GArray *rows);
/* NULL if they are malformed. */
GArray *wset_referenced_load(const struct wset_recording *recording);

#endif /* WSET_LIB_RECORDING_REFERENCED_H */
