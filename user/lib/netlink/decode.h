/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Netlink attributes to the structs of client.h. Each decoder fills in a
 * zeroed struct, and passes over attributes that a newer module may add.
 */
#ifndef WSET_LIB_NETLINK_DECODE_H
#define WSET_LIB_NETLINK_DECODE_H

#include <stdint.h>

struct nlattr;
struct wset_range;

void wset_decode_target(const struct nlattr *head, int length, void *target);
void wset_decode_level(const struct nlattr *head, int length, void *level);
void wset_decode_sample(const struct nlattr *head, int length, void *sample);
void wset_decode_status(const struct nlattr *head, int length, void *status);
void wset_decode_splits(const struct nlattr *head, int length, void *splits);
void wset_decode_idle(const struct nlattr *head, int length, void *idle);
/* @lines is room for those of WSET_RANGE_PAGES pages. */
void wset_decode_range(const struct nlattr *head, int length,
		       struct wset_range *range, uint64_t *lines);

#endif /* WSET_LIB_NETLINK_DECODE_H */
