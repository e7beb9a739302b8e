/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_REQUEST_H
#define _WSET_REQUEST_H

#include <net/genetlink.h>

#include "target/target.h"

int wset_request_check(const struct sk_buff *request,
		       struct netlink_ext_ack *extack);
struct wset_target *wset_request_target(const struct sk_buff *request,
					struct nlattr **attrs,
					struct netlink_ext_ack *extack);
int wset_request_explain(int err, struct netlink_ext_ack *extack);

static inline u64 wset_u64_or(const struct nlattr *attr, u64 otherwise)
{
	return attr ? nla_get_u64(attr) : otherwise;
}

static inline u32 wset_u32_or(const struct nlattr *attr, u32 otherwise)
{
	return attr ? nla_get_u32(attr) : otherwise;
}

#endif /* _WSET_REQUEST_H */
