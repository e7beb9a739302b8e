// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/blocks.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#define COMPRESSION_LEVEL 3
/* A target may wait for these. Level 3 takes up to thrice as long, to save a tenth. */
#define HEAP_COMPRESSION_LEVEL 1
#define MAX_STORED_BYTES ZSTD_COMPRESSBOUND(WSET_BLOCK_MAX_BYTES)
#define CRC_OF(header) \
	crc32_z(0, (const Bytef *)(header), offsetof(typeof(*(header)), crc))

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
	       "headers and bitmaps are copied as they are");

struct wset_reading {
	FILE *in;
	uint64_t offset;
	struct wset_failure *failure;
	ZSTD_DCtx *zstd;
	GByteArray *stored;
	bool failed;
};

void wset_pack_header(GByteArray *out)
{
	struct wset_file_header header = { .version = WSET_FORMAT_VERSION };

	memcpy(header.magic, WSET_FORMAT_MAGIC, sizeof(header.magic));
	header.crc = CRC_OF(&header);
	g_byte_array_append(out, (const uint8_t *)&header, sizeof(header));
}

/* A skippable frame keeps what packs too well within WSET_BLOCK_MAX_RATIO. */
static size_t pad(uint8_t *stored, size_t stored_bytes, size_t bytes)
{
	uint32_t frame[] = { ZSTD_MAGIC_SKIPPABLE_START,
			     bytes / WSET_BLOCK_MAX_RATIO };

	if (bytes <= stored_bytes * WSET_BLOCK_MAX_RATIO)
		return stored_bytes;
	memcpy(stored + stored_bytes, frame, sizeof(frame));
	memset(stored + stored_bytes + sizeof(frame), 0, frame[1]);
	return stored_bytes + sizeof(frame) + frame[1];
}

int wset_pack_block(GByteArray *out, ZSTD_CCtx *zstd, uint32_t type,
		    const void *data, size_t size)
{
	struct wset_block_header header = { .type = type, .bytes = size };
	size_t start = out->len, room = ZSTD_compressBound(size), packed;
	uint8_t *stored;

	if (size > WSET_BLOCK_MAX_BYTES)
		return -EMSGSIZE;
	g_byte_array_set_size(out, start + sizeof(header) + room);
	stored = out->data + start + sizeof(header);
	packed = ZSTD_compressCCtx(zstd, stored, room, data, size,
				   type == WSET_BLOCK_HEAP ?
					   HEAP_COMPRESSION_LEVEL :
					   COMPRESSION_LEVEL);
	if (ZSTD_isError(packed))
		return -ENOMEM;
	header.stored_bytes = pad(stored, packed, size);
	header.stored_crc = crc32_z(0, stored, header.stored_bytes);
	header.crc = CRC_OF(&header);
	memcpy(out->data + start, &header, sizeof(header));
	g_byte_array_set_size(out,
			      start + sizeof(header) + header.stored_bytes);
	return 0;
}

/* What is no recording may have no end, and its first bytes tell. */
static bool copy_stream(FILE *in, FILE *out)
{
	char chunk[BUFSIZ];
	size_t got = fread(chunk, 1, sizeof(struct wset_file_header), in);
	bool ours =
		got == sizeof(struct wset_file_header) &&
		!memcmp(chunk, WSET_FORMAT_MAGIC, strlen(WSET_FORMAT_MAGIC));

	while (fwrite(chunk, 1, got, out) == got && ours && !ferror(in) &&
	       !feof(in))
		got = fread(chunk, 1, sizeof(chunk), in);
	return !ferror(in) && !ferror(out) && !fseeko(out, 0, SEEK_SET);
}

FILE *wset_blocks_open(const char *path)
{
	FILE *in = strcmp(path, "-") ? fopen(path, "re") :
				       fdopen(dup(STDIN_FILENO), "r"),
	     *copy;
	int fd, err;

	if (!in || lseek(fileno(in), 0, SEEK_CUR) >= 0)
		return in;
	fd = memfd_create("recording", MFD_CLOEXEC);
	copy = fd < 0 ? NULL : fdopen(fd, "w+");
	err = copy && copy_stream(in, copy) ? 0 : errno;
	fclose(in);
	if (!err)
		return copy;
	if (copy)
		fclose(copy);
	else if (fd >= 0)
		close(fd);
	errno = err;
	return NULL;
}

