// SPDX-License-Identifier: GPL-2.0
/*
 * sample NAME: writes recordings a, b and bare, in which all is called NAME;
 * crowded, which has many mappings; phased, a cgroup's; unsure, of estimates;
 * launched, which has other processes; sparse, the proc engine's; and brief.
 */
#include <stdio.h>
#include <stdlib.h>

#include "common/check.h"
#include "diff/forge.h"
#include "lib/cgroup/counters.h"
#include "lib/counts/fields.h"
#include "lib/counts/sizes.h"
#include "lib/recording/referenced.h"

static const char *name;

static void add_struct(struct wset_writer *writer)
{
	g_autofree struct wset_struct *type =
		g_malloc(sizeof(*type) + 3 * sizeof(type->fields[0]));

	*type = (struct wset_struct){ .key = 1,
				      .name = name,
				      .file = name,
				      .line = 1,
				      .size = 112,
				      .alignment = 8,
				      .field_count = 3 };
	type->fields[0] =
		(struct wset_field){ name, name, 0, 8, 1, 0, 5000, 0 };
	type->fields[1] = (struct wset_field){ "middle", "long[12]", 64, 768,
					       8,	 0,	     0,	 0 };
	type->fields[2] =
		(struct wset_field){ "last", "long", 832, 64, 8, 0, 4000, 0 };
	wset_put_struct(wset_writer_record(writer, WSET_BLOCK_FIELDS), type);
}

static void add_site(struct wset_writer *writer)
{
	const struct size_ranges ranges = { .first = 0,
					    .last = 8,
					    .large = 8192 };
	g_autofree struct wset_site *site =
		g_malloc(sizeof(*site) + 2 * sizeof(site->buckets[0]));
	GByteArray *block = wset_writer_record(writer, WSET_BLOCK_SIZES);

	*site = (struct wset_site){ .call = SIZE_VALUE,
				    .name = name,
				    .count = 100,
				    .bucket_count = 2 };
	site->buckets[0] = (struct wset_bucket){ 4, 4, 4, 90 };
	site->buckets[1] = (struct wset_bucket){ 9, 10, 20, 10 };
	wset_put_size_ranges(block, &ranges);
	wset_put_site(block, site);
}

static void add_counts(struct wset_writer *writer)
{
	add_struct(writer);
	add_site(writer);
}

/* Over the start of the heap, files /1 to /14, each of as many pages. */
static void add_mappings(struct wset_writer *writer)
{
	struct wset_mapping file = { .time_ns = FORGE_START_NS,
				     .pid = FORGE_PID,
				     .end = GIB };
	char path[16];

	for (unsigned int pages = 1; pages <= 14; pages++) {
		snprintf(path, sizeof(path), "/%u", pages);
		file.path = path;
		file.start = file.end;
		file.end += pages * PAGE;
		wset_write_mapping(writer, &file);
	}
}

static void add_counters(struct wset_writer *writer)
{
	struct wset_counters counters = {
		.values = { [WSET_COUNTER_CURRENT] = 5 * MIB,
			    [WSET_COUNTER_ANON] = 4 * MIB,
			    [WSET_COUNTER_KERNEL] = MIB },
	};

	for (unsigned int second = 0; second <= 8; second++) {
		counters.time_ns = FORGE_START_NS + 1000 * MSEC * second;
		wset_write_counters(writer, &counters);
	}
}

/* A process that has 8 pages of @path resident at one @tick. */
static void add_process(struct wset_writer *writer, pid_t pid, const char *path,
			unsigned int tick)
{
	const struct wset_process process = { .time_ns = FORGE_START_NS,
					      .pid = pid,
					      .origin = WSET_ORIGIN_EXEC,
					      .comm = "other" };
	const struct wset_mapping file = { .time_ns = FORGE_START_NS,
					   .pid = pid,
					   .start = GIB,
					   .end = GIB + 8 * PAGE,
					   .path = path };
	const struct wset_range census = {
		.flags = WSET_RANGE_RESIDENT,
		.time_ns = FORGE_START_NS + 20 * MSEC * tick,
		.pid = pid,
		.address = GIB,
		.bitmap = { 0xff },
	};

	wset_write_process(writer, &process);
	wset_write_mapping(writer, &file);
	wset_write_range(writer, &census);
}

static void add_processes(struct wset_writer *writer)
{
	add_process(writer, 1, "/launcher", 1);
	add_process(writer, 2, "/lib", 1);
	add_process(writer, 3, "/lib", 30);
	add_process(writer, 4, "/lib", 30);
}

static void add_referenced(struct wset_writer *writer)
{
	g_autoptr(GArray) rows = wset_referenced_new();
	struct wset_referenced row = { g_strdup("/lib/z.so"), 512, 0x5,
				       .touched = { 64, 0, 256 } };

	g_array_append_val(rows, row);
	wset_write_referenced(writer, rows);
}

/* For 2.56 s it uses 3.5 of its 4 MiB, and then for 5.44 s only 1.5. */
static void forge_phased(void)
{
	static unsigned int filling[400];

	for (size_t tick = 0; tick < 128; tick++)
		filling[tick] = 512;
	forge("phased", (struct forgery){
				.ticks = G_N_ELEMENTS(filling),
				.with_stacks = true,
				.with_live = true,
				.add_blocks = add_counters,
				.extra = filling,
				.status = 3,
				.owners = { { "startup", 10, 512, 0 },
					    { "serve", 20, 256, 256 },
					    { "serve", 21, 256, 128 } },
			});
}

int main(int argc, char **argv)
{
	static const unsigned int burst[64] = { [40] = 128 };
	struct forgery run = {
		.ticks = 64,
		.with_stacks = true,
		.with_live = true,
		.add_blocks = add_counts,
		.extra = burst,
		.owners = { { "quarter", 10, 512, 128 },
			    { argv[argc - 1], 20, 256, 256 },
			    { "idle", 30, 256, 0 } },
	};

	name = run.command = run.heap_name = argv[argc - 1];
	run.files[0] = (struct forged_file){ name, .read = 256 };
	run.files[1] = (struct forged_file){ "/etc/small", .read = 64 };
	forge("a", run);
	run.files[0].read = 384;
	run.owners[0].hot = 384;
	forge("b", run);
	run.without_module = true;
	forge("bare", run);
	forge("crowded",
	      (struct forgery){ .add_blocks = add_mappings,
				.owners = { { "all", 1, 512, 512 } } });
	/* 288 pages are 1.125 MiB, a tie in rounding. */
	forge("unsure",
	      (struct forgery){ .doubt = 1,
				.owners = { { "all", 1, 512, 288 } } });
	forge("launched",
	      (struct forgery){ .add_blocks = add_processes,
				.owners = { { "all", 1, 512, 512 } } });
	forge("sparse",
	      (struct forgery){ .by_proc = true,
				.with_live = true,
				.ticks = 60,
				.add_blocks = add_referenced,
				.owners = { { "all", 1, 512, 256 } } });
	forge("brief",
	      (struct forgery){ .ticks = 4,
				.flags = WSET_SAMPLE_PARTIAL,
				.owners = { { "all", 1, 512, 256 } } });
	forge_phased();
	return EXIT_SUCCESS;
}
