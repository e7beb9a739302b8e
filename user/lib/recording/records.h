/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A record is a count, that many numbers, and then its strings. One table per
 * struct serves writing and reading, so the two cannot drift apart.
 */
#ifndef WSET_LIB_RECORDING_RECORDS_H
#define WSET_LIB_RECORDING_RECORDS_H

#include "lib/recording/recording.h"

/* What a file may hold, so that a reader's sums and products do not overflow. */
#define WSET_MAX_TIME_NS (1ULL << 62)
#define WSET_MAX_ADDRESS (1ULL << 57)
#define WSET_MAX_COUNT (1ULL << 56)
#define WSET_MAX_PAGES (1ULL << 40)

void wset_put_info(GByteArray *out, const struct wset_info *info);
void wset_put_ending(GByteArray *out, const struct wset_ending *ending);
void wset_put_target(GByteArray *out, const struct wset_target *target);
void wset_put_level(GByteArray *out, const struct wset_level *level);
void wset_put_sample(GByteArray *out, const struct wset_sample *sample);
void wset_put_process(GByteArray *out, const struct wset_process *process);
void wset_put_mapping(GByteArray *out, const struct wset_mapping *mapping);
void wset_put_file(GByteArray *out, const struct wset_file *file);
void wset_put_rss(GByteArray *out, const struct wset_rss *rss);
void wset_put_gap(GByteArray *out, const struct wset_gap *gap);

/* Each fails the cursor on a value that the recorder could not have written. */
void wset_get_info(struct wset_cursor *in, struct wset_info *info);
void wset_get_ending(struct wset_cursor *in, struct wset_ending *ending);
void wset_get_target(struct wset_cursor *in, struct wset_target *target);
void wset_get_level(struct wset_cursor *in, struct wset_level *level);
void wset_get_sample(struct wset_cursor *in, struct wset_sample *sample);
void wset_get_process(struct wset_cursor *in, struct wset_process *process);
void wset_get_mapping(struct wset_cursor *in, struct wset_mapping *mapping);
void wset_get_file(struct wset_cursor *in, struct wset_file *file);
void wset_get_rss(struct wset_cursor *in, struct wset_rss *rss);
void wset_get_gap(struct wset_cursor *in, struct wset_gap *gap);

#endif /* WSET_LIB_RECORDING_RECORDS_H */
