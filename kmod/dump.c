// SPDX-License-Identifier: GPL-2.0
/*
 * The netlink dumps. Each keeps only a cursor between its calls, so a reader that
 * stalls or dies holds no lock and no target.
 */

#include "compat.h"
#include "dump.h"
#include "member.h"
#include "message.h"
#include "netlink.h"
#include "registry.h"
#include "request.h"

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

static int start(struct netlink_callback *cb)
{
	struct wset_target *target;

	target = wset_request_target(cb->skb, wset_dump_attrs(cb), cb->extack);
	if (IS_ERR(target))
		return PTR_ERR(target);
	*cursor_of(cb) = (struct cursor){ .id = target->id, .end = U64_MAX };
	wset_target_put(target);
	return 0;
}

/* Only for a command whose policy has room for WSET_A_MEMBER. */
int wset_dump_start_one(struct netlink_callback *cb)
{
	int err = start(cb);

	cursor_of(cb)->member =
		wset_u64_or(wset_dump_attrs(cb)[WSET_A_MEMBER], 0);
	return err;
}

int wset_dump_start_from(struct netlink_callback *cb)
{
	int err = start(cb);

	cursor_of(cb)->next = wset_u64_or(wset_dump_attrs(cb)[WSET_A_FROM], 0);
	return err;
}

int wset_dump_start_ranges(struct netlink_callback *cb)
{
	/* With its lines, one range is more than the usual page. */
	cb->min_dump_alloc = nlmsg_total_size(WSET_RANGE_MESSAGE_SIZE);
	return wset_dump_start_from(cb);
}

int wset_dump_start_targets(struct netlink_callback *cb)
{
	struct nlattr **attrs = wset_dump_attrs(cb);

	if (attrs[WSET_A_ID] || attrs[WSET_A_PID] || attrs[WSET_A_MEMBER])
		return wset_dump_start_one(cb);
	*cursor_of(cb) = (struct cursor){ .all = true };
	return wset_request_check(cb->skb, cb->extack);
}

int wset_dump_start_samples(struct netlink_callback *cb)
{
	struct nlattr **attrs = wset_dump_attrs(cb);
	int err = wset_dump_start_one(cb);

	if (err)
		return err;
	if (!attrs[WSET_A_LEVEL]) {
		NL_SET_ERR_MSG(cb->extack, "give the level");
		return -EINVAL;
	}
	cursor_of(cb)->level = nla_get_u32(attrs[WSET_A_LEVEL]);
	cursor_of(cb)->next = wset_u64_or(attrs[WSET_A_FROM], 0);
	return 0;
}

static void *begin_part(struct sk_buff *skb, struct netlink_callback *cb,
			u8 cmd)
{
	return genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
			   &wset_family, NLM_F_MULTI, cmd);
}

static int end_part(struct sk_buff *skb, void *header, int err)
{
	if (err)
		genlmsg_cancel(skb, header);
	else
		genlmsg_end(skb, header);
	return err;
}

static int fill_target(struct sk_buff *skb, struct netlink_callback *cb,
		       struct wset_target *target)
{
	const struct genlmsghdr *request = nlmsg_data(cb->nlh);
	void *header = begin_part(skb, cb, request->cmd);

	if (!header)
		return -EMSGSIZE;
	if (wset_target_is_group(target))
		wset_group_refresh(wset_group_of(target));
	return end_part(skb, header, wset_message_target(skb, target));
}

static int fill_levels(struct sk_buff *skb, struct netlink_callback *cb,
		       struct wset_target *target)
{
	struct cursor *cursor = cursor_of(cb);

	for (; cursor->next < WSET_LEVELS; cursor->next++) {
		void *header = begin_part(skb, cb, WSET_CMD_GET_LEVELS);

		if (!header ||
		    end_part(skb, header,
			     wset_message_level(skb, target, cursor->next)))
			return -EMSGSIZE;
	}
	return 0;
}

static int fill_samples(struct sk_buff *skb, struct netlink_callback *cb,
			struct wset_target *target)
{
	struct cursor *cursor = cursor_of(cb);
	const struct wset_series *series =
		&target->windows.series[cursor->level];

	cursor->end = min(cursor->end, series->taken);
	cursor->next = max(cursor->next, series->dropped);
	for (; cursor->next < cursor->end; cursor->next++) {
		void *header = begin_part(skb, cb, WSET_CMD_GET_SAMPLES);

		if (!header ||
		    end_part(skb, header,
			     wset_message_sample(skb, target, cursor->level,
						 cursor->next)))
			return -EMSGSIZE;
	}
	return 0;
}

