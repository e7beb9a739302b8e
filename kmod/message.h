/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_MESSAGE_H
#define _WSET_MESSAGE_H

#include <linux/skbuff.h>

#include "target.h"

/* Each returns 0 or -EMSGSIZE. Those of a target need it locked for reading. */
int wset_message_status(struct sk_buff *skb);
int wset_message_target(struct sk_buff *skb, struct wset_target *target);
int wset_message_level(struct sk_buff *skb, const struct wset_target *target,
		       unsigned int level);
int wset_message_sample(struct sk_buff *skb, const struct wset_series *series,
			u64 index);

#endif /* _WSET_MESSAGE_H */
