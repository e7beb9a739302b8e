// SPDX-License-Identifier: GPL-2.0
#include "lib/attribution/address_rows.h"

#include "lib/attribution/mapping_names.h"

struct wset_address_rows {
	const struct wset_owners *owners;
	struct wset_tallies *tallies;
	enum wset_row_kind kind;
	GHashTable *by_variable, *by_name, *before_attach;

	/* The last answer, which the gaps between allocations ask for again. */
	pid_t pid;
	uint64_t time_ns, start, end;
	struct wset_tally *last;
};

struct wset_address_rows *
wset_address_rows_new(const struct wset_owners *owners,
		      struct wset_tallies *tallies, enum wset_row_kind kind)
{
	struct wset_address_rows *rows = g_new0(struct wset_address_rows, 1);

	rows->owners = owners;
	rows->tallies = tallies;
	rows->kind = kind;
	rows->by_variable = g_hash_table_new(NULL, NULL);
	rows->by_name = g_hash_table_new(g_str_hash, g_str_equal);
	rows->before_attach = g_hash_table_new(g_str_hash, g_str_equal);
	return rows;
}

void wset_address_rows_free(struct wset_address_rows *rows)
{
	g_hash_table_unref(rows->by_variable);
	g_hash_table_unref(rows->by_name);
	g_hash_table_unref(rows->before_attach);
	g_free(rows);
}

static struct wset_tally *variable_row(struct wset_address_rows *rows,
				       const struct wset_space *space)
{
	struct wset_global global =
		wset_globals_lookup(rows->owners->globals, space, rows->start,
				    rows->time_ns, &rows->end);
	struct wset_tally *tally;

	if (!global.variable)
		return NULL;
	tally = g_hash_table_lookup(rows->by_variable, global.variable);
	if (!tally) {
		tally = wset_tallies_add(rows->tallies, WSET_ROW_GLOBAL,
					 global.path, global.variable->name);
		tally->row.size = global.variable->size;
		g_hash_table_insert(rows->by_variable, (void *)global.variable,
				    tally);
	}
	return tally;
}

/* Whether the address was mapped when the recorder came. */
static bool is_older(struct wset_address_rows *rows,
		     const struct wset_space *space)
{
	const struct wset_mapping *first;
	uint64_t end;

	while (space && space->parent)
		space = space->parent;
	if (rows->owners->heap.origin != WSET_HEAP_FAULTS || !space ||
	    space->process.origin != WSET_ORIGIN_FOUND)
		return false;
	first = wset_space_lookup(space, rows->start, space->process.time_ns,
				  &end);
	rows->end = MIN(rows->end, end);
	return first && first->time_ns <= space->process.time_ns;
}

static struct wset_tally *mapping_row(struct wset_address_rows *rows,
				      const struct wset_space *space)
{
	const char *name = wset_mapping_name(rows->owners->globals, space,
					     rows->start, rows->time_ns,
					     &rows->end);
	bool older = rows->kind == WSET_ROW_UNOWNED && is_older(rows, space);
	GHashTable *by_name = older ? rows->before_attach : rows->by_name;
	struct wset_tally *tally = g_hash_table_lookup(by_name, name);
	enum wset_row_kind kind = rows->kind;

	if (tally)
		return tally;
	if (older)
		kind = WSET_ROW_BEFORE_ATTACH;
	else if (kind == WSET_ROW_UNOWNED &&
		 rows->owners->heap.origin == WSET_HEAP_FAULTS)
		kind = WSET_ROW_UNFAULTED;
	tally = wset_tallies_add(rows->tallies, kind, name, "");
	g_hash_table_insert(by_name, (void *)tally->row.object, tally);
	return tally;
}

struct wset_tally *wset_address_rows_get(struct wset_address_rows *rows,
					 const struct wset_pages *pages,
					 uint64_t address, uint64_t *end)
{
	const struct wset_space *space;

	if (pages->pid != rows->pid || pages->time_ns != rows->time_ns ||
	    address < rows->start || address >= rows->end) {
		space = wset_spaces_find(rows->owners->recording->spaces,
					 pages->pid, pages->time_ns);
		rows->pid = pages->pid;
		rows->time_ns = pages->time_ns;
		rows->start = address;
		rows->last = rows->kind == WSET_ROW_GLOBAL ?
				     variable_row(rows, space) :
				     mapping_row(rows, space);
	}
	*end = rows->end;
	return rows->last;
}
