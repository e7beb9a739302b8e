// SPDX-License-Identifier: GPL-2.0
#include "lib/netlink/client.h"

#include <errno.h>
#include <netlink/genl/genl.h>
#include <stdlib.h>
#include <string.h>

#include "lib/netlink/decode.h"
#include "lib/netlink/exchange.h"

#define DUMP_TRIES 32

bool wset_target_precedes(const struct wset_target *a,
			  const struct wset_target *b)
{
	if (a->state != b->state)
		return a->state == WSET_STATE_RUNNING;
	if (wset_target_is_owned(a) != wset_target_is_owned(b))
		return wset_target_is_owned(b);
	return a->id > b->id;
}

static struct nl_msg *new_selection(const struct wset_client *client,
				    int command, int flags,
				    struct wset_selector which)
{
	struct nl_msg *request =
		wset_request_new(client->family, command, flags);

	if (request && which.id)
		nla_put_u64(request, WSET_A_ID, which.id);
	else if (request)
		nla_put_u32(request, WSET_A_PID, which.pid);
	if (request && which.member)
		nla_put_u64(request, WSET_A_MEMBER, which.member);
	return request;
}

static void put_options(struct nl_msg *request,
			const struct wset_track_options *options)
{
	if (options->has_period)
		nla_put_u64(request, WSET_A_PERIOD_NS, options->period_ns);
	if (options->has_step)
		nla_put_u32(request, WSET_A_STEP, options->step);
	if (options->has_budget)
		nla_put_u32(request, WSET_A_BUDGET_PPM, options->budget_ppm);
	if (options->has_shift)
		nla_put_u32(request, WSET_A_SHIFT, options->shift);
	if (options->has_seed)
		nla_put_u64(request, WSET_A_SEED, options->seed);
	if (options->options)
		nla_put_u32(request, WSET_A_OPTIONS, options->options);
}

int wset_client_track(struct wset_client *client, pid_t pid,
		      const struct wset_track_options *options, uint64_t *id)
{
	const char *cgroup = options ? options->cgroup : NULL;
	struct wset_target target;
	struct replies replies = REPLIES(wset_decode_target, target);
	struct nl_msg *request;
	int err;

	if (client->ops)
		return client->ops->track(client->engine, pid, options, id);
	if (cgroup && strlen(cgroup) >= WSET_CGROUP_SIZE)
		return -ENAMETOOLONG;
	request = wset_request_new(client->family, WSET_CMD_TRACK, 0);
	if (request && cgroup)
		nla_put_string(request, WSET_A_CGROUP, cgroup);
	else if (request)
		nla_put_u32(request, WSET_A_PID, pid);
	if (request && options)
		put_options(request, options);
	err = wset_request_send(client, request, &replies);
	err = wset_replies_take(err, &replies, &target, 1);
	if (!err && id)
		*id = target.id;
	return err;
}

static int send_command(struct wset_client *client, int command,
			struct wset_selector which)
{
	struct replies none = { 0 };

	if (client->ops)
		return client->ops->command(client->engine, command);
	return wset_request_send(
		client, new_selection(client, command, 0, which), &none);
}

int wset_client_untrack(struct wset_client *client, struct wset_selector which)
{
	return send_command(client, WSET_CMD_UNTRACK, which);
}

int wset_client_tick(struct wset_client *client, struct wset_selector which)
{
	return send_command(client, WSET_CMD_TICK, which);
}

int wset_client_stop(struct wset_client *client, struct wset_selector which)
{
	return send_command(client, WSET_CMD_STOP, which);
}

int wset_client_disown(struct wset_client *client, struct wset_selector which)
{
	return send_command(client, WSET_CMD_DISOWN, which);
}

int wset_client_split_huge(struct wset_client *client,
			   struct wset_selector which, bool final,
			   struct wset_splits *splits)
{
	struct nl_msg *request =
		new_selection(client, WSET_CMD_SPLIT_HUGE, 0, which);
	struct replies replies = REPLIES(wset_decode_splits, *splits);
	int err;

	if (request && final)
		nla_put_flag(request, WSET_A_FINAL);
	err = wset_request_send(client, request, &replies);
	return wset_replies_take(err, &replies, splits, 1);
}

int wset_client_idle(struct wset_client *client, struct wset_selector which,
		     struct wset_idle_ages *idle)
{
	struct nl_msg *request =
		new_selection(client, WSET_CMD_GET_IDLE, 0, which);
	struct replies replies = REPLIES(wset_decode_idle, *idle);
	int err = wset_request_send(client, request, &replies);

