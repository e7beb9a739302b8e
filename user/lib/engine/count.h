/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's arithmetic, in user space. Its samples, figures and series have
 * the same names as the client's, so here they are count_sample and so on.
 */
#ifndef WSET_LIB_ENGINE_COUNT_H
#define WSET_LIB_ENGINE_COUNT_H

#include <glib.h>

#include "lib/engine/shim/kernel.h"
#include "lib/netlink/client.h"

#define wset_figure count_figure
#define wset_sample count_sample
#define wset_series count_series
#include "count/windows.h"
#undef wset_figure
#undef wset_sample
#undef wset_series

/* As the module would send it. @info is the target or member that it is of. */
struct wset_sample wset_count_export(const struct count_sample *sample,
				     const struct wset_target *info);
struct wset_level wset_count_export_level(const struct wset_windows *windows,
					  unsigned int level,
					  const struct wset_target *info);

#endif /* WSET_LIB_ENGINE_COUNT_H */
