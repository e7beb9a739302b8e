/* SPDX-License-Identifier: GPL-2.0 */
/* Address spaces over time: what was mapped where, in which process, when. */
#ifndef WSET_LIB_RECORDING_SPACES_H
#define WSET_LIB_RECORDING_SPACES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define WSET_BUILD_ID_MAX 20

enum wset_origin {
	WSET_ORIGIN_FOUND, /* it was running already */
	WSET_ORIGIN_FORK,
	WSET_ORIGIN_EXEC,
	WSET_ORIGIN_EXIT, /* none begins: the process has gone */
};

/* An address space begins. It lasts until the next one of that PID does. */
struct wset_process {
	uint64_t time_ns;
	pid_t pid, parent; /* @parent is for a fork */
	uint32_t origin; /* enum wset_origin */
	const char *comm;
};

/* It holds from @time_ns until a later one covers it; unmapping is not seen. */
struct wset_mapping {
	uint64_t time_ns;
	pid_t pid;
	uint64_t start, end, offset; /* in bytes */
	uint32_t prot; /* PROT_READ and so on */
	bool shared;
	uint64_t device, inode; /* 0 if not known */
	uint8_t build_id[WSET_BUILD_ID_MAX];
	uint32_t build_id_size; /* 0 if not known */
	/* As in /proc/PID/maps: a path, "[heap]", "[stack]", or "" if anonymous. */
	const char *path;
};

struct wset_space {
	struct wset_process process;
	uint64_t end_ns; /* its exit or exec; 0 if it outlived the recording */
	size_t number; /* from 0, for wset_spaces_at() */
	const struct wset_space *parent; /* what it was forked from, or NULL */
};

struct wset_spaces;

struct wset_spaces *wset_spaces_new(void);
void wset_spaces_free(struct wset_spaces *spaces);

/*
 * Both copy what they are given. A process comes before its mappings. An exit
 * returns the space that it ends, if there is one.
 */
const struct wset_space *wset_spaces_begin(struct wset_spaces *spaces,
					   const struct wset_process *process);
const struct wset_mapping *wset_spaces_map(struct wset_spaces *spaces,
					   const struct wset_mapping *mapping);

/* @space can still be found. If it is the @last of its PID, that is unknown after. */
typedef void wset_forget_fn(const struct wset_space *space, bool last,
			    void *context);

/*
 * Frees the spaces that ended before @time_ns, but for those whose mappings
 * another has inherited, and numbers the rest anew.
 */
void wset_spaces_forget(struct wset_spaces *spaces, uint64_t time_ns,
			wset_forget_fn *forget, void *context);

size_t wset_spaces_count(const struct wset_spaces *spaces);
const struct wset_space *wset_spaces_at(const struct wset_spaces *spaces,
					size_t number);
/* The one that @pid had at @time_ns, or else its first. NULL: it has none. */
const struct wset_space *wset_spaces_find(const struct wset_spaces *spaces,
					  pid_t pid, uint64_t time_ns);

/* Its own, as they were added; not those that it inherited. */
const struct wset_mapping *const *
wset_space_mappings(const struct wset_space *space, size_t *count);

/*
 * The newest mapping of @address as of @time_ns, inherited ones included; or
 * else the first that was seen there later; or NULL, also if @space is. The
 * answer holds at least up to *@end, which is above @address. @end may be NULL.
 */
const struct wset_mapping *wset_space_lookup(const struct wset_space *space,
					     uint64_t address, uint64_t time_ns,
					     uint64_t *end);

#endif /* WSET_LIB_RECORDING_SPACES_H */
