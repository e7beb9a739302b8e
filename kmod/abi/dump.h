/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_DUMP_H
#define _WSET_DUMP_H

struct netlink_callback;
struct sk_buff;

int wset_dump_start(struct netlink_callback *cb);
int wset_dump(struct sk_buff *skb, struct netlink_callback *cb);

#endif /* _WSET_DUMP_H */
