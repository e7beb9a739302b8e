// SPDX-License-Identifier: GPL-2.0
/*
 * A recording that is cut short must still open, so a block reaches it in
 * pieces, as it fills. An export is the number of new stacks, each one's depth
 * times 2 plus its cut mark, and then their frames: for each block that they
 * reach into, a size and that many packed bytes.
 */
#include "lib/heap/stack_store.h"

#include <errno.h>
#include <string.h>

#include "lib/heap/packing.h"
#include "lib/recording/bytes.h"

#define BLOCK_FRAMES WSET_STACK_BLOCK_FRAMES
/* Keeps an export within two blocks, and far below a recording's limit. */
#define EXPORT_STACKS (BLOCK_FRAMES / WSET_STACK_DEPTH)
#define DIGEST_BYTES 16

struct place {
	uint64_t first : 48; /* frames before it in the store */
	uint64_t depth : 15;
	uint64_t cut : 1;
};

struct piece {
	GBytes *packed;
	uint32_t count;
};

struct block {
	uint64_t *frames; /* while it fills, and once it has been read */
	GArray *pieces; /* of struct piece; none while it fills */
};

/* Stands for a stack, so that looking one up unpacks nothing. */
struct digest {
	uint8_t bytes[DIGEST_BYTES];
	uint32_t id;
};

struct wset_stack_store {
	GArray *places; /* of struct place, by id */
	GArray *blocks; /* of struct block */
	uint64_t frames;
	uint32_t exported; /* stacks */
	GHashTable *digests;
	GChecksum *checksum;
};

static guint digest_hash(gconstpointer digest)
{
	guint hash;

	memcpy(&hash, digest, sizeof(hash));
	return hash;
}

static gboolean digest_equal(gconstpointer a, gconstpointer b)
{
	return !memcmp(a, b, DIGEST_BYTES);
}

static void piece_clear(void *piece)
{
	g_bytes_unref(((struct piece *)piece)->packed);
}

static GArray *pieces_new(void)
{
	GArray *pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));

	g_array_set_clear_func(pieces, piece_clear);
	return pieces;
}

static void block_clear(void *data)
{
	struct block *block = data;

	g_free(block->frames);
	g_array_unref(block->pieces);
}

struct wset_stack_store *wset_stack_store_new(void)
{
	struct wset_stack_store *store = g_new0(struct wset_stack_store, 1);

	store->places = g_array_new(FALSE, FALSE, sizeof(struct place));
	store->blocks = g_array_new(FALSE, FALSE, sizeof(struct block));
	g_array_set_clear_func(store->blocks, block_clear);
	store->digests =
		g_hash_table_new_full(digest_hash, digest_equal, g_free, NULL);
	store->checksum = g_checksum_new(G_CHECKSUM_MD5);
	return store;
}

void wset_stack_store_free(struct wset_stack_store *store)
{
	if (!store)
		return;
	g_array_unref(store->places);
	g_array_unref(store->blocks);
	g_hash_table_unref(store->digests);
	g_checksum_free(store->checksum);
	g_free(store);
}

uint32_t wset_stack_store_count(const struct wset_stack_store *store)
{
	return store->places->len;
}

/* The block of frame number @at, which may be the first of a new one. */
static struct block *block_of(struct wset_stack_store *store, uint64_t at)
{
	if (at / BLOCK_FRAMES == store->blocks->len) {
		struct block block = { .pieces = pieces_new() };

		g_array_append_val(store->blocks, block);
	}
	return &g_array_index(store->blocks, struct block, at / BLOCK_FRAMES);
}

/* How many of @count frames from number @at on are in one block. */
static size_t within_block(uint64_t at, uint64_t count)
{
	return MIN(count, BLOCK_FRAMES - at % BLOCK_FRAMES);
}

static void block_pack(struct block *block)
{
	struct piece piece = {
		.packed = wset_frames_pack(block->frames, BLOCK_FRAMES),
		.count = BLOCK_FRAMES,
	};

	g_array_append_val(block->pieces, piece);
	g_clear_pointer(&block->frames, g_free);
}

static uint64_t *block_frames(struct block *block)
{
	size_t at = 0;

	if (block->frames)
		return block->frames;
	block->frames = g_new(uint64_t, BLOCK_FRAMES);
	for (guint i = 0; i < block->pieces->len; i++) {
		const struct piece *piece =
			&g_array_index(block->pieces, struct piece, i);

		wset_frames_unpack(piece->packed, block->frames + at,
				   piece->count);
		at += piece->count;
	}
	return block->frames;
}

static void append_frames(struct wset_stack_store *store,
			  const uint64_t *frames, size_t count)
{
	while (count) {
		struct block *block = block_of(store, store->frames);
		size_t part = within_block(store->frames, count);

		memcpy(block_frames(block) + store->frames % BLOCK_FRAMES,
		       frames, part * sizeof(*frames));
		store->frames += part;
		frames += part;
		count -= part;
		if (!(store->frames % BLOCK_FRAMES))
			block_pack(block);
	}
}

static struct digest digest_of(GChecksum *checksum,
			       const struct wset_stack *stack)
{
	struct digest digest = { 0 };
	gsize size = DIGEST_BYTES;
	uint8_t cut = stack->cut;

	g_checksum_reset(checksum);
	g_checksum_update(checksum, (const guchar *)stack->frames,
			  stack->depth * sizeof(*stack->frames));
	g_checksum_update(checksum, &cut, sizeof(cut));
	g_checksum_get_digest(checksum, digest.bytes, &size);
	return digest;
}

