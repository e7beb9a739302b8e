// SPDX-License-Identifier: GPL-2.0
/* All that wsetctl decides before it speaks to the module. */
#include <errno.h>
#include <glob.h>

#include "cli/command.h"
#include "cli/errors.h"
#include "cli/options/options.h"
#include "lib/util.h"
#include "user_capture.h"
#include "common/harness.h"

#define MAX_WORDS 16

/* glibc lets a program assign to these two. */
#define CAPTURE_BOTH(statement)          \
	CAPTURE({                        \
		FILE *real_out = stdout; \
		FILE *real_err = stderr; \
                                         \
		stdout = stderr = out;   \
		statement;               \
		stdout = real_out;       \
		stderr = real_err;       \
	})

/* Words are parted by '|', so that they can hold blanks or be empty. */
static int split(const char *line, char **argv)
{
	static char words[256];
	char *rest = strcpy(words, line);
	int argc = 0;

	while (rest)
		argv[argc++] = strsep(&rest, "|");
	argv[argc] = NULL;
	return argc;
}

static int dispatch(const char *line)
{
	char *argv[MAX_WORDS] = { "wsetctl" };
	int argc = 1 + (*line ? split(line, argv + 1) : 0), status;

	CAPTURE_BOTH(status = command_dispatch(argc, argv));
	return status;
}

TEST(bad_command_lines)
{
	static const struct {
		const char *line, *message;
	} cases[] = {
		{ "", "Usage: wsetctl COMMAND" },
		{ "lev", "'lev' is not a command; 'wsetctl --help'" },
		{ "\033[2J", "'\\033[2J' is not a command" },
		{ "list|--all", "list has no option '--all'" },
		{ "list|-xy", "list has no option '-x'" },
		{ "list|1", "list takes no arguments" },
		{ "--json|tick|1", "tick has no option '--json'" },
		{ "track", "track needs a PID" },
		{ "track|1|--period", "'--period' needs a value" },
		{ "track|--period|20|1", "ambiguous without a unit" },
		{ "track|--period|soon|1", "'soon' is not a time" },
		{ "track|--period|0.5ms|1", "out of range; give a time from" },
		{ "track|--step|two|1", "'two' is not a whole number" },
		{ "track|--step|4294967297|1", "out of range" },
		{ "track|--sample-shift|25|1", "from 0 to 24" },
		{ "track|--seed|-1|1", "out of range" },
		{ "track|--max-overhead|0|1", "use --exact for no limit" },
		{ "track|--max-overhead|lots|1", "not a percentage" },
		{ "track|--exact|--max-overhead|1|1", "contradict" },
		{ "track|--max-overhead|1|--sample-shift|1|1", "contradict" },
		{ "track|--sample-shift|1|--exact|1", "contradict" },
		{ "track|--split-huge|--no-snapshots|1", "keeps none" },
		{ "serve|--split-huge", "has no option" },
		{ "track|nginx", "'nginx' is not a PID" },
		{ "track|0", "PID 0 is out of range" },
		{ "track|4294967297", "out of range" },
		{ "levels|", "'' is not a PID" },
		{ "untrack", "untrack needs a PID" },
		{ "untrack|--all|1", "not both" },
		{ "track|--cgroup| ", "' ' is not a cgroup" },
		{ "track|--cgroup|x|--no-children", "contradicts" },
		{ "series|1|/x", "takes one PID or one cgroup" },
		{ "advise|1", "limits are set on a cgroup" },
		{ "series|1|2", "takes one PID" },
		{ "series|1|--level|8", "from 0 to 7" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(2, dispatch(cases[i].line));
		EXPECT_CAPTURED(cases[i].message);
	}
	EXPECT_EQ(125, dispatch("run|--"));
	EXPECT_CAPTURED("needs a command to run");
	EXPECT_EQ(125, dispatch("record|-o|x|--no-huge-pages|-p|1"));
	EXPECT_CAPTURED("is for a command that wsetctl starts");
	EXPECT_EQ(125, dispatch("run|--split-huge|--no-huge-pages|true"));
	EXPECT_CAPTURED("leaves nothing for --split-huge");
}

static bool parse(struct request *request, const struct command *command,
		  const char *line)
{
	static char *argv[MAX_WORDS];
	int argc = split(line, argv);

	*request = (struct request){ 0 };
	return options_parse(request, command, argc, argv);
}

TEST(pids_as_tools_print_them)
{
	const pid_t expected[] = { 30, 10, 20, 40 };
	struct request request;

	ASSERT_TRUE(parse(&request, &levels_command,
			  "levels|30\r\n10\r\n|--json|20,10 40"));
	ASSERT_EQ(4U, request.pid_count);
	EXPECT_EQ(0, memcmp(expected, request.pids, sizeof(expected)));
	EXPECT_TRUE(request.json);
	request_free(&request);

	ASSERT_TRUE(parse(&request, &series_command, "series|1|--level|Total"));
	EXPECT_EQ(7U, request.level);
	request_free(&request);
}

TEST(a_program_keeps_its_own_options)
{
	struct request request;

	ASSERT_TRUE(parse(&request, &run_command, "run|-o|x|sort|-o|y|--json"));
	EXPECT_STREQ("x", request.output);
	EXPECT_STREQ("sort", request.program[0]);
	EXPECT_STREQ("--json", request.program[3]);
	EXPECT_FALSE(request.json);
}

TEST(cgroups_as_people_type_them)
{
	static const char *const forms[] = {
		"/sys/fs/cgroup/a/b",
		"/a/b",
		"a/b",
		"a/b/",
		"//a//./b\r\n",
		"0::/a/b",
		"/sys/fs/cgroup/a/c/../b/",
	};
	struct request request;
	char line[128];

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		snprintf(line, sizeof(line), "levels|--cgroup|%s|%s", forms[i],
			 forms[i]);
		ASSERT_TRUE(parse(&request, &levels_command, line));
		ASSERT_EQ(1U, request.cgroup_count);
		EXPECT_STREQ("/a/b", request.cgroups[0]);
		request_free(&request);
	}
	ASSERT_TRUE(parse(&request, &track_command,
			  "track|--cgroup|x|/sys/fs/cgroup/|/sys/fs/cgroups"));
	ASSERT_EQ(3U, request.cgroup_count);
	EXPECT_STREQ("/x", request.cgroups[0]);
	EXPECT_STREQ("/", request.cgroups[1]);
	EXPECT_STREQ("/sys/fs/cgroups", request.cgroups[2]);
	request_free(&request);
}

