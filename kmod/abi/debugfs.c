// SPDX-License-Identifier: GPL-2.0
/* Read-only tables for eyes and awk. No field has a space; comm comes last. */

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>

#include "abi/debugfs.h"
#include "target/registry.h"
#include "target/snapshot.h"

#define SAMPLE_HEADER                                                       \
	"KIND         PAGES       LOW      HIGH        KIB   HUGE_KIB "     \
	"LINE_KIND       LINES    LINE_LOW   LINE_HIGH PER_PAGE  UNHINTED " \
	"FLAGS    COMM\n"

/* Where a read has got to, and its row. It holds no lock or reference. */
struct reader {
	const struct table *table;
	u64 id;
	u64 level;
	u64 index;

	struct wset_summary summary;
	struct wset_level_view view;
	struct wset_sample sample;
};

/* A file: @seek copies @target's first row at or after the reader, or returns 0. */
struct table {
	const char *header;
	int (*seek)(struct wset_target *target, struct reader *reader);
	void (*step)(struct reader *reader);
	void (*show)(struct seq_file *m, const struct wset_level_view *view);
};

static struct dentry *directory;

static void show_figure(struct seq_file *m, struct wset_figure figure,
			int kind_width, int width)
{
	static const char *const kinds[] = {
		[WSET_KIND_EXACT] = "exact",
		[WSET_KIND_ESTIMATE] = "estimate",
		[WSET_KIND_BOUND] = "bound",
	};

	seq_printf(m, "%-*s %*llu %*llu ", kind_width, kinds[figure.kind],
		   width, figure.value, width, figure.low);
	if (figure.high == WSET_FIGURE_UNBOUNDED)
		seq_printf(m, "%*s ", width, "-");
	else
		seq_printf(m, "%*llu ", width, figure.high);
}

static void show_flags(struct seq_file *m, unsigned int flags)
{
	/* In the order of enum wset_sample_flag. */
	static const char letters[] = "psediltg";
	unsigned int bit;

	for (bit = 0; letters[bit]; bit++) {
		if (flags & BIT(bit))
			seq_putc(m, letters[bit]);
		/* It shares the place of its worse kind, to keep the width. */
		else if (BIT(bit) == WSET_SAMPLE_DISTURBED &&
			 flags & WSET_SAMPLE_WIDENED)
			seq_putc(m, 'w');
		else
			seq_putc(m, '-');
	}
	seq_putc(m, ' ');
}

static void show_sample(struct seq_file *m, const struct wset_sample *sample)
{
	if (!sample) {
		seq_printf(m, "%-8s %9s %9s %9s %10s %10s ", "-", "-", "-", "-",
			   "-", "-");
		seq_printf(m, "%-9s %11s %11s %11s %8s %9s ", "-", "-", "-",
			   "-", "-", "-");
		show_flags(m, 0);
		return;
	}
	show_figure(m, wset_figure_pages(sample), 8, 9);
	seq_printf(m, "%10llu %10llu ", sample->pages * (PAGE_SIZE >> 10),
		   wset_sample_huge(sample) * (PAGE_SIZE >> 10));
	show_figure(m, wset_figure_lines(sample), 9, 11);
	if (sample->hinted) {
		u64 tenths =
			DIV_ROUND_CLOSEST(10 * sample->lines, sample->hinted);

		seq_printf(m, "%6llu.%llu ", tenths / 10, tenths % 10);
	} else {
		seq_printf(m, "%8s ", "-");
	}
	seq_printf(m, "%9llu ", sample->pages - sample->hinted);
	show_flags(m, sample->flags);
}

/* As one word of printable ASCII, whatever the process calls itself. */
static void show_comm(struct seq_file *m, const char *comm)
{
	const u8 *c;

	if (!comm[0])
		seq_puts(m, "\\000");
	for (c = (const u8 *)comm; *c; c++) {
		if (*c > ' ' && *c <= '~' && *c != '\\')
			seq_putc(m, *c);
		else
			seq_printf(m, "\\%03o", *c);
	}
	seq_putc(m, '\n');
}

static void show_window(struct seq_file *m, const struct wset_level_view *view)
{
	u64 us = view->length_ns / NSEC_PER_USEC;

	if (view->level == WSET_LEVEL_TOTAL)
		seq_printf(m, "%11s ", "total");
	else if (!us)
		seq_printf(m, "%11s ", "manual");
	else if (us % USEC_PER_MSEC)
		seq_printf(m, "%7llu.%03llu ", us / USEC_PER_MSEC,
			   us % USEC_PER_MSEC);
	else
		seq_printf(m, "%11llu ", us / USEC_PER_MSEC);
}

static int copy_row(void *context, const struct wset_level_view *view)
{
	struct reader *reader = context;

	reader->view = *view;
	if (view->sample) {
		reader->sample = *view->sample;
		reader->view.sample = &reader->sample;
	}
	return 1;
}

static int seek_level(struct wset_target *target, struct reader *reader)
{
	return wset_snapshot_levels(target, 0, &reader->level, copy_row,
				    reader);
}

static void step_level(struct reader *reader)
{
	reader->level++;
}

static void show_level(struct seq_file *m, const struct wset_level_view *view)
{
	show_window(m, view);
	seq_printf(m, "%7llu %9llu ", view->taken - view->dropped,
		   view->dropped);
}