uint32_t wset_stack_store_add(struct wset_stack_store *store,
			      const struct wset_stack *stack)
{
	struct digest digest = digest_of(store->checksum, stack);
	struct digest *known = g_hash_table_lookup(store->digests, &digest);
	struct place place = { store->frames, stack->depth, stack->cut };

	if (known)
		return known->id;
	digest.id = store->places->len;
	if (digest.id == WSET_NO_STACK)
		return WSET_NO_STACK;
	g_hash_table_add(store->digests, g_memdup2(&digest, sizeof(digest)));
	g_array_append_val(store->places, place);
	append_frames(store, stack->frames, stack->depth);
	return digest.id;
}

/* A block is unpacked when it is first read, and several threads may read. */
G_LOCK_DEFINE_STATIC(unpacking);

bool wset_stack_store_get(struct wset_stack_store *store, uint32_t id,
			  struct wset_stack *stack)
{
	struct place place;

	if (id >= store->places->len)
		return false;
	place = g_array_index(store->places, struct place, id);
	stack->depth = place.depth;
	stack->cut = place.cut;
	G_LOCK(unpacking);
	for (size_t done = 0, part; done < stack->depth; done += part) {
		uint64_t at = place.first + done;

		part = within_block(at, stack->depth - done);
		memcpy(stack->frames + done,
		       block_frames(block_of(store, at)) + at % BLOCK_FRAMES,
		       part * sizeof(*stack->frames));
	}
	G_UNLOCK(unpacking);
	return true;
}

static void export_piece(struct block *block, size_t offset, size_t count,
			 GByteArray *out)
{
	GBytes *packed = wset_frames_pack(block_frames(block) + offset, count);
	size_t size;
	const uint8_t *data = g_bytes_get_data(packed, &size);

	wset_put_number(out, size);
	g_byte_array_append(out, data, size);
	g_bytes_unref(packed);
	if (offset + count == BLOCK_FRAMES)
		g_clear_pointer(&block->frames, g_free);
}

bool wset_stack_store_export(struct wset_stack_store *store, GByteArray *out)
{
	uint32_t count =
		MIN(store->places->len - store->exported, EXPORT_STACKS);
	const struct place *places;
	uint64_t at, end;

	if (!count)
		return false;
	places = &g_array_index(store->places, struct place, store->exported);
	store->exported += count;
	at = places[0].first;
	end = at;
	wset_put_number(out, count);
	for (uint32_t i = 0; i < count; i++) {
		wset_put_number(out, places[i].depth * 2 + places[i].cut);
		end += places[i].depth;
	}
	for (size_t part; at < end; at += part) {
		part = within_block(at, end - at);
		export_piece(block_of(store, at), at % BLOCK_FRAMES, part, out);
	}
	return true;
}

/* Returns the number of the frame after the last of the new stacks. */
static uint64_t import_places(struct wset_stack_store *store,
			      struct wset_cursor *in)
{
	size_t count = wset_get_count(in);
	uint64_t end = store->frames;

	if (count > WSET_NO_STACK - store->places->len)
		wset_cursor_fail(in);
	while (count-- && !in->bad) {
		uint64_t code = wset_get_bounded(in, WSET_STACK_DEPTH * 2 + 1);
		struct place place = { end, code / 2, code % 2 };

		g_array_append_val(store->places, place);
		end += place.depth;
	}
	return end;
}

static GArray *import_pieces(struct wset_cursor *in, uint64_t at, uint64_t end)
{
	GArray *pieces = pieces_new();

	while (at < end && !in->bad) {
		size_t size = wset_get_count(in);
		struct piece piece = {
			.packed = g_bytes_new(wset_get_bytes(in, size), size),
			.count = within_block(at, end - at),
		};

		if (!wset_frames_unpack(piece.packed, NULL, piece.count))
			wset_cursor_fail(in);
		g_array_append_val(pieces, piece);
		at += piece.count;
	}
	return pieces;
}

int wset_stack_store_import(struct wset_stack_store *store, const uint8_t *data,
			    size_t size)
{
	struct wset_cursor in = { .at = data, .end = data + size };
	guint before = store->places->len;
	uint64_t end = import_places(store, &in);
	GArray *pieces = import_pieces(&in, store->frames, end);
	bool good = !in.bad && !wset_cursor_more(&in);

	for (guint i = 0; good && i < pieces->len; i++) {
		struct piece piece = g_array_index(pieces, struct piece, i);
		struct block *block = block_of(store, store->frames);

		g_bytes_ref(piece.packed);
		g_array_append_val(block->pieces, piece);
		g_clear_pointer(&block->frames, g_free);
		store->frames += piece.count;
	}
	g_array_unref(pieces);
	if (good)
		return 0;
	g_array_set_size(store->places, before);
	return -EBADMSG;
}

struct wset_stack_sizes
wset_stack_store_sizes(const struct wset_stack_store *store)
{
	struct wset_stack_sizes sizes = {
		.stacks = store->places->len,
		.frames = store->frames,
		.blocks = store->blocks->len,
		.raw_bytes = store->frames * sizeof(uint64_t),
	};

	sizes.stored_bytes = sizes.raw_bytes;
	for (guint i = 0; i < store->blocks->len; i++) {
		const GArray *pieces =
			g_array_index(store->blocks, struct block, i).pieces;
		bool raw = !pieces->len;

		for (guint j = 0; j < pieces->len; j++) {
			const struct piece *piece =
				&g_array_index(pieces, struct piece, j);

			raw |= wset_frames_are_raw(piece->packed, piece->count);
			sizes.stored_bytes += g_bytes_get_size(piece->packed);
			sizes.stored_bytes -= piece->count * sizeof(uint64_t);
		}
		sizes.raw_blocks += raw;
	}
	return sizes;
}
