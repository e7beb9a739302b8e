// SPDX-License-Identifier: GPL-2.0
/* wsetctl's end of the channel, with the test in the programs' place. */
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "channel/caller.h"
#include "common/common.h"
#include "kselftest_harness.h"
#include "lib/channel/listener.h"

FIXTURE(channel)
{
	struct wset_channel listener;
	int rings;
};

static void count_ring(pid_t pid, int ring_fd G_GNUC_UNUSED, void *rings)
{
	*(int *)rings += pid == getpid();
}

FIXTURE_SETUP(channel)
{
	self->rings = 0;
	self->listener = (struct wset_channel){ .arrive = count_ring,
						.context = &self->rings };
}

FIXTURE_TEARDOWN(channel)
{
	wset_channel_close(&self->listener);
}

static int call(uint32_t name, bool is_named)
{
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	struct sockaddr_un address;
	socklen_t size = channel_address(&address, name);

	if ((is_named && bind(fd, (void *)&address, sizeof(sa_family_t))) ||
	    connect(fd, (void *)&address, size))
		fatal("cannot call: %m");
	return fd;
}

static void say_secret(int fd, const union channel_key *key)
{
	struct channel_call call = { key->secret, CHANNEL_RINGS };

	send(fd, &call, sizeof(call), 0);
	close(fd);
}

static bool is_let_go(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0);
}

TEST_F(channel, only_a_caller_with_the_secret_is_heard)
{
	union channel_key wrong;

	ASSERT_EQ(0, wset_channel_offer_rings(&self->listener));
	wrong = self->listener.key;
	wrong.secret.words[CHANNEL_SECRET_WORDS - 1]++;
	say_secret(call(wrong.socket, true), &wrong);
	EXPECT_FALSE(wset_channel_accept(&self->listener));
	say_secret(call(wrong.socket, true), &self->listener.key);
	EXPECT_TRUE(wset_channel_accept(&self->listener));
	EXPECT_EQ(1, self->rings);
}

TEST_F(channel, a_ring_that_is_slow_to_come_is_no_tick)
{
	int slow, ticker;

	ASSERT_EQ(0, wset_channel_offer_ticks(&self->listener, 0));
	ASSERT_EQ(0, wset_channel_offer_rings(&self->listener));
	slow = call(getpid(), true);
	wset_channel_accept(&self->listener);
	EXPECT_EQ(-1, wset_channel_take_tick(&self->listener));
	ticker = call(getpid(), false);
	say_secret(slow, &self->listener.key);
	wset_channel_accept(&self->listener);
	EXPECT_EQ(1, self->rings);
	EXPECT_FALSE(is_let_go(ticker));
	close(wset_channel_take_tick(&self->listener));
	EXPECT_TRUE(is_let_go(ticker));
}

TEST_F(channel, the_end_lets_ticks_go_and_takes_the_rings_behind_them)
{
	int first, second;

	ASSERT_EQ(0, wset_channel_offer_ticks(&self->listener, 0));
	ASSERT_EQ(0, wset_channel_offer_rings(&self->listener));
	first = call(getpid(), false);
	second = call(getpid(), false);
	say_secret(call(getpid(), true), &self->listener.key);
	wset_channel_accept(&self->listener);
	wset_channel_close(&self->listener);
	EXPECT_EQ(1, self->rings);
	EXPECT_TRUE(is_let_go(first) && is_let_go(second));
}

/* Past the 128 that are kept, they wait in the socket's backlog. */
TEST_F(channel, rings_that_pile_up_all_arrive)
{
	ASSERT_EQ(0, wset_channel_offer_rings(&self->listener));
	wset_channel_serve(&self->listener, NULL, NULL);
	for (int i = 0; i < 300; i++)
		say_secret(call(self->listener.key.socket, true),
			   &self->listener.key);
	EXPECT_TRUE(wset_channel_accept(&self->listener));
	EXPECT_EQ(300, self->rings);
}

TEST_F(channel, a_file_is_given_while_a_tick_waits_for_the_owner)
{
	int file = memfd_create("file", 0), ticker, given;
	char text[3] = "";

	ASSERT_EQ(2, write(file, "ok", 2));
	wset_channel_offer_file(&self->listener, CHANNEL_SIZES, file);
	ASSERT_EQ(0, wset_channel_offer_ticks(&self->listener, 0));
	wset_channel_serve(&self->listener, NULL, NULL);
	ticker = call(getpid(), false);
	given = channel_ask(&self->listener.key, CHANNEL_SIZES);
	EXPECT_EQ(2, pread(given, text, 2, 0));
	EXPECT_STREQ("ok", text);
	EXPECT_EQ(-1, channel_ask(&self->listener.key, CHANNEL_FIELDS));
	EXPECT_EQ(-1, channel_ask(&self->listener.key, CHANNEL_SHADOW));
	EXPECT_FALSE(is_let_go(ticker));
}

TEST_F(channel, a_name_that_is_taken_matters_only_to_an_attach)
{
	struct wset_channel other = { 0 };

	ASSERT_EQ(0, wset_channel_offer_ticks(&other, 0));
	EXPECT_EQ(-EADDRINUSE,
		  wset_channel_offer_ticks(&self->listener, getpid()));
	ASSERT_EQ(0, wset_channel_offer_ticks(&self->listener, 0));
	EXPECT_NE(other.key.socket, self->listener.key.socket);
	wset_channel_close(&other);
}

/* Programs that are built already have these spellings. */
TEST_F(channel, the_contract_is_fixed)
{
	struct sockaddr_un address = { 0 };
	union channel_key key;

	self->listener.key = (union channel_key){
		.services = 0xb,
		.socket = 0x8000abcd,
		.filters = 1,
		.pid = 4321,
		.files = { 0, 17, 9 },
		.secret = { { 1, 2, 3, 4 } },
	};
	wset_channel_export(&self->listener);
	EXPECT_STREQ(
		"0000000b8000abcd00000001000010e100000000000000110000000900000001000000020000000300000004",
		getenv("WSET_RECORDER"));
	EXPECT_STREQ("/proc/4321/fd/0", getenv("WSET_FIELDS"));
	EXPECT_STREQ("/proc/4321/fd/17", getenv("WSET_SIZES"));
	EXPECT_STREQ("2147527629", getenv("WSET_TICK_PID"));
	EXPECT_EQ(21U, channel_address(&address, 0x8000abcd));
	EXPECT_STREQ("wset-tick-8000abcd", address.sun_path + 1);
	ASSERT_TRUE(
		channel_read_key(&key, getenv("WSET_RECORDER"), CHANNEL_TICKS));
	EXPECT_EQ(0, memcmp(&key, &self->listener.key, sizeof(key)));
	EXPECT_FALSE(
		channel_read_key(&key, getenv("WSET_RECORDER"), CHANNEL_RINGS));
	EXPECT_FALSE(channel_read_key(&key, "0000000b", CHANNEL_TICKS));
}

TEST_HARNESS_MAIN
