// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family, and its commands. See <uapi/wset_netlink.h>. */

#include <linux/module.h>
#include <net/sock.h>

#include "abi/dump.h"
#include "abi/message.h"
#include "abi/netlink.h"
#include "target/registry.h"
#include "target/rotation.h"
#include "abi/request.h"

static struct genl_family family;

static int parse_config(struct genl_info *info, struct wset_config *config)
{
	struct nlattr **attrs = info->attrs, *shift = attrs[WSET_A_SHIFT];
	u64 period =
		wset_u64_or(attrs[WSET_A_PERIOD_NS], WSET_PERIOD_DEFAULT_NS);
	u32 budget = period && !shift ? WSET_BUDGET_DEFAULT_PPM :
					WSET_BUDGET_EXACT;

	*config = (struct wset_config){
		.period_ns = period,
		.seed = wset_u64_or(attrs[WSET_A_SEED], wset_registry_seed()),
		.step = wset_u32_or(attrs[WSET_A_STEP], WSET_STEP_DEFAULT),
		.options = wset_u32_or(attrs[WSET_A_OPTIONS], 0),
		.budget_ppm = wset_u32_or(attrs[WSET_A_BUDGET_PPM], budget),
		.shift = wset_u32_or(shift, 0),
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
	if (config->options & (WSET_OPT_RANGES | WSET_OPT_SPLIT_HUGE) &&
	    config->options & WSET_OPT_NO_SNAPSHOTS) {
		NL_SET_ERR_MSG_ATTR(info->extack, attrs[WSET_A_OPTIONS],
				    "ranges and split pages need snapshots");
		return -EINVAL;
	}
	if (config->options & WSET_OPT_FILE_RANGES &&
	    !(config->options & WSET_OPT_RANGES)) {
		NL_SET_ERR_MSG_ATTR(info->extack, attrs[WSET_A_OPTIONS],
				    "the ranges of files need ranges");
		return -EINVAL;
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
		return wset_request_explain(err, info->extack);
	}
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, info);
}

static struct wset_target *create_for_cgroup(struct genl_info *info,
					     const struct wset_config *config)
{
	struct nlattr *path = info->attrs[WSET_A_CGROUP];
	struct wset_target *target;

	if (config->options & (WSET_OPT_FROM_EXEC | WSET_OPT_CHILDREN)) {
		NL_SET_ERR_MSG_ATTR(info->extack, info->attrs[WSET_A_OPTIONS],
				    "a cgroup has no exec and no children");
		return ERR_PTR(-EINVAL);
	}
	target = wset_target_create_cgroup(nla_data(path), config);
	if (target == ERR_PTR(-ENOENT))
		NL_SET_ERR_MSG_ATTR(info->extack, path, "no such cgroup");
	else if (IS_ERR(target))
		wset_request_explain(PTR_ERR(target), info->extack);
	return target;
}

static struct wset_target *create_for_process(struct genl_info *info,
					      const struct wset_config *config)
{
	struct pid *pid = find_process(info->attrs[WSET_A_PID], info->extack);
	struct wset_target *target;

	if (IS_ERR(pid))
		return ERR_CAST(pid);
	target = wset_target_create(pid, config);
	put_pid(pid);
	wset_request_explain(PTR_ERR_OR_ZERO(target), info->extack);
	return target;
}

/* Takes over @target. */
static int track_and_reply(struct genl_info *info, struct wset_target *target)
{
	struct sk_buff *reply;
	void *header;
	u64 id = 0;
	int err;

	reply = new_reply(info, &header);
	if (!reply) {
		wset_target_put(target);
		return wset_request_explain(-ENOMEM, info->extack);
	}
	err = wset_registry_track(target, &id);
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
	bool cgroup = info->attrs[WSET_A_CGROUP];
	struct wset_target *target;
	struct wset_config config;
	int err;

	err = wset_request_check(request, info->extack);
	if (err)
		return err;
	if (cgroup ? !!info->attrs[WSET_A_PID] :
		     GENL_REQ_ATTR_CHECK(info, WSET_A_PID)) {
		GENL_SET_ERR_MSG(info,
				 "give either a PID or a cgroup to track");
		return -EINVAL;
	}
	err = parse_config(info, &config);
	if (err)
		return err;
	target = cgroup ? create_for_cgroup(info, &config) :
			  create_for_process(info, &config);
	if (IS_ERR(target))
		return PTR_ERR(target);
	if (config.options & WSET_OPT_OWNED) {
		target->owner = NETLINK_CB(request).sk;
		sock_hold(target->owner);
	}
	err = track_and_reply(info, target);
	if (cgroup && err == -EEXIST)
		GENL_SET_ERR_MSG(info, "the cgroup is tracked already");
	return err;
}

