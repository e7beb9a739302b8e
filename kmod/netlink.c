// SPDX-License-Identifier: GPL-2.0
/*
 * The generic netlink family. See <uapi/wset_netlink.h>.
 *
 * A dump keeps only a cursor between its calls, so a reader that stalls or dies
 * holds no lock and no target.
 */

#include <linux/module.h>
#include <linux/random.h>

#include "compat.h"
#include "message.h"
#include "netlink.h"
#include "registry.h"

struct cursor {
	u64 id; /* the target's; in a dump of all, the next one's */
	u64 next; /* the next level or sample */
	u64 end;
	u32 level;
	bool all;
};

static struct genl_family family;

static struct cursor *cursor_of(struct netlink_callback *cb)
{
	BUILD_BUG_ON(sizeof(struct cursor) > sizeof(cb->ctx));
	return (struct cursor *)cb->ctx;
}

/* GENL_ADMIN_PERM would ask for CAP_NET_ADMIN, which is the wrong one. */
static int check_privilege(const struct sk_buff *request,
			   struct netlink_ext_ack *extack)
{
	if (netlink_capable(request, CAP_SYS_ADMIN))
		return 0;
	NL_SET_ERR_MSG(extack, "wset needs CAP_SYS_ADMIN");
	return -EPERM;
}

static struct wset_target *select_target(const struct sk_buff *request,
					 struct nlattr **attrs,
					 struct netlink_ext_ack *extack)
{
	struct nlattr *id = attrs[WSET_A_ID], *pid = attrs[WSET_A_PID];
	struct wset_target *target;

	if (check_privilege(request, extack))
		return ERR_PTR(-EPERM);
	if (!id == !pid) {
		NL_SET_ERR_MSG(extack, "give either a target's ID or its PID");
		return ERR_PTR(-EINVAL);
	}
	target = id ? wset_registry_by_id(nla_get_u64(id)) :
		      wset_registry_by_pid(nla_get_u32(pid));
	if (target)
		return target;
	NL_SET_ERR_MSG_ATTR(extack, id ?: pid, "no such target");
	return ERR_PTR(-ENOENT);
}

static u64 u64_or(const struct nlattr *attr, u64 otherwise)
{
	return attr ? nla_get_u64(attr) : otherwise;
}

static u32 u32_or(const struct nlattr *attr, u32 otherwise)
{
	return attr ? nla_get_u32(attr) : otherwise;
}

static int parse_config(struct genl_info *info, struct wset_config *config)
{
	struct nlattr **attrs = info->attrs, *shift = attrs[WSET_A_SHIFT];
	u64 period = u64_or(attrs[WSET_A_PERIOD_NS], WSET_PERIOD_DEFAULT_NS);
	u32 budget = period && !shift ? WSET_BUDGET_DEFAULT_PPM :
					WSET_BUDGET_EXACT;

	*config = (struct wset_config){
		.period_ns = period,
		.seed = u64_or(attrs[WSET_A_SEED], get_random_u64()),
		.step = u32_or(attrs[WSET_A_STEP], WSET_STEP_DEFAULT),
		.options = u32_or(attrs[WSET_A_OPTIONS], 0),
		.budget_ppm = u32_or(attrs[WSET_A_BUDGET_PPM], budget),
		.shift = u32_or(shift, 0),
	};
	if (period &&
	    (period < WSET_PERIOD_MIN_NS || period > WSET_PERIOD_MAX_NS)) {
		NL_SET_ERR_MSG_ATTR(info->extack, attrs[WSET_A_PERIOD_NS],
				    "the period is 1 ms to 1 h, or manual");
		return -ERANGE;
	}
	if (config->budget_ppm > WSET_BUDGET_MAX_PPM) {
		NL_SET_ERR_MSG_ATTR(info->extack, attrs[WSET_A_BUDGET_PPM],
				    "the budget is one CPU at most");
		return -ERANGE;
	}
	if (shift && attrs[WSET_A_BUDGET_PPM]) {
		NL_SET_ERR_MSG_ATTR(info->extack, shift,
				    "give a shift or a budget, not both");
		return -EINVAL;
	}
	return 0;
}

/* Returns a reference to the thread group of the task that @attr names. */
static struct pid *find_process(const struct nlattr *attr,
				struct netlink_ext_ack *extack)
{
	struct pid *pid = ERR_PTR(-ESRCH);
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_vpid(nla_get_u32(attr)), PIDTYPE_PID);
	if (task && task->flags & PF_KTHREAD)
		pid = ERR_PTR(-EINVAL);
	else if (task)
		pid = get_task_pid(task, PIDTYPE_TGID) ?: pid;
	rcu_read_unlock();

	if (PTR_ERR_OR_ZERO(pid) == -EINVAL)
		NL_SET_ERR_MSG_ATTR(extack, attr,
				    "a kernel thread has no memory to track");
	else if (IS_ERR(pid))
		NL_SET_ERR_MSG_ATTR(extack, attr, "no such process");
	return pid;
}

