// SPDX-License-Identifier: GPL-2.0
#include "cli/report/sizing.h"

#include <inttypes.h>

#include "cli/errors.h"
#include "cli/render/engine_notes.h"

bool sizing_charges(struct wset_charges *charges, const struct view *view)
{
	if (wset_charges_load(charges, view->recording))
		return true;
	complain(
		"'%s' is corrupt: its cgroup counters are malformed; record again",
		view->path);
	return false;
}

void sizing_complain_of_pages(const struct view *view, const char *what)
{
	if (view->recording->report.target.engine == WSET_ENGINE_PROC)
		complain("cannot give %s: '%s' " PROC_HAS_NO_ADDRESSES, what,
			 view->path);
	else if (view->recording->has_levels)
		complain(
			"cannot give %s: no window of '%s' has its pages; record for longer, and without --no-snapshots",
			what, view->path);
	else
		complain(
			"cannot give %s: '%s' was recorded without the module; load wset.ko, and record again as root",
			what, view->path);
}

GPtrArray *notes_new(void)
{
	return g_ptr_array_new_with_free_func(g_free);
}

void notes_add(GPtrArray *notes, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_ptr_array_add(notes, g_strdup_vprintf(format, args));
	va_end(args);
}

void notes_print(FILE *out, const GPtrArray *notes)
{
	for (size_t i = 0; i < notes->len; i++)
		print_wrapped(out, notes->pdata[i]);
}

struct label format_limit(uint64_t bytes)
{
	return format_label("%" PRIu64 "M", bytes >> 20);
}
