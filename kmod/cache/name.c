// SPDX-License-Identifier: GPL-2.0
/*
 * A file's name, for a recorder.
 *
 * A probe has only the inode, and can be called under the page cache's lock, which
 * interrupts take. So it cannot have a dentry's lock or rename_lock, nor wait for
 * whoever has. It reads the dentries as an RCU path walk does, and gives up on a
 * name that is changing.
 */
#include <linux/hash.h>
#include <linux/kdev_t.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <uapi/wset_netlink.h>

#include "cache/name.h"
#include "compat.h"

static const struct dentry *dentry_of(const struct inode *inode)
{
	/* Those of the kernel's own mounts are freed with no grace period. */
	if (inode->i_sb->s_flags & (SB_NOUSER | SB_KERNMOUNT))
		return NULL;
	return wset_first_alias(inode);
}

static u64 mix(u64 stamp, u64 value)
{
	return rol64((stamp ^ value) * GOLDEN_RATIO_64, 32);
}

/* It changes when the file is renamed, deleted or resized. */
u64 wset_name_stamp(const struct inode *inode, u64 file)
{
	const struct dentry *dentry = dentry_of(inode);
	u64 stamp = mix(mix(file, i_size_read(inode)), !inode->i_nlink);

	if (!dentry)
		return stamp;
	return mix(mix(stamp, (unsigned long)READ_ONCE(dentry->d_parent)),
		   READ_ONCE(dentry->d_name.hash_len));
}

/*
 * Returns the length of as much of the path's end as fits in @room, and writes that
 * before @end unless that is NULL. Only a whole path begins with a slash.
 */
static size_t prepend_path(const struct dentry *dentry, char *end, size_t room)
{
	const struct dentry *root = dentry ? dentry->d_sb->s_root : NULL;
	size_t used = 0;

	while (dentry != root) {
		unsigned int seq = raw_read_seqcount(&dentry->d_seq);
		const struct dentry *parent = READ_ONCE(dentry->d_parent);
		/* Pairs with the release in __d_alloc(). */
		const char *name = smp_load_acquire(&dentry->d_name.name);
		size_t length = READ_ONCE(dentry->d_name.len);

		if (parent == dentry || used + length >= room ||
		    (end && copy_from_kernel_nofault(end - used - length, name,
						     length)) ||
		    seq & 1 || read_seqcount_retry(&dentry->d_seq, seq))
			return used - !!used;
		used += length + 1;
		if (end)
			*(end - used) = '/';
		dentry = parent;
	}
	return used;
}

/* NULL: there is no memory. */
struct wset_file_name *wset_name_create(const struct inode *inode, u64 file,
					struct wset_account *account)
{
	const struct dentry *dentry = dentry_of(inode);
	size_t room = min_t(size_t, WSET_PATH_SIZE - 1,
			    prepend_path(dentry, NULL, WSET_PATH_SIZE - 1) + 1);
	struct wset_file_name *name;
	size_t bytes = kmalloc_size_roundup(sizeof(*name) + room + 1);
	char *end;

	if (!wset_quota_charge(account, WSET_USE_SERIES, bytes))
		return NULL;
	name = kzalloc(bytes, WSET_GFP_NOWAIT);
	if (!name) {
		wset_quota_uncharge(account, WSET_USE_SERIES, bytes);
		return NULL;
	}
	name->file = file;
	name->inode = inode->i_ino;
	name->size = i_size_read(inode);
	name->device = new_encode_dev(inode->i_sb->s_dev);
	name->generation = inode->i_generation;
	name->bytes = bytes;
	name->deleted = !inode->i_nlink;
	end = name->buffer + room;
	name->path = end - prepend_path(dentry, end, room);
	return name;
}

/* @name may be NULL. */
void wset_name_free(struct wset_file_name *name, struct wset_account *account)
{
	if (name)
		wset_quota_uncharge(account, WSET_USE_SERIES, name->bytes);
	kfree(name);
}
