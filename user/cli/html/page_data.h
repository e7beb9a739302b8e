/* SPDX-License-Identifier: GPL-2.0 */
/* What the page's script draws from. page/types.d.ts has its shape. */
#ifndef WSET_CLI_HTML_PAGE_DATA_H
#define WSET_CLI_HTML_PAGE_DATA_H

#include "cli/report/section.h"
#include "lib/attribution/table.h"

/* A Run; or NULL, after a complaint. */
json_t *page_run(const struct view *view);

/* A Heat, or null. */
json_t *page_heat(const struct wset_owners *owners);

/* Since the recording began. */
double page_seconds(const struct wset_recording *recording, uint64_t time_ns);

#endif /* WSET_CLI_HTML_PAGE_DATA_H */
