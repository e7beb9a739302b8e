/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_DEBUGFS_H
#define _WSET_DEBUGFS_H

void wset_debugfs_init(void);
void wset_debugfs_exit(void);

#endif /* _WSET_DEBUGFS_H */