static int explain(int err, struct netlink_ext_ack *extack)
{
	switch (err) {
	case -ESRCH:
		NL_SET_ERR_MSG(extack, "the process has exited");
		break;
	case -EEXIST:
		NL_SET_ERR_MSG(extack, "the process is tracked already");
		break;
	case -EBUSY:
		NL_SET_ERR_MSG(extack, "it shares its memory with a target");
		break;
	case -ENOSPC:
		NL_SET_ERR_MSG(extack, "max_targets is reached");
		break;
	case -ENOMEM:
		NL_SET_ERR_MSG(
			extack,
			"out of memory, or at max_memory_mb or max_target_mb");
		break;
	case -EAGAIN:
		NL_SET_ERR_MSG(extack, "the process keeps its mmap lock busy");
		break;
	case -EINTR:
		NL_SET_ERR_MSG(extack, "interrupted by a signal");
		break;
	case -ENOENT:
		NL_SET_ERR_MSG(extack, "no such target");
		break;
	}
	return err;
}

/* Starts the reply to @info, which has ample room for any of ours. */
static struct sk_buff *new_reply(struct genl_info *info, void **header)
{
	struct sk_buff *reply = genlmsg_new(GENLMSG_DEFAULT_SIZE, WSET_GFP);

	if (!reply)
		return NULL;
	*header =
		genlmsg_put_reply(reply, info, &family, 0, info->genlhdr->cmd);
	if (*header)
		return reply;
	nlmsg_free(reply);
	return NULL;
}

static int send_reply(struct genl_info *info, struct sk_buff *reply,
		      void *header, int err)
{
	if (err) {
		nlmsg_free(reply);
		return explain(err, info->extack);
	}
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, info);
}

static int track_and_reply(struct genl_info *info, struct pid *pid,
			   const struct wset_config *config)
{
	struct wset_target *target;
	struct sk_buff *reply;
	void *header;
	u64 id = 0;
	int err;

	reply = new_reply(info, &header);
	if (!reply)
		return explain(-ENOMEM, info->extack);
	err = wset_registry_track(pid, config, &id);
	if (err)
		return send_reply(info, reply, header, err);
	err = nla_put_u64_64bit(reply, WSET_A_ID, id, WSET_A_PAD);
	err = send_reply(info, reply, header, err);

	/* A request that fails leaves nothing behind. */
	target = err ? wset_registry_by_id(id) : NULL;
	if (target) {
		wset_registry_untrack(target);
		wset_target_put(target);
	}
	return err;
}

static int do_track(struct sk_buff *request, struct genl_info *info)
{
	struct wset_config config;
	struct pid *pid;
	int err;

	err = check_privilege(request, info->extack);
	if (err)
		return err;
	if (GENL_REQ_ATTR_CHECK(info, WSET_A_PID)) {
		GENL_SET_ERR_MSG(info, "give the PID to track");
		return -EINVAL;
	}
	err = parse_config(info, &config);
	if (err)
		return err;
	pid = find_process(info->attrs[WSET_A_PID], info->extack);
	if (IS_ERR(pid))
		return PTR_ERR(pid);
	err = track_and_reply(info, pid, &config);
	put_pid(pid);
	return err;
}

static int do_untrack(struct sk_buff *request, struct genl_info *info)
{
	struct wset_target *target;
	int err;

	target = select_target(request, info->attrs, info->extack);
	if (IS_ERR(target))
		return PTR_ERR(target);
	err = wset_registry_untrack(target);
	wset_target_put(target);
	return explain(err, info->extack);
}

static int do_tick(struct sk_buff *request, struct genl_info *info)
{
	struct wset_target *target;
	int err = -EINVAL;

	target = select_target(request, info->attrs, info->extack);
	if (IS_ERR(target))
		return PTR_ERR(target);
	if (target->config.period_ns)
		GENL_SET_ERR_MSG(info, "the target's period is not manual");
	else
		err = explain(wset_target_tick(target), info->extack);
	wset_target_put(target);
	return err;
}

static int do_get_status(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *reply;
	void *header;

	if (check_privilege(request, info->extack))
		return -EPERM;
	reply = new_reply(info, &header);
	if (!reply)
		return explain(-ENOMEM, info->extack);
	return send_reply(info, reply, header, wset_message_status(reply));
}

static int start_one_target(struct netlink_callback *cb)
{
	struct wset_target *target;

	target = select_target(cb->skb, wset_dump_attrs(cb), cb->extack);
	if (IS_ERR(target))
		return PTR_ERR(target);
	*cursor_of(cb) = (struct cursor){ .id = target->id, .end = U64_MAX };
	wset_target_put(target);
	return 0;
}

