// SPDX-License-Identifier: GPL-2.0
/* docs/reference/json.md lists the keys. */
#include <math.h>

#include "cli/render/json.h"
#include "cli/report/fields.h"

static json_t *json_of_slot(const struct wset_slot *slot)
{
	struct wset_field placed = *slot->field;
	json_t *object = json_object();

	placed.bit_offset = slot->bit_offset;
	json_put(object, "name", json_text(placed.name));
	json_put(object, "type", json_text(placed.type));
	json_put_integer(object, "offset", wset_field_offset(&placed));
	json_put_integer(object, "size", wset_field_size(&placed));
	if (placed.flags & FIELD_BITS) {
		json_put_integer(object, "bit_offset", placed.bit_offset);
		json_put_integer(object, "bit_size", placed.bits);
	}
	json_put_integer(object, "count", placed.count);
	json_put_integer(object, "address_taken", placed.address_taken);
	json_put(object, "hot", json_boolean(slot->hot));
	return object;
}

static json_t *json_of_slots(const struct wset_arrangement *layout)
{
	json_t *fields = json_array();

	for (size_t i = 0; i < layout->count; i++)
		json_push(fields, json_of_slot(&layout->slots[i]));
	return fields;
}

static json_t *json_of_arrangement(const struct wset_arrangement *layout)
{
	json_t *object;

	if (!layout->count)
		return json_null();
	object = json_object();
	json_put(object, "lines", json_number(layout->lines));
	json_put_integer(object, "size", layout->size);
	json_put(object, "fields", json_of_slots(layout));
	return object;
}

static json_t *json_of_advice(const struct struct_row *row)
{
	static const char *const actions[] = {
		[WSET_ACTION_NONE] = "none",
		[WSET_ACTION_REORDER] = "reorder",
		[WSET_ACTION_SPLIT] = "split",
	};
	const struct wset_proposal *proposal = &row->proposal;
	json_t *advice = json_object(), *hot = json_array();
	char *text = struct_advice(row);

	for (size_t i = 0; i < proposal->now.count; i++)
		if (proposal->now.slots[i].hot)
			json_push(hot, json_text(row->type->fields[i].name));
	json_put(advice, "action", json_string(actions[proposal->action]));
	json_put(advice, "text", json_text(text));
	json_put(advice, "kind", json_kind(WSET_KIND_ESTIMATE));
	json_put(advice, "gain", json_number(round(proposal->gain)));
	json_put(advice, "lines_before", json_number(proposal->now.lines));
	json_put(advice, "lines_after", json_number(proposal->lines_after));
	json_put(advice, "hot", hot);
	json_put(advice, "reorder", json_of_arrangement(&proposal->reordered));
	json_put(advice, "split", json_of_arrangement(&proposal->hot_part));
	g_free(text);
	return advice;
}

json_t *struct_json(const struct struct_row *row)
{
	json_t *object = json_object();

	json_put(object, "name", json_text(row->type->name));
	json_put(object, "file", json_text(row->type->file));
	json_put_integer(object, "line", row->type->line);
	json_put_integer(object, "size", row->type->size);
	json_put_integer(object, "alignment", row->type->alignment);
	json_put_integer(object, "count", row->count);
	json_put_integer(object, "ratio", row->ratio);
	json_put(object, "fields", json_of_slots(&row->proposal.now));
	json_put(object, "advice", json_of_advice(row));
	return object;
}
