// SPDX-License-Identifier: GPL-2.0
#include "cli/record/source_files.h"

void files_name(struct recorder *recorder, const struct wset_range *range)
{
	struct wset_file file = {
		.id = range->file,
		.time_ns = recorder->now_ns,
		.device = range->name.device,
		.inode = range->name.inode,
		.generation = range->name.generation,
		.size = range->name.size,
		.fate = range->flags & WSET_RANGE_DELETED ? WSET_FATE_DELETED :
							    WSET_FATE_NAMED,
		.unmounted = true,
		.path = range->name.path,
	};

	wset_write_file(recorder->writer, &file);
}