static bool fail(struct wset_reading *reading, enum wset_fault fault,
		 uint64_t detail)
{
	if (!reading->failed)
		*reading->failure = (struct wset_failure){ fault, detail };
	reading->failed = true;
	return false;
}

static bool read_bytes(struct wset_reading *reading, void *data, size_t size)
{
	size_t got = size ? fread(data, 1, size, reading->in) : 0;

	reading->offset += got;
	if (ferror(reading->in))
		return fail(reading, WSET_FAULT_SYSTEM, errno);
	return got == size;
}

static bool read_header(struct wset_reading *reading)
{
	struct wset_file_header header;
	bool whole = read_bytes(reading, &header, sizeof(header));
	size_t got = reading->offset;

	if (!got)
		return fail(reading, WSET_FAULT_EMPTY, 0);
	if (memcmp(header.magic, WSET_FORMAT_MAGIC,
		   MIN(got, sizeof(header.magic))) != 0)
		return fail(reading, WSET_FAULT_FOREIGN, 0);
	if (!whole)
		return fail(reading, WSET_FAULT_TRUNCATED, 0);
	/* Before the checksum, which a later version may keep elsewhere. */
	if (header.version > WSET_FORMAT_VERSION)
		return fail(reading, WSET_FAULT_NEWER, header.version);
	if (header.crc != CRC_OF(&header) || !header.version)
		return fail(reading, WSET_FAULT_CHECKSUM, 0);
	return true;
}

static bool has_sane_sizes(const struct wset_block_header *header)
{
	return header->stored_bytes <= MAX_STORED_BYTES &&
	       header->bytes <= WSET_BLOCK_MAX_BYTES &&
	       header->bytes <=
		       (uint64_t)header->stored_bytes * WSET_BLOCK_MAX_RATIO;
}

/* After a power cut, a file can end in zeros where data was to go. */
static bool rest_is_zeros(struct wset_reading *reading,
			  const struct wset_block_header *header)
{
	static const struct wset_block_header zeros;
	uint8_t byte = 0;

	if (memcmp(header, &zeros, sizeof(zeros)) != 0)
		return false;
	while (!byte && read_bytes(reading, &byte, 1))
		;
	return !byte;
}

/* Into reading->stored. */
static bool read_block(struct wset_reading *reading,
		       struct wset_block_header *header)
{
	uint64_t offset = reading->offset;
	GByteArray *stored = reading->stored;

	if (!read_bytes(reading, header, sizeof(*header)) ||
	    rest_is_zeros(reading, header))
		return false;
	if (header->crc != CRC_OF(header))
		return fail(reading, WSET_FAULT_CHECKSUM, offset);
	if (!has_sane_sizes(header))
		return fail(reading, WSET_FAULT_MALFORMED, offset);
	g_byte_array_set_size(stored, header->stored_bytes);
	if (!read_bytes(reading, stored->data, stored->len))
		return false;
	if (header->stored_crc != crc32_z(0, stored->data, stored->len))
		return fail(reading, WSET_FAULT_CHECKSUM, offset);
	return true;
}

static bool index_block(struct wset_blocks *blocks,
			struct wset_recording *recording)
{
	struct wset_block_header header;
	struct wset_block_stats *stats;
	bool known;

	recording->whole_bytes = blocks->reading->offset;
	if (!read_block(blocks->reading, &header))
		return false;
	known = wset_block_name(header.type);
	stats = &recording->block_stats[known ? header.type : 0];
	stats->blocks++;
	stats->bytes += header.bytes;
	stats->stored_bytes += sizeof(header) + header.stored_bytes;
	if (known) {
		g_array_append_val(blocks->offsets[header.type],
				   recording->whole_bytes);
		g_array_set_size(blocks->cursors[header.type], stats->blocks);
	}
	return true;
}

static void free_block(void *cursor)
{
	g_free((void *)((struct wset_cursor *)cursor)->at);
	*(struct wset_cursor *)cursor = (struct wset_cursor){ 0 };
}

bool wset_blocks_index(struct wset_blocks *blocks, FILE *in,
		       struct wset_recording *recording,
		       struct wset_failure *failure)
{
	struct wset_reading *reading = g_new(struct wset_reading, 1);

