/* SPDX-License-Identifier: GPL-2.0 */
/* Prometheus's text format. docs/reference/monitoring.md promises the names. */
#ifndef WSET_SERVE_METRICS_H
#define WSET_SERVE_METRICS_H

#include <glib.h>

/*
 * Asks the module, over a connection of its own: any thread may call it, and
 * the module may have been reloaded. Without an answer, wset_up is 0.
 */
GString *metrics_collect(void);

#endif /* WSET_SERVE_METRICS_H */
