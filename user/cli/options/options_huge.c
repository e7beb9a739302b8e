// SPDX-License-Identifier: GPL-2.0
/* The two ways to see past a transparent huge page's one accessed bit. */
#include "cli/errors.h"
#include "cli/options/options.h"

static bool take_split_huge(struct request *request,
			    const char *text G_GNUC_UNUSED)
{
	request->track.options |= WSET_OPT_SPLIT_HUGE;
	return true;
}

const struct option_spec split_huge_options[] = {
	{ "split-huge", NULL,
	  "split some huge pages in turn, to estimate their use",
	  .take = take_split_huge },
	{},
};

static bool take_no_huge_pages(struct request *request,
			       const char *text G_GNUC_UNUSED)
{
	request->no_huge_pages = true;
	return true;
}

const struct option_spec no_huge_options[] = {
	{ "no-huge-pages", NULL, "run CMD without transparent huge pages",
	  .take = take_no_huge_pages },
	{},
};

bool huge_options_agree(const struct request *request)
{
	bool splits = request->track.options & WSET_OPT_SPLIT_HUGE;
	const char *problem = NULL;

	if (request->no_huge_pages && !request->program)
		problem =
			"--no-huge-pages is for a command that wsetctl starts; give -- CMD, or use --split-huge on what is running";
	else if (splits && request->no_huge_pages && !request->track.cgroup)
		problem =
			"--no-huge-pages leaves nothing for --split-huge to split; give only one";
	else if (splits && request->track.options & WSET_OPT_NO_SNAPSHOTS)
		problem =
			"--split-huge estimates windows, and --no-snapshots keeps none; give only one";
	if (problem)
		complain("%s", problem);
	return !problem;
}