	*reading = (struct wset_reading){
		.in = in,
		.failure = failure,
		.zstd = ZSTD_createDCtx(),
		.stored = g_byte_array_new(),
	};
	blocks->reading = reading;
	for (unsigned int type = 0; type < WSET_BLOCK_TYPES; type++) {
		blocks->cursors[type] =
			g_array_new(false, true, sizeof(struct wset_cursor));
		g_array_set_clear_func(blocks->cursors[type], free_block);
		blocks->offsets[type] =
			g_array_new(false, false, sizeof(uint64_t));
	}
	if (!reading->zstd)
		fail(reading, WSET_FAULT_SYSTEM, ENOMEM);
	else if (read_header(reading))
		while (index_block(blocks, recording))
			;
	recording->file_bytes = reading->offset;
	return !reading->failed;
}

static bool unpack(struct wset_reading *reading, uint64_t offset,
		   struct wset_cursor *cursor)
{
	struct wset_block_header header;
	uint8_t *data;

	reading->offset = offset;
	if (fseeko(reading->in, (off_t)offset, SEEK_SET))
		return fail(reading, WSET_FAULT_SYSTEM, errno);
	/* The file has changed since it was checked. */
	if (!read_block(reading, &header))
		return fail(reading, WSET_FAULT_CHECKSUM, offset);
	data = g_try_malloc(MAX(header.bytes, 1));
	if (!data)
		return fail(reading, WSET_FAULT_SYSTEM, ENOMEM);
	*cursor = (struct wset_cursor){ data, data + header.bytes, false };
	if (ZSTD_decompressDCtx(reading->zstd, data, header.bytes,
				reading->stored->data,
				header.stored_bytes) != header.bytes)
		return fail(reading, WSET_FAULT_MALFORMED, offset);
	return true;
}

const struct wset_cursor *wset_blocks_unpack(struct wset_blocks *blocks,
					     uint32_t type, size_t number)
{
	uint64_t offset =
		g_array_index(blocks->offsets[type], uint64_t, number);
	struct wset_cursor *cursor = &g_array_index(blocks->cursors[type],
						    struct wset_cursor, number);

	return unpack(blocks->reading, offset, cursor) ? cursor : NULL;
}

void wset_blocks_drop(struct wset_blocks *blocks, uint32_t type, size_t number)
{
	free_block(&g_array_index(blocks->cursors[type], struct wset_cursor,
				  number));
}

void wset_blocks_free(struct wset_blocks *blocks)
{
	for (unsigned int type = 0; type < WSET_BLOCK_TYPES; type++) {
		g_array_unref(blocks->cursors[type]);
		g_array_unref(blocks->offsets[type]);
	}
	ZSTD_freeDCtx(blocks->reading->zstd);
	g_byte_array_unref(blocks->reading->stored);
	g_free(blocks->reading);
}

const char *wset_block_name(uint32_t type)
{
	static const char *const names[WSET_BLOCK_TYPES] = {
		[WSET_BLOCK_INFO] = "info",
		[WSET_BLOCK_PROCESSES] = "processes",
		[WSET_BLOCK_MAPPINGS] = "mappings",
		[WSET_BLOCK_RANGES] = "ranges",
		[WSET_BLOCK_SAMPLES] = "samples",
		[WSET_BLOCK_RSS] = "rss",
		[WSET_BLOCK_MEMBERS] = "members",
		[WSET_BLOCK_TARGET] = "target",
		[WSET_BLOCK_GAPS] = "gaps",
		[WSET_BLOCK_END] = "end",
		[WSET_BLOCK_FILES] = "files",
		[WSET_BLOCK_FILE_RANGES] = "reads",
		[WSET_BLOCK_SPLITS] = "splits",
		[WSET_BLOCK_STACKS] = "stacks",
		[WSET_BLOCK_HEAP] = "heap",
		[WSET_BLOCK_FAULTS] = "faults",
		[WSET_BLOCK_SYMBOLS] = "symbols",
		[WSET_BLOCK_GLOBALS] = "globals",
		[WSET_BLOCK_RENAMES] = "renames",
		[WSET_BLOCK_INCOMPLETE] = "incomplete",
		[WSET_BLOCK_FIELDS] = "fields",
		[WSET_BLOCK_SIZES] = "sizes",
		[WSET_BLOCK_REFERENCED] = "referenced",
		[WSET_BLOCK_CGROUP] = "cgroup",
	};

	return type < WSET_BLOCK_TYPES ? names[type] : NULL;
}