static int act_on(struct wset_target *target, struct genl_info *info)
{
	switch (info->genlhdr->cmd) {
	case WSET_CMD_UNTRACK:
		return wset_registry_untrack(target);
	case WSET_CMD_STOP:
		return wset_target_finish(target);
	case WSET_CMD_DISOWN:
		return wset_registry_disown(target);
	default:
		if (!target->config.period_ns)
			return wset_target_tick(target);
		GENL_SET_ERR_MSG(info, "the target's period is not manual");
		return -EINVAL;
	}
}

/* For the commands that only name a target. */
static int do_act(struct sk_buff *request, struct genl_info *info)
{
	struct wset_target *target;
	int err;

	target = wset_request_target(request, info->attrs, info->extack);
	if (IS_ERR(target))
		return PTR_ERR(target);
	err = act_on(target, info);
	wset_target_put(target);
	return wset_request_explain(err, info->extack);
}

static int split_and_reply(struct genl_info *info, struct wset_target *target)
{
	struct sk_buff *reply;
	void *header;

	if (!(target->config.options & WSET_OPT_SPLIT_HUGE)) {
		GENL_SET_ERR_MSG(info,
				 "the target's huge pages may not be split");
		return -EINVAL;
	}
	reply = new_reply(info, &header);
	if (!reply)
		return wset_request_explain(-ENOMEM, info->extack);
	return send_reply(info, reply, header,
			  wset_rotation_step(target, info->attrs[WSET_A_FINAL],
					     wset_message_split, reply));
}

static int reply_with_idle(struct genl_info *info, struct wset_target *target)
{
	struct wset_idle_ages ages;
	struct sk_buff *reply;
	void *header;
	int err = wset_snapshot_idle(target, &ages);

	if (err == -EINVAL)
		GENL_SET_ERR_MSG(info, "idle ages need snapshots");
	if (err == -ENODATA)
		GENL_SET_ERR_MSG(info, "the target has had no tick yet");
	if (err)
		return wset_request_explain(err, info->extack);
	reply = new_reply(info, &header);
	if (!reply)
		return wset_request_explain(-ENOMEM, info->extack);
	return send_reply(info, reply, header, wset_message_idle(reply, &ages));
}

/* For the commands that have one reply about a target. */
static int do_ask(struct sk_buff *request, struct genl_info *info)
{
	struct wset_target *target;
	int err;

	target = wset_request_target(request, info->attrs, info->extack);
	if (IS_ERR(target))
		return PTR_ERR(target);
	if (info->genlhdr->cmd == WSET_CMD_GET_IDLE)
		err = reply_with_idle(info, target);
	else
		err = split_and_reply(info, target);
	wset_target_put(target);
	return err;
}

static int do_status(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *reply;
	void *header;

	if (wset_request_check(request, info->extack))
		return -EPERM;
	reply = new_reply(info, &header);
	if (!reply)
		return wset_request_explain(-ENOMEM, info->extack);
	return send_reply(info, reply, header, wset_message_status(reply));
}

static const struct nla_policy track_policy[] = {
	[WSET_A_PID] = { .type = NLA_U32 },
	[WSET_A_PERIOD_NS] = { .type = NLA_U64 },
	[WSET_A_STEP] = NLA_POLICY_RANGE(NLA_U32, WSET_STEP_MIN, WSET_STEP_MAX),
	[WSET_A_OPTIONS] = NLA_POLICY_MASK(NLA_U32, WSET_OPT_ALL),
	[WSET_A_BUDGET_PPM] = { .type = NLA_U32 },
	[WSET_A_SEED] = { .type = NLA_U64 },
	[WSET_A_SHIFT] = NLA_POLICY_MAX(NLA_U32, WSET_SHIFT_MAX),
	[WSET_A_CGROUP] = { .type = NLA_NUL_STRING,
			    .len = WSET_CGROUP_SIZE - 1 },
};

