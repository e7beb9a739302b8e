// SPDX-License-Identifier: GPL-2.0
/* From a unit, a container's ID or dots to a cgroup, in a tree that is made here. */
#include <ftw.h>

#include "cli/options/options.h"
#include "cli/options/targets.h"
#include "lib/cgroup/cgroup.h"
#include "user_capture.h"
#include "common/harness.h"

#define REST "0123456789abcdef0123456789abcdef0123456789abcdef0123"
#define POD "/kubepods/pod0f5e7a52-1b2c-4d3e-8f90-a1b2c3d4e5f6"
#define USER(uid) "/user.slice/user-" uid ".slice/user@" uid ".service"

static const char *const cgroups[] = {
	"/system.slice/db.service/worker",
	"/system.slice/_cpu.service",
	"/system.slice/top.scope",
	"/top.scope",
	USER("1") "/db.service",
	USER("1") "/mail.service",
	USER("1") "/both.service",
	USER("2") "/both.service",
	"/system.slice/docker-aaaaaaaaaaaa" REST ".scope",
	"/docker/111111111111" REST,
	POD "/crio-conmon-bbbbbbbbbbbb" REST,
	POD "/crio-bbbbbbbbbbbb" REST "/container",
};

FIXTURE(tree)
{
	char *mount;
};

FIXTURE_SETUP(tree)
{
	self->mount = g_dir_make_tmp(NULL, NULL);
	wset_cgroup_set_mount(self->mount);
	for (size_t i = 0; i < G_N_ELEMENTS(cgroups); i++) {
		g_autofree char *path = wset_cgroup_file(cgroups[i], NULL);

		ASSERT_EQ(0, g_mkdir_with_parents(path, 0700));
	}
}

static int remove_one(const char *path, const struct stat *status G_GNUC_UNUSED,
		      int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
	return remove(path);
}

FIXTURE_TEARDOWN(tree)
{
	nftw(self->mount, remove_one, 8, FTW_DEPTH | FTW_PHYS);
	g_free(self->mount);
}

/* The cgroup that @word names, or else the complaint. */
static const char *named(const char *word, bool as_option)
{
	struct request request = { 0 };
	FILE *real_err = stderr;

	CAPTURE({
		stderr = out;
		if (as_option ? targets_add_cgroup(&request, word) :
				take_pids(&request, word))
			fputs(request.cgroups[0], out);
		stderr = real_err;
	});
	request_free(&request);
	return captured;
}

TEST_F(tree, a_unit_of_the_system_comes_before_a_users)
{
	EXPECT_STREQ("/system.slice/db.service", named("db.service", false));
	EXPECT_STREQ("/system.slice/db.service", named("db.service\n", true));
	EXPECT_STREQ("/system.slice/_cpu.service", named("cpu.service", false));
	EXPECT_STREQ(USER("1") "/mail.service", named("mail.service", false));
	EXPECT_STREQ("/top.scope", named("top.scope", true));
	EXPECT_STREQ("/db.service", named("/db.service", true));
	EXPECT_STREQ("gone.service", named("gone.service", false));
	named("both.service", false);
	EXPECT_CAPTURED("names 2 cgroups, such as /user.slice/");
}

TEST_F(tree, a_container_goes_by_twelve_digits_or_more)
{
	EXPECT_STREQ("/system.slice/docker-aaaaaaaaaaaa" REST ".scope",
		     named("aaaaaaaaaaaa", false));
	EXPECT_STREQ("/docker/111111111111" REST, named("111111111111", false));
	EXPECT_STREQ(POD "/crio-bbbbbbbbbbbb" REST,
		     named("bbbbbbbbbbbb" REST, true));
	named("aaaaaaaaaaa", false);
	EXPECT_CAPTURED("is not a PID");
}

TEST_F(tree, dots_start_from_a_cgroups_directory_or_are_refused)
{
	static const char *const dots[] = { ".", "./", "..", "x/..", "0::/.." };
	g_autofree char *db =
		wset_cgroup_file("/system.slice/db.service", NULL);

	ASSERT_EQ(0, chdir("/"));
	for (size_t i = 0; i < G_N_ELEMENTS(dots); i++) {
		named(dots[i], true);
		EXPECT_CAPTURED("is not a cgroup");
	}
	EXPECT_STREQ("/", named("/", true));
	ASSERT_EQ(0, chdir(db));
	EXPECT_STREQ("/system.slice/db.service", named(".", true));
	EXPECT_STREQ("/system.slice/x", named("../x", false));
	EXPECT_STREQ("/worker", named("worker", true));
	named("../../..", true);
	EXPECT_CAPTURED("dots start from the working directory");
}

TEST_HARNESS_MAIN
