// SPDX-License-Identifier: GPL-2.0
/* The options that several commands have, and values that many options have. */
#include <inttypes.h>

#include "cli/errors.h"
#include "cli/options/options.h"
#include "cli/options/parse.h"
#include "cli/options/targets.h"

bool take_integer(const char *name, const char *text, uint64_t min,
		  uint64_t max, uint64_t *value)
{
	enum parse_result result = parse_integer(text, min, max, value);

	if (result != PARSE_OK)
		complain("--%s '%.64s' is %s; give a whole number from %" PRIu64
			 " to %" PRIu64,
			 name, text,
			 result == PARSE_MALFORMED ? "not a whole number" :
						     "out of range",
			 min, max);
	return result == PARSE_OK;
}

bool take_u32(const char *name, const char *text, uint32_t min, uint32_t max,
	      uint32_t *value)
{
	uint64_t wide;

	if (!take_integer(name, text, min, max, &wide))
		return false;
	*value = wide;
	return true;
}

bool take_duration(const char *name, const char *text, uint64_t *ns)
{
	enum parse_result result = parse_duration(text, ns);

	if (result != PARSE_OK)
		complain(
			"--%s '%.64s' is %s; give a time from 1ms to a year, such as 30s or 5min",
			name, text,
			result == PARSE_MALFORMED ? "not a time" :
						    "out of range");
	return result == PARSE_OK;
}

bool take_output(struct request *request, const char *text)
{
	request->output = text;
	return true;
}

bool take_level(struct request *request, const char *text)
{
	request->has_level = true;
	request->level = WSET_LEVEL_TOTAL;
	return parse_is_word(text, "total") ||
	       take_u32("level", text, 0, WSET_LEVEL_TOTAL, &request->level);
}

bool take_pids(struct request *request, const char *text)
{
	return targets_parse(request, (const char *[]){ text, NULL });
}

static bool take_json(struct request *request, const char *text G_GNUC_UNUSED)
{
	request->json = true;
	return true;
}

const struct option_spec json_options[] = {
	{ "json", NULL, "print JSON", .take = take_json },
	{},
};

static bool take_verbose(struct request *request,
			 const char *text G_GNUC_UNUSED)
{
	request->verbose = true;
	return true;
}

const struct option_spec verbose_options[] = {
	{ "verbose", NULL, "print every table and note, and what it cost", 'v',
	  .take = take_verbose },
	{},
};