typedef int fill_fn(struct sk_buff *skb, struct netlink_callback *cb,
		    struct wset_target *target);

/* Takes over the reference to @target. */
static int fill_locked(struct sk_buff *skb, struct netlink_callback *cb,
		       struct wset_target *target, fill_fn *fill)
{
	int err = wset_target_read_begin(target);

	if (!err) {
		err = fill(skb, cb, target);
		wset_target_read_end(target);
	}
	wset_target_put(target);
	return err;
}

/* A full buffer asks to be called again. */
static int dump_result(struct sk_buff *skb, struct netlink_callback *cb,
		       int err)
{
	if (err == -EMSGSIZE && skb->len)
		return skb->len;
	return wset_request_explain(err, cb->extack);
}

/* The first member from number @first on that has figures, with a reference. */
static struct wset_target *find_member(struct wset_target *target, u64 first)
{
	struct wset_member *member = NULL;

	if (wset_target_is_group(target))
		member = wset_member_find(wset_group_of(target), first,
					  WSET_MEMBER_ENLISTED);
	return member ? &member->target : NULL;
}

static struct wset_target *find_subject(const struct cursor *cursor)
{
	struct wset_target *target = wset_registry_by_id(cursor->id), *member;

	if (!target || !cursor->member)
		return target;
	member = find_member(target, cursor->member);
	wset_target_put(target);
	if (!member || wset_member_of(member)->number == cursor->member)
		return member;
	wset_target_put(member);
	return NULL;
}

static int dump_one(struct sk_buff *skb, struct netlink_callback *cb,
		    fill_fn *fill)
{
	struct wset_target *target = find_subject(cursor_of(cb));
	int err = target ? fill_locked(skb, cb, target, fill) : -ENOENT;

	return dump_result(skb, cb, err);
}

int wset_dump_targets(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct cursor *cursor = cursor_of(cb);
	struct wset_target *target;
	int err = 0;

	if (!cursor->all)
		return dump_one(skb, cb, fill_target);

	/* The core flags NLMSG_DONE if seq is no longer what it was at first. */
	if (!cb->prev_seq)
		cb->prev_seq = wset_registry_generation();
	while (!err && (target = wset_registry_next(cursor->id))) {
		cursor->id = target->id;
		err = fill_locked(skb, cb, target, fill_target);
		cursor->id += !err;
	}
	cb->seq = wset_registry_generation();
	return dump_result(skb, cb, err);
}

int wset_dump_levels(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_one(skb, cb, fill_levels);
}

int wset_dump_samples(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_one(skb, cb, fill_samples);
}

int wset_dump_members(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct cursor *cursor = cursor_of(cb);
	struct wset_target *target = find_subject(cursor), *member;
	int err = 0;

	if (!target)
		return dump_result(skb, cb, -ENOENT);
	if (wset_target_is_group(target))
		cursor->end = min(cursor->end,
				  READ_ONCE(wset_group_of(target)->processes));
	while (!err && cursor->next <= cursor->end &&
	       (member = find_member(target, cursor->next))) {
		cursor->next = wset_member_of(member)->number;
		err = fill_locked(skb, cb, member, fill_target);
		cursor->next += !err;
	}
	wset_target_put(target);
	return dump_result(skb, cb, err);
}

struct range_dump {
	struct sk_buff *skb;
	struct netlink_callback *cb;
};

static int fill_range(void *context, u64 serial, const struct wset_range *range)
{
	struct range_dump *dump = context;
	void *header = begin_part(dump->skb, dump->cb, WSET_CMD_GET_RANGES);

	if (!header)
		return -EMSGSIZE;
	return end_part(dump->skb, header,
			wset_message_range(dump->skb, serial, range));
}

/* The stream has its own lock, so a slow reader never delays a tick. */
int wset_dump_ranges(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct range_dump dump = { .skb = skb, .cb = cb };
	struct cursor *cursor = cursor_of(cb);
	struct wset_target *target = find_subject(cursor);
	int err;

	if (!target)
		return dump_result(skb, cb, -ENOENT);
	if (cursor->end == U64_MAX) {
		cursor->end = READ_ONCE(target->stream.next_serial);
		wset_stream_forget(&target->stream,
				   min(cursor->next, cursor->end));
	}
	err = wset_stream_read(&target->stream, &cursor->next, cursor->end,
			       fill_range, &dump);
	wset_target_put(target);
	return dump_result(skb, cb, err);
}