static int start_targets(struct netlink_callback *cb)
{
	struct nlattr **attrs = wset_dump_attrs(cb);

	if (attrs[WSET_A_ID] || attrs[WSET_A_PID])
		return start_one_target(cb);
	*cursor_of(cb) = (struct cursor){ .all = true };
	return check_privilege(cb->skb, cb->extack);
}

static int start_samples(struct netlink_callback *cb)
{
	struct nlattr **attrs = wset_dump_attrs(cb);
	int err = start_one_target(cb);

	if (err)
		return err;
	if (!attrs[WSET_A_LEVEL]) {
		NL_SET_ERR_MSG(cb->extack, "give the level");
		return -EINVAL;
	}
	cursor_of(cb)->level = nla_get_u32(attrs[WSET_A_LEVEL]);
	cursor_of(cb)->next = u64_or(attrs[WSET_A_FROM], 0);
	return 0;
}

static void *begin_part(struct sk_buff *skb, struct netlink_callback *cb,
			u8 cmd)
{
	return genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
			   &family, NLM_F_MULTI, cmd);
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
	void *header = begin_part(skb, cb, WSET_CMD_GET_TARGETS);

	if (!header)
		return -EMSGSIZE;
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
			     wset_message_sample(skb, series, cursor->next)))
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
	return explain(err, cb->extack);
}

static int dump_one(struct sk_buff *skb, struct netlink_callback *cb,
		    fill_fn *fill)
{
	struct wset_target *target = wset_registry_by_id(cursor_of(cb)->id);
	int err = target ? fill_locked(skb, cb, target, fill) : -ENOENT;

	return dump_result(skb, cb, err);
}

static int dump_targets(struct sk_buff *skb, struct netlink_callback *cb)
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

static int dump_levels(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_one(skb, cb, fill_levels);
}

static int dump_samples(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_one(skb, cb, fill_samples);
}

static const struct nla_policy track_policy[] = {
	[WSET_A_PID] = { .type = NLA_U32 },
	[WSET_A_PERIOD_NS] = { .type = NLA_U64 },
	[WSET_A_STEP] = NLA_POLICY_RANGE(NLA_U32, WSET_STEP_MIN, WSET_STEP_MAX),
	[WSET_A_OPTIONS] = NLA_POLICY_MASK(NLA_U32, WSET_OPT_ALL),
	[WSET_A_BUDGET_PPM] = { .type = NLA_U32 },
	[WSET_A_SEED] = { .type = NLA_U64 },
	[WSET_A_SHIFT] = NLA_POLICY_MAX(NLA_U32, WSET_SHIFT_MAX),
};

static const struct nla_policy selector_policy[] = {
	[WSET_A_ID] = { .type = NLA_U64 },
	[WSET_A_PID] = { .type = NLA_U32 },
};

static const struct nla_policy samples_policy[] = {
	[WSET_A_ID] = { .type = NLA_U64 },
	[WSET_A_PID] = { .type = NLA_U32 },
	[WSET_A_LEVEL] = NLA_POLICY_MAX(NLA_U32, WSET_LEVEL_TOTAL),
	[WSET_A_FROM] = { .type = NLA_U64 },
};

/* Refuses every attribute, on kernels that would not without a policy. */
static const struct nla_policy empty_policy[WSET_A_PAD + 1];

#define POLICY(name) .policy = name, .maxattr = ARRAY_SIZE(name) - 1

static const struct genl_ops ops[] = {
	{ .cmd = WSET_CMD_TRACK, .doit = do_track, POLICY(track_policy) },
	{ .cmd = WSET_CMD_UNTRACK,
	  .doit = do_untrack,
	  POLICY(selector_policy) },
	{ .cmd = WSET_CMD_TICK, .doit = do_tick, POLICY(selector_policy) },
	{ .cmd = WSET_CMD_GET_STATUS,
	  .doit = do_get_status,
	  POLICY(empty_policy) },
	{ .cmd = WSET_CMD_GET_TARGETS,
	  .start = start_targets,
	  .dumpit = dump_targets,
	  POLICY(selector_policy) },
	{ .cmd = WSET_CMD_GET_LEVELS,
	  .start = start_one_target,
	  .dumpit = dump_levels,
	  POLICY(selector_policy) },
	{ .cmd = WSET_CMD_GET_SAMPLES,
	  .start = start_samples,
	  .dumpit = dump_samples,
	  POLICY(samples_policy) },
};

static struct genl_family family __ro_after_init = {
	.name = WSET_GENL_NAME,
	.version = WSET_GENL_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
};

int __init wset_netlink_init(void)
{
	return genl_register_family(&family);
}

void wset_netlink_exit(void)
{
	genl_unregister_family(&family);
}
