// SPDX-License-Identifier: GPL-2.0
#include "cli/options/parse.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/util.h"
#include "uapi/wset_netlink.h"

#define NSEC_PER_DAY (86400 * NSEC_PER_SEC)

static const struct {
	const char *names[5];
	uint64_t ns;
} time_units[] = {
	{ { "ns", "nsec", "nanosecond", "nanoseconds" }, 1 },
	{ { "us", "\u00b5s", "usec", "microsecond", "microseconds" },
	  NSEC_PER_USEC },
	{ { "ms", "msec", "millisecond", "milliseconds" }, NSEC_PER_MSEC },
	{ { "s", "sec", "secs", "second", "seconds" }, NSEC_PER_SEC },
	{ { "m", "min", "mins", "minute", "minutes" }, 60 * NSEC_PER_SEC },
	{ { "h", "hr", "hour", "hours" }, 3600 * NSEC_PER_SEC },
	{ { "d", "day", "days" }, NSEC_PER_DAY },
};

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

bool parse_is_word(const char *text, const char *word)
{
	size_t length = strlen(word);

	text = skip_blanks(text);
	return !strncasecmp(text, word, length) && !*skip_blanks(text + length);
}

enum parse_result parse_integer(const char *text, uint64_t min, uint64_t max,
				uint64_t *value)
{
	uint64_t number;
	bool negative;
	char *end;

	text = skip_blanks(text);
	negative = *text == '-';
	text += negative || *text == '+';
	if (!isdigit((unsigned char)*text))
		return PARSE_MALFORMED;
	errno = 0;
	/* Base 0 would take 010 for eight. */
	number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (*skip_blanks(end))
		return PARSE_MALFORMED;
	if (negative || errno || number < min || number > max)
		return PARSE_OUT_OF_RANGE;
	*value = number;
	return PARSE_OK;
}

/* Returns what follows the number, or NULL. "inf", "nan" and hex are none. */
static const char *read_decimal(const char *text, double *number)
{
	char *end;

	text = skip_blanks(text);
	*number = strtod(text, &end);
	if (end == text || end > text + strspn(text, "0123456789.+-eE"))
		return NULL;
	return end;
}

static enum parse_result round_within(double number, uint64_t min, uint64_t max,
				      uint64_t *value)
{
	double rounded = number + 0.5;

	if (rounded < (double)min || rounded >= (double)(max + 1))
		return PARSE_OUT_OF_RANGE;
	*value = (uint64_t)rounded;
	return PARSE_OK;
}

static uint64_t time_unit_ns(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(time_units); i++) {
		const char *const *names = time_units[i].names;

		for (size_t n = 0; n < ARRAY_SIZE(time_units[i].names); n++)
			if (names[n] && parse_is_word(text, names[n]))
				return time_units[i].ns;
	}
	return 0;
}

enum parse_result parse_period(const char *text, uint64_t *period_ns)
{
	const char *unit;
	uint64_t unit_ns;
	double number;

	if (parse_is_word(text, "manual")) {
		*period_ns = WSET_PERIOD_MANUAL;
		return PARSE_OK;
	}
	unit = read_decimal(text, &number);
	if (!unit)
		return PARSE_MALFORMED;
	if (!*skip_blanks(unit))
		return number > 0 ? PARSE_NO_UNIT : PARSE_OUT_OF_RANGE;
	unit_ns = time_unit_ns(unit);
	if (!unit_ns)
		return PARSE_MALFORMED;
	return round_within(number * (double)unit_ns, WSET_PERIOD_MIN_NS,
			    WSET_PERIOD_MAX_NS, period_ns);
}

enum parse_result parse_duration(const char *text, uint64_t *ns)
{
	double number;
	const char *unit = read_decimal(text, &number);
	uint64_t unit_ns;

	if (!unit)
		return PARSE_MALFORMED;
	unit_ns = *skip_blanks(unit) ? time_unit_ns(unit) : NSEC_PER_SEC;
	if (!unit_ns)
		return PARSE_MALFORMED;
	return round_within(number * (double)unit_ns, NSEC_PER_MSEC,
			    366 * NSEC_PER_DAY, ns);
}

enum parse_result parse_budget(const char *text, uint32_t *budget_ppm)
{
	enum parse_result result;
	const char *unit;
	double percent;
	uint64_t ppm;

	unit = read_decimal(text, &percent);
	if (!unit || (*skip_blanks(unit) && !parse_is_word(unit, "%")))
		return PARSE_MALFORMED;
	result = round_within(percent * PPM_PER_PERCENT, 1, WSET_BUDGET_MAX_PPM,
			      &ppm);
	if (result == PARSE_OK)
		*budget_ppm = ppm;
	return result;
}

enum parse_result parse_bytes(const char *text, uint64_t *bytes)
{
	static const char prefixes[] = "KMGT";
	const char *unit, *prefix;
	double number;

	unit = read_decimal(text, &number);
	if (!unit)
		return PARSE_MALFORMED;
	unit = skip_blanks(unit);
	prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
	if (prefix) {
		number *= (double)(1ULL << 10 * (prefix - prefixes + 1));
		unit += 1 + (tolower((unsigned char)unit[1]) == 'i');
	}
	if (*skip_blanks(unit) && !parse_is_word(unit, "B"))
		return PARSE_MALFORMED;
	return round_within(number, WSET_PAGE_SIZE, 1ULL << 52, bytes);
}
