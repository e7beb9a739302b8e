// SPDX-License-Identifier: GPL-2.0
/*
 * The netlink dumps. Each keeps only a cursor between its calls, so a reader that
 * stalls or dies holds no lock and no target.
 */

#include "compat.h"
#include "abi/dump.h"
#include "abi/message.h"
#include "target/registry.h"
#include "abi/request.h"

struct cursor {
	u64 id; /* the target's; in a dump of all, the next one's */
	u64 member; /* or 0 for the target itself */
	u64 next; /* the next level, sample, member or range */
	u64 end;
	u32 level;
	bool all;
};

static struct cursor *cursor_of(struct netlink_callback *cb)
{
	BUILD_BUG_ON(sizeof(struct cursor) > sizeof(cb->ctx));
	return (struct cursor *)cb->ctx;
}

static u8 command_of(const struct netlink_callback *cb)
{
	return ((const struct genlmsghdr *)nlmsg_data(cb->nlh))->cmd;
}

/* The attributes end where the command's policy does. */
int wset_dump_start(struct netlink_callback *cb)
{
	struct nlattr **attrs = wset_dump_attrs(cb);
	struct cursor *cursor = cursor_of(cb);
	struct wset_target *target;
	u8 cmd = command_of(cb);

	*cursor = (struct cursor){ .end = U64_MAX };
	cursor->all = cmd == WSET_CMD_GET_TARGETS && !attrs[WSET_A_ID] &&
		      !attrs[WSET_A_PID] && !attrs[WSET_A_MEMBER];
	if (cursor->all)
		return wset_request_check(cb->skb, cb->extack);
	target = wset_request_target(cb->skb, attrs, cb->extack);
	if (IS_ERR(target))
		return PTR_ERR(target);
	cursor->id = target->id;
	wset_target_put(target);

	cursor->next = wset_u64_or(attrs[WSET_A_FROM], 0);
	cursor->level = wset_u32_or(attrs[WSET_A_LEVEL], 0);
	if (cmd != WSET_CMD_GET_MEMBERS && cmd != WSET_CMD_GET_RANGES)
		cursor->member = wset_u64_or(attrs[WSET_A_MEMBER], 0);
	/* With its lines, one range is more than the usual page. */
	if (cmd == WSET_CMD_GET_RANGES)
		cb->min_dump_alloc = nlmsg_total_size(WSET_RANGE_MESSAGE_SIZE);
	if (cmd != WSET_CMD_GET_SAMPLES || attrs[WSET_A_LEVEL])
		return 0;
	NL_SET_ERR_MSG(cb->extack, "give the level");
	return -EINVAL;
}

struct dump {
	struct sk_buff *skb;
	struct netlink_callback *cb;
};

static void *begin_part(const struct dump *dump)
{
	return genlmsg_put(dump->skb, NETLINK_CB(dump->cb->skb).portid,
			   dump->cb->nlh->nlmsg_seq, wset_dump_family(dump->cb),
			   NLM_F_MULTI, command_of(dump->cb));
}

static int end_part(const struct dump *dump, void *header, int err)
{
	if (err)
		genlmsg_cancel(dump->skb, header);
	else
		genlmsg_end(dump->skb, header);
	return err;
}

static int put_view(void *context, const struct wset_level_view *view)
{
	struct dump *dump = context;
	void *header = begin_part(dump);

	if (!header)
		return -EMSGSIZE;
	return end_part(dump, header,
			command_of(dump->cb) == WSET_CMD_GET_LEVELS ?
				wset_message_level(dump->skb, view) :
				wset_message_sample(dump->skb, view));
}

static int put_range(void *context, u64 serial, const struct wset_range *range)
{
	struct dump *dump = context;
	void *header = begin_part(dump);

	if (!header)
		return -EMSGSIZE;
	return end_part(dump, header,
			wset_message_range(dump->skb, serial, range));
}

/* Of the first member from *@member to @last, whose number is left there. */
static int put_summary(struct dump *dump, struct wset_target *target,
		       u64 *member, u64 last)
{
	struct wset_summary summary;
	int err = wset_snapshot_summary(target, *member, last, &summary);
	void *header;

	if (err)
		return err;
	*member = summary.member;
	header = begin_part(dump);
	if (!header)
		return -EMSGSIZE;
	return end_part(dump, header, wset_message_target(dump->skb, &summary));
}

static int fill_members(struct dump *dump, struct wset_target *target,
			struct cursor *cursor)
{
	int err = 0;

	cursor->end = min(cursor->end, READ_ONCE(target->processes));
	for (cursor->next = cursor->next ?: 1;
	     !err && cursor->next <= cursor->end; cursor->next += !err)
		err = put_summary(dump, target, &cursor->next, cursor->end);
	return err == -ENOENT ? 0 : err;
}

/* The stream has its own lock, so a slow reader never delays a tick. */
static int fill_ranges(struct dump *dump, struct wset_target *target,
		       struct cursor *cursor)
{
	if (cursor->end == U64_MAX) {
		cursor->end = READ_ONCE(target->stream.next_serial);
		wset_stream_forget(&target->stream,
				   min(cursor->next, cursor->end));
	}
	return wset_stream_read(&target->stream, &cursor->next, cursor->end,
				put_range, dump);
}

static int fill_one(struct dump *dump, struct wset_target *target,
		    struct cursor *cursor)
{
	switch (command_of(dump->cb)) {
	case WSET_CMD_GET_LEVELS:
		return wset_snapshot_levels(target, cursor->member,
					    &cursor->next, put_view, dump);
	case WSET_CMD_GET_SAMPLES:
		return wset_snapshot_samples(target, cursor->member,
					     cursor->level, &cursor->next,
					     &cursor->end, put_view, dump);
	case WSET_CMD_GET_MEMBERS:
		return fill_members(dump, target, cursor);
	case WSET_CMD_GET_RANGES:
		return fill_ranges(dump, target, cursor);
	default:
		return put_summary(dump, target, &cursor->member,
				   cursor->member);
	}
}

static int fill_all(struct dump *dump, struct cursor *cursor)
{
	struct wset_target *target;
	int err = 0;

	/* The core flags NLMSG_DONE if seq is no longer what it was at first. */
	if (!dump->cb->prev_seq)
		dump->cb->prev_seq = wset_registry_generation();
	while (!err && (target = wset_registry_next(cursor->id))) {
		err = fill_one(dump, target, cursor);
		cursor->id = target->id + !err;
		wset_target_put(target);
	}
	dump->cb->seq = wset_registry_generation();
	return err;
}

int wset_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump dump = { .skb = skb, .cb = cb };
	struct cursor *cursor = cursor_of(cb);
	int err;

	if (cursor->all) {
		err = fill_all(&dump, cursor);
	} else {
		struct wset_target *target = wset_registry_by_id(cursor->id);

		if (!target)
			return wset_request_explain(-ENOENT, cb->extack);
		err = fill_one(&dump, target, cursor);
		wset_target_put(target);
	}
	/* A full buffer asks to be called again. */
	if (err == -EMSGSIZE && skb->len)
		return skb->len;
	return wset_request_explain(err, cb->extack);
}
