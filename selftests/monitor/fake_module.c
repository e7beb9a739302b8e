// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded, this answers libnl's requests as the module would, from the files
 * in $FAKE_MODULE. "version" holds the ABI's, and is absent if the module is
 * not loaded. The file of each target is named after its ID, and holds
 *
 *	PID [+]process|tree|cgroup|exited RSS TOUCHED exact|sampled|disturbed NAME
 *
 * with sizes in MiB. Level K has touched TOUCHED + K, and 10 more at its peak;
 * level 6 has no sample yet. The others have eight, which rise evenly from 0.
 * A + makes it owned. A group has one running member, which is PID.
 *
 * More words can stand for "exact". A "reader" has 40 MiB of cache in each window
 * (50 at the peak, and 60 in the sum) and has written 5; "tmpfs" is a reader
 * with no high end; "blind" reads unseen. A "huge" one has all in huge pages, and
 * a "split" one uses 4 MiB of those. Tracking is refused as an option unknown.
 *
 * Each has been tracked for 100 s. At each next idle age, 10 MiB less than its RSS
 * are idle. A "blind" one has a module that is too old to say.
 */
#include <errno.h>
#include <glib.h>
#include <netlink/genl/genl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "uapi/wset_netlink.h"

#define FAMILY 99
#define MOST_TARGETS 64
#define MIB_PAGES 256ULL
#define SAMPLES 8
#define EMPTY_LEVEL 6

struct target {
	uint64_t id;
	int pid;
	bool owned;
	unsigned int rss, touched;
	char kind[16], quality[16], name[WSET_CGROUP_SIZE];
};

static __thread GByteArray *answer;
static __thread uint32_t sequence;

static FILE *open_state(const char *name)
{
	g_autofree char *path =
		g_build_filename(getenv("FAKE_MODULE"), name, NULL);

	return fopen(path, "re");
}

static bool read_target(uint64_t id, struct target *target)
{
	g_autofree char *name = g_strdup_printf("%lu", id);
	FILE *file = open_state(name);
	int fields;

	if (!file)
		return false;
	*target = (struct target){ .id = id };
	fields = fscanf(file, "%d %15s %u %u %15s ", &target->pid, target->kind,
			&target->rss, &target->touched, target->quality);
	fields += fread(target->name, 1, sizeof(target->name) - 1, file) > 0;
	fclose(file);
	target->owned = target->kind[0] == '+';
	if (target->owned)
		memmove(target->kind, target->kind + 1,
			sizeof(target->kind) - 1);
	return fields == 6;
}

static bool is(const struct target *target, const char *quality)
{
	return !strcmp(target->quality, quality);
}

static struct nl_msg *begin(void)
{
	struct nl_msg *message = nlmsg_alloc();

	genlmsg_put(message, 0, sequence, FAMILY, 0, 0, 0, 0);
	return message;
}

static void end(struct nl_msg *message)
{
	g_byte_array_append(answer, (void *)nlmsg_hdr(message),
			    nlmsg_hdr(message)->nlmsg_len);
	nlmsg_free(message);
}

static void send_target(const struct target *target, uint64_t member)
{
	bool cgroup = !member && !strcmp(target->kind, "cgroup");
	struct nl_msg *message = begin();

	nla_put_u64(message, WSET_A_ID, target->id);
	nla_put_u64(message, WSET_A_MEMBER, member);
	nla_put_u32(message, WSET_A_PID, cgroup ? 0 : target->pid);
	nla_put_string(message, cgroup ? WSET_A_CGROUP : WSET_A_COMM,
		       target->name);
	nla_put_u32(message, WSET_A_STATE, !strcmp(target->kind, "exited"));
	nla_put_u64(message, WSET_A_PERIOD_NS, WSET_PERIOD_DEFAULT_NS);
	nla_put_u32(message, WSET_A_STEP, WSET_STEP_DEFAULT);
	nla_put_u32(message, WSET_A_OPTIONS,
		    target->owned ? WSET_OPT_OWNED : 0);
	nla_put_u32(message, WSET_A_UNSEEN,
		    (is(target, "blind") ? WSET_UNSEEN_READS : 0) |
			    (is(target, "tmpfs") ? WSET_UNSEEN_TMPFS : 0));
	nla_put_u64(message, WSET_A_EXCLUDED_BYTES, 8192);
	nla_put_u64(message, WSET_A_TICKS, 500);
	nla_put_u64(message, WSET_A_MISSED_TICKS, 3);
	nla_put_u64(message, WSET_A_SCAN_NS, 1250000000);
	nla_put_u64(message, WSET_A_FORK_NS, 500000000);
	nla_put_u64(message, WSET_A_EXIT_NS, 2000000000);
	nla_put_u64(message, WSET_A_RSS_BYTES, (uint64_t)target->rss << 20);
	if (cgroup || (!member && !strcmp(target->kind, "tree"))) {
		nla_put_u64(message, WSET_A_PROCESSES, 9);
		nla_put_u64(message, WSET_A_RUNNING, 1);
	}
	end(message);
}

