// SPDX-License-Identifier: GPL-2.0
/* Things change while a reader has had only the start of a dump. */
#include <fcntl.h>

#include "harden.h"

/* Each is several datagrams' worth: the kernel fills one ahead. */
#define CROWD 80
#define SAMPLES 256

struct dump {
	struct raw_socket raw;
	struct raw_reply reply;
	uint16_t key; /* the attribute that must rise from message to message */
	uint64_t last;
	uint64_t watched_from, watched_to, watched; /* keys seen in a range */
};

static void visit(struct nlmsghdr *message, void *context)
{
	struct dump *dump = context;
	uint64_t key = raw_get_u64(message, dump->key);

	if (dump->reply.count > 1 && key <= dump->last)
		fatal("a dump gave %lu after %lu", key, dump->last);
	dump->last = key;
	dump->watched += dump->watched_from <= key && key <= dump->watched_to;
}

static void begin(struct dump *dump, struct raw_request request)
{
	dump->raw = raw_connect();
	dump->reply = (struct raw_reply){ .visit = visit, .context = dump };
	raw_start(&dump->raw, &request, &dump->reply);
	if (dump->reply.done)
		fatal("the dump ended at once: %s",
		      strerror(dump->reply.error));
}

static void begin_targets(struct dump *dump, uint64_t first, uint64_t last)
{
	*dump = (struct dump){ .key = WSET_A_ID,
			       .watched_from = first,
			       .watched_to = last };
	begin(dump, raw_begin(WSET_CMD_GET_TARGETS));
}

static void begin_samples(struct dump *dump, uint64_t id)
{
	*dump = (struct dump){ .key = WSET_A_SAMPLE_INDEX };
	begin(dump, raw_about(WSET_CMD_GET_SAMPLES, WSET_A_ID, id));
}

static void finish(struct dump *dump)
{
	raw_finish(&dump->raw, &dump->reply);
	raw_close(&dump->raw);
}

static uint64_t track_for_a_while(struct puppet *puppet)
{
	uint64_t id = track_manual(puppet->pid);

	ticks(id, SAMPLES);
	return id;
}

TEST_PUPPET(targets_come_and_go)
{
	uint64_t ids[CROWD];
	struct dump dump;

	if (known_targets())
		SKIP(return, IN_USE);
	for (int i = 0; i < CROWD; i++) {
		struct puppet member;

		puppet_start(&member);
		ids[i] = track_manual(member.pid);
	}

	begin_targets(&dump, ids[0], ids[CROWD - 1]);
	finish(&dump);
	EXPECT_FALSE(dump.reply.interrupted);
	EXPECT_EQ(CROWD, dump.watched);

	/* Whoever stays throughout is reported once, though others move up. */
	begin_targets(&dump, ids[1], ids[CROWD - 2]);
	untrack(ids[0]);
	untrack(ids[CROWD - 1]);
	finish(&dump);
	EXPECT_EQ(0, dump.reply.error);
	EXPECT_TRUE(dump.reply.interrupted);
	EXPECT_EQ(CROWD - 2, dump.watched);

	begin_targets(&dump, ids[1], ids[CROWD - 2]);
	track_manual(puppet->pid);
	finish(&dump);
	EXPECT_TRUE(dump.reply.interrupted);
	EXPECT_EQ(CROWD - 2, dump.watched);

	/* With nothing left to send, the end of the dump must say so. */
	begin_targets(&dump, 0, 0);
	for (int i = 1; i < CROWD - 1; i++)
		untrack(ids[i]);
	EXPECT_EQ(0, wset_client_untrack(client(), WSET_BY_PID(puppet->pid)));
	finish(&dump);
	EXPECT_TRUE(dump.reply.interrupted);
}

TEST_PUPPET(samples_are_added)
{
	uint64_t id = track_for_a_while(puppet);
	struct dump dump;

	begin_samples(&dump, id);
	ticks(id, 8);
	finish(&dump);
	EXPECT_EQ(0, dump.reply.error);
	EXPECT_EQ(SAMPLES, dump.reply.count);
	EXPECT_EQ(SAMPLES - 1, dump.last);
}

