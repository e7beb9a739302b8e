// SPDX-License-Identifier: GPL-2.0
/* Names for the anonymous pages that several processes have, after a fork. */
#include <linux/hashtable.h>
#include <linux/slab.h>

#include "mm/anon.h"
#include "quota.h"

/* So that a look-up is short, however often a parent rewrites a page. */
#define MAX_VERSIONS 128

/* Nests inside the tables' spinlock. */
static DEFINE_SPINLOCK(versions_lock);
static DEFINE_HASHTABLE(versions, 12);
static struct kmem_cache *version_cache;

static bool is_for(const struct wset_anon_version *version,
		   const struct wset_anon_page *page)
{
	return version->anon_vma && version->anon_vma == page->anon_vma &&
	       version->index == page->offset / WSET_NODE_PAGES;
}

static unsigned long key_of(const struct wset_anon_page *page)
{
	return page->anon_vma + page->offset / WSET_NODE_PAGES;
}

static void hash_version(struct wset_anon_version *version)
{
	hash_add(versions, &version->link, version->anon_vma + version->index);
}

static struct wset_anon_version *any_version(const struct wset_anon_page *page)
{
	struct wset_anon_version *version;

	lockdep_assert_held(&versions_lock);
	hash_for_each_possible(versions, version, link, key_of(page))
		if (is_for(version, page))
			return version;
	return NULL;
}

static void unlink_version(struct wset_anon_version *version)
{
	lockdep_assert_held(&versions_lock);
	if (hash_hashed(&version->link) && !list_empty(&version->siblings))
		hash_version(list_next_entry(version, siblings));
	hash_del(&version->link);
	list_del_init(&version->siblings);
	/* No page is for it any more. */
	version->anon_vma = 0;
}

/* What the versions of some offsets have at one of them. */
struct search {
	struct wset_anon_version *found;
	struct wset_anon_version *empty;
	struct wset_anon_version *unused;
	unsigned int versions;
};

static struct search search_from(struct wset_anon_version *first,
				 unsigned int slot, u16 tag)
{
	struct wset_anon_version *version = first;
	struct search search = {};

	while (version && version->tags[slot] != tag) {
		if (!version->tags[slot])
			search.empty = search.empty ?: version;
		if (version != first && !atomic_read(&version->extents))
			search.unused = version;
		search.versions++;
		version = list_next_entry(version, siblings);
		version = version == first ? NULL : version;
	}
	search.found = version;
	return search;
}

/* Returns false if @first has as many siblings in use as it can have. */
static bool link_version(struct wset_anon_version *version,
			 const struct wset_anon_page *page,
			 struct wset_anon_version *first,
			 const struct search *search)
{
	if (search->versions >= MAX_VERSIONS) {
		if (!search->unused)
			return false;
		unlink_version(search->unused);
	}
	version->anon_vma = page->anon_vma;
	version->index = page->offset / WSET_NODE_PAGES;
	if (first)
		list_add(&version->siblings, &first->siblings);
	else
		hash_version(version);
	return true;
}

/*
 * Returns a reference to the version that has @page, or NULL. If it @adds, the
 * page goes to one that has room, or else to @spare. @near, which the caller has
 * a reference to, saves a search. Both may be NULL.
 */
struct wset_anon_version *wset_anon_find(const struct wset_anon_page *page,
					 struct wset_anon_version *near,
					 bool adds,
					 struct wset_anon_version *spare)
{
	unsigned int slot = page->offset % WSET_NODE_PAGES;
	u16 tag = wset_anon_tag(page->pfn);
	struct wset_anon_version *version;
	struct search search;

	spin_lock(&versions_lock);
	if (!near || !is_for(near, page))
		near = any_version(page);
	search = search_from(near, slot, tag);
	version = search.found;
	if (!version && adds) {
		version = search.empty;
		if (!version && spare &&
		    link_version(spare, page, near, &search))
			version = spare;
		if (version)
			WRITE_ONCE(version->tags[slot], tag);
	}
	/* The last reference is dropped under the lock. */
	if (version)
		wset_anon_get(version);
	spin_unlock(&versions_lock);
	return version;
}

/* The caller has charged the module for it, which its last put gives back. */
struct wset_anon_version *wset_anon_alloc(void)
{
	struct wset_anon_version *version =
		kmem_cache_zalloc(version_cache, WSET_GFP_NOWAIT);

	if (version) {
		refcount_set(&version->refs, 1);
		INIT_LIST_HEAD(&version->siblings);
	}
	return version;
}

/* @version may be NULL. */
void wset_anon_put(struct wset_anon_version *version)
{
	bool last;

	if (!version || refcount_dec_not_one(&version->refs))
		return;
	spin_lock(&versions_lock);
	last = refcount_dec_and_test(&version->refs);
	if (last)
		unlink_version(version);
	spin_unlock(&versions_lock);
	if (!last)
		return;
	kmem_cache_free(version_cache, version);
	wset_quota_uncharge_shared(sizeof(*version));
}

int __init wset_anon_cache_init(void)
{
	version_cache = KMEM_CACHE(wset_anon_version, 0);
	return version_cache ? 0 : -ENOMEM;
}

void wset_anon_cache_exit(void)
{
	kmem_cache_destroy(version_cache);
}