TEST(children_are_followed_by_default_for_a_command_only)
{
	static const struct {
		const struct command *command;
		const char *line;
		uint32_t options;
	} cases[] = {
		{ &run_command, "run|make", WSET_OPT_CHILDREN },
		{ &run_command, "run|--no-children|make", 0 },
		{ &run_command, "run|--cgroup|x|make", 0 },
		{ &track_command, "track|1", 0 },
		{ &track_command, "track|--children|1", WSET_OPT_CHILDREN },
	};
	struct request request;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_TRUE(parse(&request, cases[i].command, cases[i].line));
		EXPECT_EQ(cases[i].options, request.track.options);
		request_free(&request);
	}
}

TEST(help_covers_every_command_and_fits_the_screen)
{
	for (size_t i = 0; commands[i]; i++) {
		char line[64];

		EXPECT_EQ(0, dispatch("--help"));
		EXPECT_CAPTURED(commands[i]->summary);
		EXPECT_GE(80U, widest_line(captured));
		snprintf(line, sizeof(line), "%s|--help", commands[i]->name);
		EXPECT_EQ(0, dispatch(line));
		EXPECT_CAPTURED(commands[i]->synopsis);
		EXPECT_GE(80U, widest_line(captured));
	}
	EXPECT_EQ(0, dispatch("help|run"));
	EXPECT_CAPTURED("child processes are followed");
	EXPECT_EQ(0, dispatch("--version"));
	EXPECT_CAPTURED("(netlink ABI 1, hint ABI 1)");
}

/* The pages in the directories of docs/, for g_free(). */
static char *read_manual(void)
{
	g_autofree char *here = g_path_get_dirname(__FILE__);
	g_autofree char *pattern =
		g_strconcat(here, "/../../docs/*/*.md", NULL);
	GString *manual = g_string_new("");
	glob_t pages = { 0 };

	glob(pattern, 0, NULL, &pages);
	for (size_t i = 0; i < pages.gl_pathc; i++) {
		g_autofree char *page = NULL;

		if (g_file_get_contents(pages.gl_pathv[i], &page, NULL, NULL))
			g_string_append(manual, page);
	}
	globfree(&pages);
	return g_string_free(manual, false);
}

TEST(the_manual_has_every_option)
{
	g_autofree char *manual = read_manual();

	for (size_t i = 0; commands[i]; i++) {
		CAPTURE(options_print_help(out, commands[i]));
		for (char *word = strtok(captured, "\n ,;:)'"); word;
		     word = strtok(NULL, "\n ,;:)'")) {
			if (!strncmp(word, "--", 2) && !strstr(manual, word))
				EXPECT_STREQ("an option of the manual", word);
		}
	}
}

TEST(refusals_that_are_hard_to_provoke)
{
	const struct wset_target target = { .pid = 7 };

	CAPTURE_BOTH(explain_track(NULL, -ENOMEM, 7));
	EXPECT_CAPTURED("raise /sys/module/wset/parameters/max_memory_mb");
	CAPTURE_BOTH(explain_track(NULL, -EAGAIN, 7));
	EXPECT_CAPTURED("locked for too long; try again");
	CAPTURE_BOTH(explain_tick(NULL, -EAGAIN, &target));
	EXPECT_CAPTURED("nothing is lost, so tick again");
	CAPTURE_BOTH(explain_tick(NULL, -EPROTO, &target));
	EXPECT_CAPTURED("another version");
	CAPTURE_BOTH(explain(NULL, -EINTR, 0));
	EXPECT_CAPTURED("try again, or name the PIDs");
	CAPTURE_BOTH(explain(NULL, -EIO, 0));
	EXPECT_CAPTURED("failed: Input/output error\n");
}

TEST_HARNESS_MAIN
