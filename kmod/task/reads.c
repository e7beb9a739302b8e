// SPDX-License-Identifier: GPL-2.0
/* Signs that a process reads files where no probe sees it. */

#include <linux/fdtable.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <uapi/wset_netlink.h>

#include "compat.h"
#include "task/process.h"
#include "task/reads.h"

/* Of descriptors, under the process's own spinlock; and of threads. */
#define MOST_LOOKS 1024
/* Starting a program takes a few reads. */
#define LEAST_READ_BYTES SZ_256K

static u32 look_at_file(struct file *file, bool probed)
{
	struct inode *inode = file_inode(file);

	if (!S_ISREG(inode->i_mode) || !(file->f_mode & FMODE_READ))
		return 0;
	/* Shared memory is opened for reading too, but only to be mapped. */
	if (inode->i_sb->s_magic == TMPFS_MAGIC && i_size_read(inode) &&
	    (!mapping_mapped(file->f_mapping) || READ_ONCE(file->f_pos)))
		return WSET_UNSEEN_TMPFS;
	return !probed && READ_ONCE(file->f_ra.prev_pos) > 0 ?
		       WSET_UNSEEN_READS :
		       0;
}

/* Not iterate_fd(), which would go through any number of empty places. */
static u32 look_at_files(struct files_struct *files, bool probed)
{
	unsigned int fd, end;
	u32 unseen = 0;

	spin_lock(&files->file_lock);
	end = min_t(unsigned int, files_fdtable(files)->max_fds, MOST_LOOKS);
	for (fd = 0; fd < end; fd++) {
		struct file *file = files_lookup_fd_locked(files, fd);

		if (file)
			unseen |= look_at_file(file, probed);
	}
	spin_unlock(&files->file_lock);
	return unseen;
}

/* Pipes and sockets count too, but so do files that were closed at once. */
static bool has_read(struct task_struct *leader)
{
	struct task_struct *thread;
	unsigned int threads = 0;
	u64 bytes = 0;

	for_each_thread(leader, thread) {
		bytes += wset_task_read_bytes(thread);
		if (++threads == MOST_LOOKS)
			break;
	}
	return bytes >= LEAST_READ_BYTES;
}

/* Returns enum wset_unseen. @probed: reads of the page cache are seen. */
u32 wset_reads_unseen(struct pid *pid, bool probed)
{
	struct task_struct *leader, *thread;
	u32 unseen = 0;

	rcu_read_lock();
	leader = pid_task(pid, PIDTYPE_TGID);
	/* One that is exiting loses its mm before its files. */
	thread = wset_live_thread(leader) ?: leader;
	if (thread) {
		task_lock(thread);
		if (thread->files)
			unseen = look_at_files(thread->files, probed);
		task_unlock(thread);
		if (!probed && has_read(leader))
			unseen |= WSET_UNSEEN_READS;
	}
	rcu_read_unlock();
	return unseen;
}
