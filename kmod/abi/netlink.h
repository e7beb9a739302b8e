/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_NETLINK_H
#define _WSET_NETLINK_H

int wset_netlink_init(void);
void wset_netlink_exit(void);

#endif /* _WSET_NETLINK_H */
