/* SPDX-License-Identifier: GPL-2.0 */
/* Values as people type them. Blanks around a value and letter case are free. */
#ifndef WSET_CLI_OPTIONS_PARSE_H
#define WSET_CLI_OPTIONS_PARSE_H

#include <stdbool.h>
#include <stdint.h>

enum parse_result {
	PARSE_OK,
	PARSE_MALFORMED,
	PARSE_NO_UNIT,
	PARSE_OUT_OF_RANGE,
};

bool parse_is_word(const char *text, const char *word);

/* Decimal, or hexadecimal after 0x. */
enum parse_result parse_integer(const char *text, uint64_t min, uint64_t max,
				uint64_t *value);
/* "20ms", "0.02 s" or "manual". */
enum parse_result parse_period(const char *text, uint64_t *period_ns);
/* "30s", "5 min", or a bare number of seconds: from 1 ms to a year. */
enum parse_result parse_duration(const char *text, uint64_t *ns);
/* "2" or "0.5%". */
enum parse_result parse_budget(const char *text, uint32_t *budget_ppm);

/* "512M", "512Mi", "0.5 GiB" or a bare number of bytes. M is 2^20, as in cgroupfs. */
enum parse_result parse_bytes(const char *text, uint64_t *bytes);

#endif /* WSET_CLI_OPTIONS_PARSE_H */
