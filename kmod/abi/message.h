/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_MESSAGE_H
#define _WSET_MESSAGE_H

#include <linux/skbuff.h>

#include "target/snapshot.h"

/* Each returns 0 or -EMSGSIZE. */
int wset_message_status(struct sk_buff *skb);
int wset_message_target(struct sk_buff *skb,
			const struct wset_summary *summary);
int wset_message_level(struct sk_buff *skb, const struct wset_level_view *view);
int wset_message_sample(struct sk_buff *skb,
			const struct wset_level_view *view);
int wset_message_idle(struct sk_buff *skb, const struct wset_idle_ages *ages);
int wset_message_split(void *skb, pid_t pid, unsigned long address, bool due);

/* A path takes no more than the lines do. */
#define WSET_RANGE_MESSAGE_SIZE (WSET_RANGE_PAGES * sizeof(u64) + 512)
int wset_message_range(struct sk_buff *skb, u64 serial,
		       const struct wset_range *range);

#endif /* _WSET_MESSAGE_H */