static void put_interval(struct nl_msg *message, int type, uint64_t mib,
			 bool sampled, bool may_be_low)
{
	struct nlattr *figure = nla_nest_start(message, type);

	nla_put_u32(message, WSET_A_FIGURE_KIND, sampled || may_be_low);
	nla_put_u64(message, WSET_A_FIGURE_VALUE, mib * MIB_PAGES);
	nla_put_u64(message, WSET_A_FIGURE_LOW, (mib - sampled) * MIB_PAGES);
	if (!may_be_low)
		nla_put_u64(message, WSET_A_FIGURE_HIGH,
			    (mib + sampled) * MIB_PAGES);
	nla_nest_end(message, figure);
}

static void put_figure(struct nl_msg *message, int type,
		       const struct target *target, uint64_t mib)
{
	put_interval(message, type, mib, is(target, "sampled"),
		     is(target, "disturbed"));
}

static void put_cache_and_huge(struct nl_msg *message,
			       const struct target *target, uint64_t mib)
{
	bool tmpfs = is(target, "tmpfs");

	if (tmpfs || is(target, "reader")) {
		put_interval(message, WSET_A_SAMPLE_CACHE, 40, false, tmpfs);
		put_interval(message, WSET_A_SAMPLE_WRITTEN, 5, false, tmpfs);
	}
	if (is(target, "huge") || is(target, "split"))
		nla_put_u64(message, WSET_A_SAMPLE_HUGE_PAGES, mib * MIB_PAGES);
	if (is(target, "split"))
		put_interval(message, WSET_A_SAMPLE_USED, 4, true, false);
}

/* A sampled figure is good to 1 MiB. 1 MiB is of files, and 2 are shared. */
static void put_sample(struct nl_msg *message, const struct target *target,
		       uint64_t mib)
{
	bool disturbed = is(target, "disturbed");
	uint64_t live = MIN(mib, target->rss);

	put_figure(message, WSET_A_SAMPLE_PAGES, target, mib);
	put_figure(message, WSET_A_SAMPLE_LIVE, target, live);
	put_figure(message, WSET_A_SAMPLE_COLD, target, target->rss - live);
	nla_put_u32(message, WSET_A_SAMPLE_FLAGS,
		    disturbed ? WSET_SAMPLE_DISTURBED : 0);
	nla_put_u64(message, WSET_A_SAMPLE_FILE_PAGES, MIB_PAGES);
	nla_put_u64(message, WSET_A_SAMPLE_SHARED_PAGES, 2 * MIB_PAGES);
	put_cache_and_huge(message, target, mib);
}

static void nest_sample(struct nl_msg *message, int type,
			const struct target *target, uint64_t mib)
{
	struct nlattr *nest = nla_nest_start(message, type);

	put_sample(message, target, mib);
	nla_nest_end(message, nest);
}

static void send_levels(const struct target *target)
{
	for (unsigned int level = 0; level < WSET_LEVELS; level++) {
		struct nl_msg *message = begin();

		nla_put_u32(message, WSET_A_LEVEL_NUMBER, level);
		if (level != EMPTY_LEVEL) {
			nla_put_u64(message, WSET_A_LEVEL_TAKEN, SAMPLES);
			nest_sample(message, WSET_A_LEVEL_LAST, target,
				    target->touched + level);
			nest_sample(message, WSET_A_LEVEL_PEAK_PAGES, target,
				    target->touched + level + 10);
		}
		if (is(target, "reader")) {
			nla_put_u64(message, WSET_A_LEVEL_PEAK_CACHE,
				    50 * MIB_PAGES);
			nla_put_u64(message, WSET_A_LEVEL_PEAK_SUM,
				    (target->touched + level + 60) * MIB_PAGES);
		}
		end(message);
	}
}

