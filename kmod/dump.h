/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_DUMP_H
#define _WSET_DUMP_H

struct netlink_callback;
struct sk_buff;

int wset_dump_start_one(struct netlink_callback *cb);
int wset_dump_start_targets(struct netlink_callback *cb);
int wset_dump_start_samples(struct netlink_callback *cb);
int wset_dump_start_from(struct netlink_callback *cb);
int wset_dump_start_ranges(struct netlink_callback *cb);
int wset_dump_targets(struct sk_buff *skb, struct netlink_callback *cb);
int wset_dump_levels(struct sk_buff *skb, struct netlink_callback *cb);
int wset_dump_samples(struct sk_buff *skb, struct netlink_callback *cb);
int wset_dump_members(struct sk_buff *skb, struct netlink_callback *cb);
int wset_dump_ranges(struct sk_buff *skb, struct netlink_callback *cb);

#endif /* _WSET_DUMP_H */
