// SPDX-License-Identifier: GPL-2.0
#include "cli/record/file_fate.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/render/format.h"
#include "lib/util.h"

union handle {
	struct file_handle head;
	char room[sizeof(struct file_handle) + MAX_HANDLE_SZ];
};

/* Handles are opaque, so a layout is believed only where it has the inode. */
static const struct layout {
	int type;
	unsigned int bytes, inode_at, inode_bytes, generation_at;
} layouts[] = {
	{ 1, 8, 0, 4, 4 }, /* FILEID_INO32_GEN: ext4, and most others */
	{ 0x81, 12, 0, 8, 8 }, /* XFS */
	{ 1, 12, 4, 8, 0 }, /* tmpfs */
};

static const struct layout *get_handle(union handle *handle, const char *path,
				       uint64_t inode)
{
	int mount_id;

	handle->head.handle_bytes = MAX_HANDLE_SZ;
	if (name_to_handle_at(AT_FDCWD, path, &handle->head, &mount_id,
			      AT_SYMLINK_FOLLOW))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		const struct layout *layout = &layouts[i];

		if (layout->type == handle->head.handle_type &&
		    layout->bytes == handle->head.handle_bytes &&
		    !memcmp(handle->head.f_handle + layout->inode_at, &inode,
			    layout->inode_bytes))
			return layout;
	}
	return NULL;
}

uint32_t file_generation(const char *path, uint64_t inode)
{
	union handle handle;
	const struct layout *layout = get_handle(&handle, path, inode);
	uint32_t generation = 0;

	if (layout)
		memcpy(&generation,
		       handle.head.f_handle + layout->generation_at,
		       sizeof(generation));
	return generation;
}

/* Returns a descriptor or a negative errno, which is -ESTALE if it is deleted. */
static int open_by_number(const struct wset_file *file, const char *point)
{
	const struct layout *layout = NULL;
	union handle handle;
	struct stat root;
	int mount_fd, fd;

	if (file->generation && !stat(point, &root))
		layout = get_handle(&handle, point, root.st_ino);
	if (!layout)
		return -EOPNOTSUPP;
	memcpy(handle.head.f_handle + layout->inode_at, &file->inode,
	       layout->inode_bytes);
	memcpy(handle.head.f_handle + layout->generation_at, &file->generation,
	       sizeof(file->generation));
	mount_fd = open(point, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (mount_fd < 0)
		return -EOPNOTSUPP;
	fd = open_by_handle_at(mount_fd, &handle.head, O_PATH | O_CLOEXEC);
	fd = fd < 0 ? -errno : fd;
	close(mount_fd);
	return fd;
}

/*
 * Returns 0 if @file is at @rest in the route's mount, and takes its size;
 * -ENOENT if it is not; or another negative errno.
 */
static int find_at(struct wset_file *file, const struct route *route,
		   const char *rest)
{
	g_autofree char *path =
		g_strconcat(route->root, route->mount->point, rest, NULL);
	uint32_t generation;
	struct stat found;

	if (lstat(path, &found))
		return errno == ENOTDIR ? -ENOENT : -errno;
	if (found.st_ino != file->inode || !S_ISREG(found.st_mode))
		return -ENOENT;
	generation = file_generation(path, file->inode);
	if (generation && file->generation && generation != file->generation)
		return -ENOENT;
	file->size = found.st_size;
	return 0;
}

/* The kernel knows a path for @fd only while it has the name in its cache. */
static enum wset_fate follow(struct wset_file *file, struct place *place,
			     const struct route *route, int fd)
{
	g_autofree char *path = g_file_read_link(
		format_label("/proc/self/fd/%d", fd).text, NULL);
	const char *rest = path ? path_below(path, route->mount->point) : NULL;
	struct stat found;

	if (!fstat(fd, &found) && !found.st_nlink)
		return WSET_FATE_DELETED;
	if (!rest || find_at(file, route, rest))
		return WSET_FATE_GONE;
	g_free(place->path);
	place->path = path_join(route->mount->root.path, rest);
	return WSET_FATE_NAMED;
}

void file_check_fate(struct wset_file *file, struct place *place,
		     const struct route *route)
{
	g_autofree char *point =
		g_strconcat(route->root, route->mount->point, NULL);
	const char *rest = path_below(place->path, route->mount->root.path);
	int fd;

	/* The process whose root this is may have exited meanwhile. */
	if (find_at(file, route, rest) != -ENOENT || access(point, F_OK))
		return;
	fd = open_by_number(file, point);
	if (fd < 0) {
		file->fate = fd == -ESTALE ? WSET_FATE_DELETED : WSET_FATE_GONE;
		return;
	}
	file->fate = follow(file, place, route, fd);
	close(fd);
}
