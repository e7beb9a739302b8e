// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/writer.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "lib/recording/blocks.h"
#include "lib/recording/ranges.h"
#include "lib/recording/records.h"

/* Larger blocks hardly pack better, and a file that is cut loses more. */
#define GATHERED_BYTES (1U << 20)

struct wset_writer {
	int fd, err;
	bool held;
	int (*await)(void *context);
	void *context;
	uint64_t bytes;
	ZSTD_CCtx *zstd;
	GByteArray *packed; /* not yet written */
	GByteArray *gathered[WSET_BLOCK_TYPES];
	struct wset_range last_ranges[WSET_RUN_KINDS];
};

struct wset_writer *wset_writer_new(int fd)
{
	struct wset_writer *writer = g_new0(struct wset_writer, 1);

	writer->fd = fd;
	writer->zstd = ZSTD_createCCtx();
	writer->err = writer->zstd ? 0 : -ENOMEM;
	writer->packed = g_byte_array_new();
	wset_pack_header(writer->packed);
	for (unsigned int type = 0; type < WSET_BLOCK_TYPES; type++)
		writer->gathered[type] = g_byte_array_new();
	return writer;
}

void wset_writer_hold(struct wset_writer *writer, bool held)
{
	writer->held = held;
}

void wset_writer_pace(struct wset_writer *writer, int (*await)(void *context),
		      void *context)
{
	writer->await = await;
	writer->context = context;
}

static void write_packed(struct wset_writer *writer)
{
	GByteArray *packed = writer->packed;
	size_t done = 0;

	if (writer->held)
		return;
	while (!writer->err && done < packed->len) {
		size_t size = packed->len - done;
		ssize_t written;

		if (writer->await) {
			size = MIN(size, PIPE_BUF);
			writer->err = writer->await(writer->context);
			if (writer->err)
				break;
		}
		written = write(writer->fd, packed->data + done, size);
		if (written >= 0)
			done += written;
		else if (errno != EINTR)
			writer->err = -errno;
	}
	writer->bytes += done;
	g_byte_array_set_size(packed, 0);
}

void wset_writer_block(struct wset_writer *writer, enum wset_block_type type,
		       const void *data, size_t size)
{
	if (!writer->err)
		writer->err = wset_pack_block(writer->packed, writer->zstd,
					      type, data, size);
	write_packed(writer);
}

static void end_block(struct wset_writer *writer, enum wset_block_type type)
{
	GByteArray *records = writer->gathered[type];

	if (records->len)
		wset_writer_block(writer, type, records->data, records->len);
	g_byte_array_set_size(records, 0);
}

GByteArray *wset_writer_record(struct wset_writer *writer,
			       enum wset_block_type type)
{
	/* All types, so that no record precedes an older one of a lower type. */
	if (writer->gathered[type]->len >= GATHERED_BYTES)
		wset_writer_flush(writer);
	return writer->gathered[type];
}

int wset_writer_flush(struct wset_writer *writer)
{
	for (unsigned int type = 0; type < WSET_BLOCK_TYPES; type++) {
		if (type == WSET_BLOCK_SAMPLES) {
			end_block(writer, WSET_BLOCK_FILES);
			end_block(writer, WSET_BLOCK_FILE_RANGES);
			end_block(writer, WSET_BLOCK_SPLITS);
		}
		end_block(writer, type);
	}
	write_packed(writer);
	return writer->err;
}

uint64_t wset_writer_bytes(const struct wset_writer *writer)
{
	return writer->bytes;
}

int wset_writer_close(struct wset_writer *writer,
		      const struct wset_ending *ending)
{
	int err = wset_writer_flush(writer);

	if (ending) {
		wset_put_ending(writer->gathered[WSET_BLOCK_END], ending);
		err = wset_writer_flush(writer);
	}
	for (unsigned int type = 0; type < WSET_BLOCK_TYPES; type++)
		g_byte_array_unref(writer->gathered[type]);
	g_byte_array_unref(writer->packed);
	ZSTD_freeCCtx(writer->zstd);
	g_free(writer);
	return err;
}

void wset_write_info(struct wset_writer *writer, const struct wset_info *info)
{
	wset_put_info(writer->gathered[WSET_BLOCK_INFO], info);
	end_block(writer, WSET_BLOCK_INFO);
}

void wset_write_target(struct wset_writer *writer,
		       const struct wset_target *target,
		       const struct wset_level levels[WSET_LEVELS])
{
	GByteArray *out = writer->gathered[WSET_BLOCK_TARGET];

	/* It replaces one that is still waiting. */
	g_byte_array_set_size(out, 0);
	wset_put_target(out, target);
	wset_put_number(out, levels ? WSET_LEVELS : 0);
	for (unsigned int k = 0; levels && k < WSET_LEVELS; k++)
		wset_put_level(out, &levels[k]);
}

void wset_write_member(struct wset_writer *writer,
		       const struct wset_report *member)
{
	GByteArray *out = wset_writer_record(writer, WSET_BLOCK_MEMBERS);

	wset_put_target(out, &member->target);
	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		const struct wset_series *series = &member->series[k];

		wset_put_level(out, &series->level);
		wset_put_number(out, series->count);
		for (size_t i = 0; i < series->count; i++)
			wset_put_sample(out, &series->samples[i]);
	}
}

void wset_write_sample(struct wset_writer *writer, unsigned int level,
		       const struct wset_sample *sample)
{
	GByteArray *out = wset_writer_record(writer, WSET_BLOCK_SAMPLES);

	wset_put_number(out, level);
	wset_put_sample(out, sample);
}

void wset_write_range(struct wset_writer *writer,
		      const struct wset_range *range)
{
	enum wset_run_kind kind = wset_run_kind_of(range);

	wset_put_range(wset_writer_record(writer, wset_run_blocks[kind]), range,
		       &writer->last_ranges[kind]);
	writer->last_ranges[kind] = *range;
}

void wset_write_process(struct wset_writer *writer,
			const struct wset_process *process)
{
	wset_put_process(wset_writer_record(writer, WSET_BLOCK_PROCESSES),
			 process);
}

void wset_write_mapping(struct wset_writer *writer,
			const struct wset_mapping *mapping)
{
	wset_put_mapping(wset_writer_record(writer, WSET_BLOCK_MAPPINGS),
			 mapping);
}

void wset_write_file(struct wset_writer *writer, const struct wset_file *file)
{
	wset_put_file(wset_writer_record(writer, WSET_BLOCK_FILES), file);
}

void wset_write_rss(struct wset_writer *writer, const struct wset_rss *rss)
{
	wset_put_rss(wset_writer_record(writer, WSET_BLOCK_RSS), rss);
}

void wset_write_gap(struct wset_writer *writer, const struct wset_gap *gap)
{
	wset_put_gap(wset_writer_record(writer, WSET_BLOCK_GAPS), gap);
}
