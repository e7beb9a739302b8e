/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_NAME_H
#define _WSET_NAME_H

#include <linux/fs.h>
#include <linux/llist.h>

#include "quota.h"

/* What a file was at one use. It is charged as history. */
struct wset_file_name {
	struct llist_node link;
	u64 file;
	u64 inode;
	u64 size;
	u32 device;
	u32 generation;
	u32 bytes; /* of all this */
	bool deleted;
	const char *path; /* the end of the buffer */
	char buffer[];
};

/* These two need RCU and an inode that is in use. They take no lock. */
u64 wset_name_stamp(const struct inode *inode, u64 file);
struct wset_file_name *wset_name_create(const struct inode *inode, u64 file,
					struct wset_account *account);
void wset_name_free(struct wset_file_name *name, struct wset_account *account);

#endif /* _WSET_NAME_H */