TEST_PUPPET(samples_are_dropped)
{
	struct dump dump;
	uint64_t id;

	if (known_targets())
		SKIP(return, IN_USE);
	id = track_for_a_while(puppet);
	begin_samples(&dump, id);
	/* The series may grow no more, so it wraps. */
	setting_change(WSET_PARAMETER("max_target_mb"), "0");
	while (level_of(id, 0).dropped < SAMPLES - 16)
		ticks(id, 8);
	finish(&dump);
	EXPECT_EQ(0, dump.reply.error);
	EXPECT_GT(SAMPLES, dump.reply.count);
	EXPECT_EQ(SAMPLES - 1, dump.last);
}

TEST_PUPPET(target_exits)
{
	uint64_t id = track_for_a_while(puppet);
	struct dump dump;

	begin_samples(&dump, id);
	exit_and_await(puppet, id);
	finish(&dump);
	EXPECT_EQ(0, dump.reply.error);
	EXPECT_EQ(SAMPLES, dump.reply.count);
}

/* The dump must be whole or fail, and not go on with the new target. */
TEST_PUPPET(target_is_replaced)
{
	uint64_t id = track_for_a_while(puppet);
	struct dump dump = { .key = WSET_A_SAMPLE_INDEX };

	begin(&dump, raw_about(WSET_CMD_GET_SAMPLES, WSET_A_PID, puppet->pid));
	untrack(id);
	ticks(track_manual(puppet->pid), SAMPLES - 1);
	finish(&dump);
	EXPECT_TRUE(dump.reply.error ? dump.reply.error == ENOENT :
				       dump.reply.count == SAMPLES);
}

/* Dumps @count messages or more of @id, and then again as it is untracked. */
static void expect_whole_then_gone(struct __test_metadata *_metadata,
				   uint64_t id, uint8_t command, uint16_t key,
				   size_t count)
{
	struct dump dump = { .key = key };

	begin(&dump, raw_about(command, WSET_A_ID, id));
	finish(&dump);
	EXPECT_EQ(0, dump.reply.error);
	EXPECT_LE(count, dump.reply.count);

	dump = (struct dump){ .key = key };
	begin(&dump, raw_about(command, WSET_A_ID, id));
	untrack(id);
	finish(&dump);
	EXPECT_EQ(ENOENT, dump.reply.error);
}

TEST_PUPPET(group_goes_while_its_members_are_read)
{
	uint64_t id = track_manual(puppet->pid, .options = WSET_OPT_CHILDREN);

	setting_change(WSET_PARAMETER("max_exited"), "%d", CROWD);
	for (int i = 0; i < CROWD; i++) {
		puppet_hand_over(puppet, HEIR_FORK);
		puppet_hand_back(puppet);
	}
	WAIT_UNTIL(target_of(id).running == 1);
	expect_whole_then_gone(_metadata, id, WSET_CMD_GET_MEMBERS,
			       WSET_A_MEMBER, 1 + CROWD);
}

TEST_PUPPET(target_goes_while_its_ranges_are_read)
{
	uint64_t id = track_manual(puppet->pid, .options = WSET_OPT_RANGES);
	const size_t size = SAMPLES * HUGE_PAGE;

	puppet_write(puppet, puppet_map(puppet, size, THP_OFF), size,
		     HUGE_PAGE);
	tick(id);
	expect_whole_then_gone(_metadata, id, WSET_CMD_GET_RANGES,
			       WSET_A_RANGE_SERIAL, SAMPLES);
}

TEST_PUPPET(abandoned_readers_keep_no_memory)
{
	struct dump dump;
	char text[256];
	uint64_t id;
	int fd;

	if (known_targets())
		SKIP(return, IN_USE);
	id = track_for_a_while(puppet);
	begin_samples(&dump, id);
	fd = open(WSET_DEBUGFS("series"), O_RDONLY);
	ASSERT_EQ((ssize_t)sizeof(text), read(fd, text, sizeof(text)));
	untrack(id);
	raw_close(&dump.raw);
	close(fd);
	await_no_memory();
}

TEST_PUPPET(target_goes_while_debugfs_is_read)
{
	char text[256], last = 0;
	uint64_t id = track_for_a_while(puppet);
	int fd = open(WSET_DEBUGFS("series"), O_RDONLY);
	ssize_t got;

	ASSERT_EQ((ssize_t)sizeof(text), read(fd, text, sizeof(text)));
	untrack(id);
	while ((got = read(fd, text, sizeof(text))) > 0)
		last = text[got - 1];
	EXPECT_EQ(0, got);
	EXPECT_EQ('\n', last);
}

TEST_HARNESS_MAIN