static const struct table levels_table = {
	.header =
		"    PID STATE   LEVEL   WINDOW_MS SAMPLES   DROPPED " SAMPLE_HEADER,
	.seek = seek_level,
	.step = step_level,
	.show = show_level,
};

static int seek_sample(struct wset_target *target, struct reader *reader)
{
	for (; reader->level < WSET_LEVELS;
	     reader->level++, reader->index = 0) {
		u64 end = U64_MAX;
		int found = wset_snapshot_samples(target, 0, reader->level,
						  &reader->index, &end,
						  copy_row, reader);

		if (found)
			return found;
	}
	return 0;
}

static void step_sample(struct reader *reader)
{
	reader->index++;
}

static void show_series(struct seq_file *m, const struct wset_level_view *view)
{
	seq_printf(m, "%9llu %17llu %17llu ", view->index,
		   view->sample->start_ns, view->sample->end_ns);
}

static const struct table series_table = {
	.header =
		"    PID STATE   LEVEL     INDEX          START_NS            END_NS " SAMPLE_HEADER,
	.seek = seek_sample,
	.step = step_sample,
	.show = show_series,
};

static void enter_target(struct reader *reader, u64 id)
{
	reader->id = id;
	reader->level = 0;
	reader->index = 0;
}

/* Copies the next row into @reader, and returns that; NULL at the end. */
static struct reader *find_row(struct reader *reader)
{
	struct wset_target *target;
	int found = 0;

	while (!found && (target = wset_registry_next(reader->id))) {
		if (target->id != reader->id)
			enter_target(reader, target->id);
		if (reader->summary.id != target->id)
			found = wset_snapshot_summary(target, 0, 0,
						      &reader->summary);
		found = found ?: reader->table->seek(target, reader);
		if (!found)
			enter_target(reader, target->id + 1);
		wset_target_put(target);
	}
	return found > 0 ? reader : ERR_PTR(found);
}

static void table_stop(struct seq_file *m, void *row)
{
	struct reader *reader = m->private;

	/* The next read() may come much later, or from another PID namespace. */
	reader->summary.id = 0;
}

/* seq_file resumes at the row that it left, and seeks by starting over. */
static void *table_start(struct seq_file *m, loff_t *pos)
{
	struct reader *reader = m->private;

	if (*pos)
		return find_row(reader);
	enter_target(reader, 0);
	return SEQ_START_TOKEN;
}

static void *table_next(struct seq_file *m, void *row, loff_t *pos)
{
	struct reader *reader = m->private;

	++*pos;
	if (row != SEQ_START_TOKEN)
		reader->table->step(reader);
	return find_row(reader);
}

static int table_show(struct seq_file *m, void *row)
{
	struct reader *reader = m->private;
	const struct wset_summary *summary = &reader->summary;

	if (row == SEQ_START_TOKEN) {
		seq_puts(m, reader->table->header);
		return 0;
	}
	seq_printf(m, "%7d %-7s %5u ", summary->pid,
		   summary->state == WSET_STATE_RUNNING ? "running" : "exited",
		   reader->view.level);
	reader->table->show(m, &reader->view);
	show_sample(m, reader->view.sample);
	show_comm(m, summary->comm);
	return 0;
}

static const struct seq_operations table_seq_ops = {
	.start = table_start,
	.next = table_next,
	.stop = table_stop,
	.show = table_show,
};

/* The file mode alone would let in a root that has dropped its capabilities. */
static int table_open(struct inode *inode, struct file *file)
{
	struct reader *reader;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	reader = __seq_open_private(file, &table_seq_ops, sizeof(*reader));
	if (!reader)
		return -ENOMEM;
	reader->table = inode->i_private;
	return 0;
}

static const struct file_operations table_fops = {
	.owner = THIS_MODULE,
	.open = table_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = seq_release_private,
};

static int status_show(struct seq_file *m, void *unused)
{
	struct wset_registry_status registry;
	struct wset_quota_status memory;

	if (!file_ns_capable(m->file, &init_user_ns, CAP_SYS_ADMIN))
		return -EPERM;
	wset_registry_status(&registry);
	wset_quota_status(&memory);
	seq_puts(m, "NAME                    VALUE\n");
	seq_printf(m, "running          %12llu\n", registry.running);
	seq_printf(m, "max_targets      %12llu\n", registry.max_targets);
	seq_printf(m, "exited           %12llu\n", registry.exited);
	seq_printf(m, "max_exited       %12llu\n", registry.max_exited);
	seq_printf(m, "evicted          %12llu\n", registry.evicted);
	seq_printf(m, "memory_bytes     %12llu\n", memory.bytes);
	seq_printf(m, "max_memory_bytes %12llu\n", memory.max_bytes);
	seq_printf(m, "max_target_bytes %12llu\n", memory.max_target_bytes);
	seq_printf(m, "limit_hits       %12llu\n", memory.limit_hits);
	seq_printf(m, "timers           %12llu\n", registry.timers);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(status);

/* Failure is no error: netlink works without debugfs. */
void __init wset_debugfs_init(void)
{
	directory = debugfs_create_dir("wset", NULL);
	debugfs_create_file("levels", 0400, directory, (void *)&levels_table,
			    &table_fops);
	debugfs_create_file("series", 0400, directory, (void *)&series_table,
			    &table_fops);
	debugfs_create_file("status", 0400, directory, NULL, &status_fops);
}

void wset_debugfs_exit(void)
{
	debugfs_remove_recursive(directory);
}
