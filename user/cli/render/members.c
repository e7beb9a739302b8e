// SPDX-License-Identifier: GPL-2.0
#include "cli/render/members.h"

#include <errno.h>
#include <stdlib.h>

#include "cli/render/json.h"
#include "cli/render/text.h"

typedef void member_fn(void *context, const struct wset_report *member);

/* One at a time, since the samples of each can take 10 MiB. */
static int each_member(struct wset_client *client, uint64_t id,
		       unsigned int levels, member_fn *take, void *context)
{
	struct wset_target *members;
	size_t count;
	int err = wset_client_members(client, WSET_BY_ID(id), 0, &members,
				      &count);

	if (err)
		return err;
	for (size_t i = 0; !err && i < count; i++) {
		struct wset_report report;

		err = wset_report_select(&report, client,
					 WSET_BY_MEMBER(id, members[i].member),
					 levels);
		if (!err)
			take(context, &report);
		/* It has just made room for one that exited later. */
		if (err == -ENOENT)
			err = 0;
		wset_report_free(&report);
	}
	free(members);
	return err;
}

static void keep_row(void *rows, const struct wset_report *member)
{
	g_array_append_vals(rows, member, 1);
}

int members_print(FILE *out, struct wset_client *client,
		  const struct wset_target *group)
{
	g_autoptr(GArray)
		rows = g_array_new(false, false, sizeof(struct wset_report));
	int err;

	if (!group->is_group)
		return 0;
	err = each_member(client, group->id, 0, keep_row, rows);
	if (!err)
		text_members(out, group, (void *)rows->data, rows->len);
	return err;
}

static void push_row(void *rows, const struct wset_report *member)
{
	json_push(rows, json_of_report(member, false));
}

int members_put(json_t *object, struct wset_client *client,
		const struct wset_target *group)
{
	json_t *rows;

	if (!group->is_group)
		return 0;
	rows = json_array();
	json_put(object, "members", rows);
	return each_member(client, group->id, WSET_ALL_LEVELS, push_row, rows);
}
