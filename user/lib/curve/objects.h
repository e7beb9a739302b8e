/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What pages belong to, so that each has one record however it was reached: a
 * file, shared memory, or one address space.
 */
#ifndef WSET_LIB_CURVE_OBJECTS_H
#define WSET_LIB_CURVE_OBJECTS_H

#include "lib/curve/steps.h"

#define WSET_CHUNK_PAGES 64

enum wset_backing {
	WSET_BACKING_ANONYMOUS,
	WSET_BACKING_SHARED,
	WSET_BACKING_FILE,
	/*
	 * A file's, or a copy of it that a write has made; or of an unknown
	 * mapping. Such a page counts as a file's, but once in each process.
	 */
	WSET_BACKING_PRIVATE,
};

/* A run of an object's pages. The words have a bit for each. */
struct wset_chunk {
	uint64_t number; /* first, as the key */
	uint64_t known; /* touched, or seen resident */
	uint64_t read; /* or written, by a system call */
	uint64_t marked; /* for whoever walks the pages */
	uint32_t steps[WSET_CHUNK_PAGES]; /* of the last touch, or 0 */
	uint16_t returns[WSET_CHUNK_PAGES];
};

struct wset_object {
	enum wset_backing backing;
	unsigned int shift; /* one page in 2^@shift is watched */
	uint64_t serial;
	const char *path; /* if its pages can be read */
	GHashTable *chunks; /* NULL until there is one */
};

/* An address space's own pages, by address. */
struct wset_tenant {
	const struct wset_space *space; /* or NULL */
	pid_t pid;
	uint32_t execs;
	struct wset_object anonymous, private;
};

struct wset_objects;

/* Some pages of one chunk. Bit 0 of @pages is at @address, if they are mapped. */
struct wset_piece {
	struct wset_object *object;
	struct wset_chunk *chunk;
	uint64_t pages, address;
	uint64_t weight; /* how many pages each stands for */
};

typedef void wset_piece_fn(const struct wset_piece *piece, void *context);

/* It keeps one chunk in 2^@thinning, and up to @max_chunks of them. */
struct wset_objects *wset_objects_new(const struct wset_recording *recording,
				      const struct wset_steps *steps,
				      unsigned int thinning, size_t max_chunks);
void wset_objects_free(struct wset_objects *objects);
/* Whether a chunk has been refused. */
bool wset_objects_overflowed(const struct wset_objects *objects);

/* The one that had @pid at that time. NULL if a later one has been seen. */
struct wset_tenant *wset_objects_tenant(struct wset_objects *objects, pid_t pid,
					uint32_t execs, uint64_t time_ns);
/* One that had ended by @time_ns, or NULL. It is freed by the next call. */
struct wset_tenant *wset_objects_take_ended(struct wset_objects *objects,
					    uint64_t time_ns);

/* Passes on the watched pages of @range, which is @tenant's. */
void wset_objects_split(struct wset_objects *objects,
			struct wset_tenant *tenant,
			const struct wset_range *range, wset_piece_fn *take,
			void *context);
/* The same for a @range of a file. */
void wset_objects_split_read(struct wset_objects *objects,
			     const struct wset_range *range,
			     wset_piece_fn *take, void *context);
/* Passes on every chunk's known pages, and frees those that then have none. */
void wset_objects_sweep(struct wset_objects *objects,
			struct wset_object *object, wset_piece_fn *take,
			void *context);
/* The same for every file. */
void wset_objects_sweep_files(struct wset_objects *objects, wset_piece_fn *take,
			      void *context);

/* Takes the lowest page out of *@pages, which has one. */
static inline unsigned int wset_take_page(uint64_t *pages)
{
	unsigned int page = __builtin_ctzll(*pages);

	*pages &= *pages - 1;
	return page;
}

#endif /* WSET_LIB_CURVE_OBJECTS_H */