static void send_samples(const struct target *target)
{
	for (unsigned int index = 0; index < SAMPLES; index++) {
		struct nl_msg *message = begin();

		nla_put_u64(message, WSET_A_SAMPLE_INDEX, index);
		put_sample(message, target, index);
		end(message);
	}
}

static int send_idle(const struct target *target)
{
	const uint32_t seconds[] = WSET_IDLE_SECONDS;
	struct nl_msg *message;

	if (is(target, "blind"))
		return -EOPNOTSUPP;
	message = begin();
	for (unsigned int i = 0; i < WSET_IDLE_AGES; i++) {
		struct nlattr *nest = nla_nest_start(message, WSET_A_IDLE);
		uint64_t mib = target->rss - MIN(target->rss, 10 * i);

		nla_put_u32(message, WSET_A_IDLE_SECONDS, seconds[i]);
		put_interval(message, WSET_A_IDLE_PAGES, mib,
			     mib && is(target, "sampled"), false);
		nla_nest_end(message, nest);
	}
	nla_put_u64(message, WSET_A_END_NS, 100000000000);
	end(message);
	return 0;
}

static void send_status(void)
{
	struct nl_msg *message = begin();

	nla_put_u64(message, WSET_A_STATUS_MAX_TARGETS, MOST_TARGETS);
	nla_put_u64(message, WSET_A_STATUS_LIMIT_HITS, 7);
	end(message);
}

static int answer_module(struct nlmsghdr *request)
{
	struct nlattr *id = nlmsg_find_attr(request, GENL_HDRLEN, WSET_A_ID);
	int command = genlmsg_hdr(request)->cmd;
	struct target target;

	if (id && !read_target(nla_get_u64(id), &target))
		return -ENOENT;
	if (command == WSET_CMD_TRACK)
		return -EINVAL;
	if (command == WSET_CMD_GET_IDLE)
		return send_idle(&target);
	if (command == WSET_CMD_GET_STATUS) {
		send_status();
	} else if (!id) {
		for (uint64_t each = 1; each <= MOST_TARGETS; each++)
			if (read_target(each, &target))
				send_target(&target, 0);
	} else if (command == WSET_CMD_GET_LEVELS) {
		send_levels(&target);
	} else if (command == WSET_CMD_GET_SAMPLES) {
		send_samples(&target);
	} else {
		send_target(&target, command == WSET_CMD_GET_MEMBERS);
	}
	return 0;
}

static int answer_request(struct nlmsghdr *request)
{
	FILE *file = open_state("version");
	struct nl_msg *message;
	int version;

	if (!file)
		return -ENOENT;
	version = fgetc(file) - '0';
	fclose(file);
	if (request->nlmsg_type == FAMILY)
		return answer_module(request);
	message = begin();
	nla_put_u16(message, CTRL_ATTR_FAMILY_ID, FAMILY);
	nla_put_u32(message, CTRL_ATTR_VERSION, version);
	end(message);
	return 0;
}

int nl_send_auto(struct nl_sock *socket, struct nl_msg *request)
{
	struct nl_msg *verdict = nlmsg_alloc();
	struct nlmsgerr *error;

	nl_complete_msg(socket, request);
	sequence = nlmsg_hdr(request)->nlmsg_seq;
	answer = g_byte_array_new();
	error = nlmsg_data(nlmsg_put(verdict, 0, sequence, NLMSG_ERROR,
				     sizeof(*error), 0));
	error->error = answer_request(nlmsg_hdr(request));
	end(verdict);
	return 0;
}

int nl_recv(struct nl_sock *socket G_GNUC_UNUSED, struct sockaddr_nl *sender,
	    unsigned char **batch, struct ucred **credentials G_GNUC_UNUSED)
{
	int size = answer->len;

	*sender = (struct sockaddr_nl){ .nl_family = AF_NETLINK };
	*batch = g_byte_array_free(answer, false);
	return size;
}
