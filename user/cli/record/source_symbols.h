/* SPDX-License-Identifier: GPL-2.0 */
/* The source that names the code and the variables that others record. */
#ifndef WSET_CLI_RECORD_SOURCE_SYMBOLS_H
#define WSET_CLI_RECORD_SOURCE_SYMBOLS_H

#include "lib/symbols/symbolizer.h"

/* This run's, for any source from its start() to its finish(). */
struct wset_symbolizer *recorder_symbolizer(void);

#endif /* WSET_CLI_RECORD_SOURCE_SYMBOLS_H */
