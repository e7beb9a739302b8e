// SPDX-License-Identifier: GPL-2.0
/*
 * Telling files apart without holding them, which would keep them from an unmount.
 *
 * A file system, an inode's number and its generation outlast the inode's stay in
 * memory. But some file systems have no generations, and snapshots have the same
 * as their origin. There the mapping's address goes into the low bits, so a file
 * that comes back into memory gets a new number with the old stem.
 */
#include <linux/magic.h>
#include <linux/random.h>
#include <linux/siphash.h>
#include <linux/uaccess.h>

#include "mm/file_id.h"

/* Older headers lack it. */
#define BCACHEFS_MAGIC_NUMBER 0xca451a4e

/* User space gets the numbers, and they are made of kernel addresses. */
static siphash_aligned_key_t key __ro_after_init;

static u64 hash(const struct address_space *mapping,
		const struct super_block *sb, unsigned long magic, u64 number,
		u32 generation)
{
	u64 id = siphash_2u64((unsigned long)sb ^ (u64)generation << 32, number,
			      &key);

	if (!generation || magic == BTRFS_SUPER_MAGIC ||
	    magic == BCACHEFS_MAGIC_NUMBER)
		id ^= siphash_1u64((unsigned long)mapping, &key) >>
		      (64 - WSET_FILE_STAY_BITS);
	return id ?: 1;
}

u64 wset_file_id(const struct address_space *mapping)
{
	const struct inode *inode = mapping->host;

	return hash(mapping, inode->i_sb, inode->i_sb->s_magic, inode->i_ino,
		    inode->i_generation);
}

#define read_nofault(to, from) \
	copy_from_kernel_nofault(&(to), &(from), sizeof(to))

/* For a @mapping that may have been freed. */
u64 wset_file_id_nofault(const struct address_space *mapping)
{
	typeof_member(struct inode, i_ino) number = 0;
	struct super_block *sb = NULL;
	struct inode *inode = NULL;
	unsigned long magic = 0;
	u32 generation = 0;

	if (!read_nofault(inode, mapping->host) && inode) {
		read_nofault(number, inode->i_ino);
		read_nofault(generation, inode->i_generation);
		if (!read_nofault(sb, inode->i_sb) && sb)
			read_nofault(magic, sb->s_magic);
	}
	return hash(mapping, sb, magic, number, generation);
}

void __init wset_file_id_init(void)
{
	get_random_bytes(&key, sizeof(key));
}
