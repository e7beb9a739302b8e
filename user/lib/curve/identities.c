// SPDX-License-Identifier: GPL-2.0
#include "lib/curve/identities.h"

struct wset_identities {
	GPtrArray *all;
	GHashTable *by_inode, *by_path, *by_mapping, *by_read;
};

static unsigned int hash_inode(const void *identity)
{
	return g_int64_hash(&((const struct wset_identity *)identity)->inode);
}

static int is_same_inode(const void *left, const void *right)
{
	const struct wset_identity *a = left, *b = right;

	return a->device == b->device && a->inode == b->inode;
}

static struct wset_identity *add(struct wset_identities *identities)
{
	struct wset_identity *identity = g_new0(struct wset_identity, 1);

	identity->number = identities->all->len;
	identity->path = "";
	g_ptr_array_add(identities->all, identity);
	return identity;
}

static bool differ(uint64_t a, uint64_t b)
{
	return a && b && a != b;
}

/* A mapping that came with a build ID has no inode, and goes by its path. */
static struct wset_identity *find(struct wset_identities *identities,
				  const struct wset_identity *key)
{
	struct wset_identity *found =
		g_hash_table_lookup(identities->by_inode, key);

	if (!found) {
		found = g_hash_table_lookup(identities->by_path, key->path);
		if (found && found->inode && key->inode)
			found = NULL;
	}
	if (!found || differ(found->generation, key->generation))
		found = add(identities);
	if (key->inode && !found->inode) {
		found->device = key->device;
		found->inode = key->inode;
		g_hash_table_add(identities->by_inode, found);
	}
	found->generation = found->generation ?: key->generation;
	found->path = key->path;
	g_hash_table_insert(identities->by_path, (char *)key->path, found);
	return found;
}

static void *key_of(uint64_t file)
{
	return GSIZE_TO_POINTER(file);
}

struct wset_identities *
wset_identities_new(const struct wset_recording *recording)
{
	struct wset_identities *identities = g_new(struct wset_identities, 1);

	*identities = (struct wset_identities){
		.all = g_ptr_array_new_with_free_func(g_free),
		.by_inode = g_hash_table_new(hash_inode, is_same_inode),
		.by_path = g_hash_table_new(g_str_hash, g_str_equal),
		.by_mapping = g_hash_table_new(NULL, NULL),
		.by_read = g_hash_table_new(NULL, NULL),
	};
	for (size_t i = 0; i < recording->file_count; i++) {
		const struct wset_file *file = &recording->files[i];
		struct wset_identity key = { 0, file->path, file->device,
					     file->inode, file->generation };

		if (file->id)
			g_hash_table_insert(identities->by_read,
					    key_of(file->id),
					    find(identities, &key));
	}
	return identities;
}

void wset_identities_free(struct wset_identities *identities)
{
	g_hash_table_unref(identities->by_inode);
	g_hash_table_unref(identities->by_path);
	g_hash_table_unref(identities->by_mapping);
	g_hash_table_unref(identities->by_read);
	g_ptr_array_unref(identities->all);
	g_free(identities);
}

const struct wset_identity *
wset_identity_of_mapping(struct wset_identities *identities,
			 const struct wset_mapping *mapping)
{
	struct wset_identity key = { 0, mapping->path, mapping->device,
				     .inode = mapping->inode };
	struct wset_identity *found =
		g_hash_table_lookup(identities->by_mapping, mapping);

	if (!found) {
		found = find(identities, &key);
		g_hash_table_insert(identities->by_mapping, (void *)mapping,
				    found);
	}
	return found;
}

const struct wset_identity *
wset_identity_of_read(struct wset_identities *identities, uint64_t file)
{
	struct wset_identity *found =
		g_hash_table_lookup(identities->by_read, key_of(file));

	if (!found) {
		found = add(identities);
		g_hash_table_insert(identities->by_read, key_of(file), found);
	}
	return found;
}