static const struct nla_policy selector_policy[] = {
	[WSET_A_ID] = { .type = NLA_U64 },
	[WSET_A_PID] = { .type = NLA_U32 },
};

static const struct nla_policy member_policy[] = {
	[WSET_A_ID] = { .type = NLA_U64 },
	[WSET_A_PID] = { .type = NLA_U32 },
	[WSET_A_MEMBER] = { .type = NLA_U64 },
};

static const struct nla_policy from_policy[] = {
	[WSET_A_ID] = { .type = NLA_U64 },
	[WSET_A_PID] = { .type = NLA_U32 },
	[WSET_A_FROM] = { .type = NLA_U64 },
};

static const struct nla_policy samples_policy[] = {
	[WSET_A_ID] = { .type = NLA_U64 },
	[WSET_A_PID] = { .type = NLA_U32 },
	[WSET_A_LEVEL] = NLA_POLICY_MAX(NLA_U32, WSET_LEVEL_TOTAL),
	[WSET_A_FROM] = { .type = NLA_U64 },
	[WSET_A_MEMBER] = { .type = NLA_U64 },
};

static const struct nla_policy split_policy[] = {
	[WSET_A_ID] = { .type = NLA_U64 },
	[WSET_A_PID] = { .type = NLA_U32 },
	[WSET_A_FINAL] = { .type = NLA_FLAG },
};

/* Refuses every attribute, on kernels that would not without a policy. */
static const struct nla_policy empty_policy[WSET_A_PAD + 1];

#define POLICY(name) .policy = name, .maxattr = ARRAY_SIZE(name) - 1
#define DUMP .start = wset_dump_start, .dumpit = wset_dump

static const struct genl_ops ops[] = {
	{ .cmd = WSET_CMD_TRACK, .doit = do_track, POLICY(track_policy) },
	{ .cmd = WSET_CMD_UNTRACK, .doit = do_act, POLICY(selector_policy) },
	{ .cmd = WSET_CMD_TICK, .doit = do_act, POLICY(selector_policy) },
	{ .cmd = WSET_CMD_GET_STATUS, .doit = do_status, POLICY(empty_policy) },
	{ .cmd = WSET_CMD_GET_TARGETS, DUMP, POLICY(member_policy) },
	{ .cmd = WSET_CMD_GET_LEVELS, DUMP, POLICY(member_policy) },
	{ .cmd = WSET_CMD_GET_SAMPLES, DUMP, POLICY(samples_policy) },
	{ .cmd = WSET_CMD_STOP, .doit = do_act, POLICY(selector_policy) },
	{ .cmd = WSET_CMD_GET_MEMBERS, DUMP, POLICY(from_policy) },
	{ .cmd = WSET_CMD_GET_RANGES, DUMP, POLICY(from_policy) },
	{ .cmd = WSET_CMD_DISOWN, .doit = do_act, POLICY(selector_policy) },
	{ .cmd = WSET_CMD_SPLIT_HUGE, .doit = do_ask, POLICY(split_policy) },
	{ .cmd = WSET_CMD_GET_IDLE, .doit = do_ask, POLICY(selector_policy) },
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

static int on_socket_event(struct notifier_block *block, unsigned long event,
			   void *data)
{
	const struct netlink_notify *socket = data;

	if (event == NETLINK_URELEASE && socket->protocol == NETLINK_GENERIC)
		wset_registry_reap();
	return NOTIFY_DONE;
}

static struct notifier_block socket_notifier = {
	.notifier_call = on_socket_event,
};

int __init wset_netlink_init(void)
{
	int err = netlink_register_notifier(&socket_notifier);

	if (err)
		return err;
	err = genl_register_family(&family);
	if (err)
		netlink_unregister_notifier(&socket_notifier);
	return err;
}

void wset_netlink_exit(void)
{
	genl_unregister_family(&family);
	netlink_unregister_notifier(&socket_notifier);
}