	return wset_replies_take(err, &replies, idle, 1);
}

int wset_client_status(struct wset_client *client, struct wset_status *status)
{
	struct nl_msg *request =
		wset_request_new(client->family, WSET_CMD_GET_STATUS, 0);
	struct replies replies = REPLIES(wset_decode_status, *status);
	int err = wset_request_send(client, request, &replies);

	return wset_replies_take(err, &replies, status, 1);
}

int wset_client_target(struct wset_client *client, struct wset_selector which,
		       struct wset_target *target)
{
	struct replies replies = REPLIES(wset_decode_target, *target);
	struct nl_msg *request;
	int err;

	if (client->ops)
		return client->ops->target(client->engine, which.member,
					   target);
	request =
		new_selection(client, WSET_CMD_GET_TARGETS, NLM_F_DUMP, which);
	err = wset_request_send(client, request, &replies);
	if (!err && !replies.count)
		err = -ENOENT;
	return wset_replies_take(err, &replies, target, 1);
}

int wset_client_targets(struct wset_client *client,
			struct wset_target **targets, size_t *count)
{
	*targets = NULL;
	*count = 0;
	for (int try = 0; try < DUMP_TRIES; try++) {
		struct nl_msg *request = wset_request_new(
			client->family, WSET_CMD_GET_TARGETS, NLM_F_DUMP);
		struct replies replies = REPLIES(wset_decode_target, **targets);
		int err = wset_request_send(client, request, &replies);

		if (err || !replies.raced) {
			*targets = (struct wset_target *)replies.items;
			*count = replies.count;
			return err;
		}
		free(replies.items);
	}
	return -EINTR;
}

static struct nl_msg *new_dump_from(const struct wset_client *client,
				    int command, struct wset_selector which,
				    uint64_t from)
{
	struct nl_msg *request =
		new_selection(client, command, NLM_F_DUMP, which);

	if (request && from)
		nla_put_u64(request, WSET_A_FROM, from);
	return request;
}

int wset_client_members(struct wset_client *client, struct wset_selector which,
			uint64_t from, struct wset_target **members,
			size_t *count)
{
	struct replies replies = REPLIES(wset_decode_target, **members);
	struct nl_msg *request;
	int err;

	if (client->ops)
		return client->ops->members(client->engine, from, members,
					    count);
	request = new_dump_from(client, WSET_CMD_GET_MEMBERS, which, from);
	err = wset_request_send(client, request, &replies);
	*members = (struct wset_target *)replies.items;
	*count = replies.count;
	return err;
}

int wset_client_levels(struct wset_client *client, struct wset_selector which,
		       struct wset_level levels[WSET_LEVELS])
{
	struct replies replies = REPLIES(wset_decode_level, *levels);
	struct nl_msg *request;
	int err;

	if (client->ops)
		return client->ops->levels(client->engine, which.member,
					   levels);
	request = new_selection(client, WSET_CMD_GET_LEVELS, NLM_F_DUMP, which);
	err = wset_request_send(client, request, &replies);
	return wset_replies_take(err, &replies, levels, WSET_LEVELS);
}

int wset_client_samples(struct wset_client *client, struct wset_selector which,
			uint32_t level, uint64_t from,
			struct wset_sample **samples, size_t *count)
{
	struct replies replies = REPLIES(wset_decode_sample, **samples);
	struct nl_msg *request;
	int err;

	if (client->ops)
		return client->ops->samples(client->engine, which.member, level,
					    from, samples, count);
	request = new_dump_from(client, WSET_CMD_GET_SAMPLES, which, from);
	if (request)
		nla_put_u32(request, WSET_A_LEVEL, level);
	err = wset_request_send(client, request, &replies);
	*samples = (struct wset_sample *)replies.items;
	*count = replies.count;
	return err;
}

int wset_client_ranges(struct wset_client *client, struct wset_selector which,
		       uint64_t from, wset_range_fn *take, void *context)
{
	struct replies replies = { .take_range = take, .context = context };
	struct nl_msg *request;

	if (client->ops)
		return client->ops->ranges(client->engine, take, context);
	request = new_dump_from(client, WSET_CMD_GET_RANGES, which, from);
	return wset_request_send(client, request, &replies);
}
