// SPDX-License-Identifier: GPL-2.0
/* The string functions. A search or comparison counts as far as its answer. */
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "fortify.h"
#include "hint.h"

size_t wset_hinted_strlen(const char *string)
{
	return hint_string(string);
}

size_t wset_hinted_strnlen(const char *string, size_t limit)
{
	size_t length = strnlen(string, limit);

	hint_late(string, smaller(length + 1, limit));
	return length;
}

char *wset_hinted___stpcpy_chk(char *to, const char *from, size_t room)
{
	size_t size = fitting(hint_string(from) + 1, room);

	hint(to, size);
	return (char *)mempcpy(to, from, size) - 1;
}

char *wset_hinted_stpcpy(char *to, const char *from)
{
	return wset_hinted___stpcpy_chk(to, from, SIZE_MAX);
}

char *wset_hinted___strcpy_chk(char *to, const char *from, size_t room)
{
	wset_hinted___stpcpy_chk(to, from, room);
	return to;
}

char *wset_hinted_strcpy(char *to, const char *from)
{
	return wset_hinted___strcpy_chk(to, from, SIZE_MAX);
}

char *wset_hinted_stpncpy(char *to, const char *from, size_t size)
{
	wset_hinted_strnlen(from, size);
	hint(to, size);
	return stpncpy(to, from, size);
}

char *wset_hinted___stpncpy_chk(char *to, const char *from, size_t size,
				size_t room)
{
	return wset_hinted_stpncpy(to, from, fitting(size, room));
}

char *wset_hinted_strncpy(char *to, const char *from, size_t size)
{
	wset_hinted_stpncpy(to, from, size);
	return to;
}

char *wset_hinted___strncpy_chk(char *to, const char *from, size_t size,
				size_t room)
{
	return wset_hinted_strncpy(to, from, fitting(size, room));
}

char *wset_hinted___strncat_chk(char *to, const char *from, size_t limit,
				size_t room)
{
	size_t kept = hint_string(to);
	size_t added = wset_hinted_strnlen(from, limit);

	fitting(kept + added + 1, room);
	hint(to + kept, added + 1);
	*(char *)mempcpy(to + kept, from, added) = '\0';
	return to;
}

char *wset_hinted_strncat(char *to, const char *from, size_t limit)
{
	return wset_hinted___strncat_chk(to, from, limit, SIZE_MAX);
}

char *wset_hinted___strcat_chk(char *to, const char *from, size_t room)
{
	return wset_hinted___strncat_chk(to, from, PTRDIFF_MAX, room);
}

char *wset_hinted_strcat(char *to, const char *from)
{
	return wset_hinted___strcat_chk(to, from, SIZE_MAX);
}

char *wset_hinted_strndup(const char *string, size_t limit)
{
	size_t length = wset_hinted_strnlen(string, limit);
	char *copy = strndup(string, length);

	if (copy)
		hint_late(copy, length + 1);
	return copy;
}

char *wset_hinted_strdup(const char *string)
{
	return wset_hinted_strndup(string, PTRDIFF_MAX);
}

static inline void hint_common_prefix(const char *a, const char *b,
				      size_t limit, bool any_case)
{
	size_t used = 0;

	while (used < limit) {
		unsigned char left = a[used], right = b[used];

		used++;
		if (!left || (any_case ? tolower(left) != tolower(right) :
					 left != right))
			break;
	}
	hint_late(a, used);
	hint_late(b, used);
}

int wset_hinted_strcmp(const char *a, const char *b)
{
	hint_common_prefix(a, b, SIZE_MAX, false);
	return strcmp(a, b);
}

int wset_hinted_strncmp(const char *a, const char *b, size_t limit)
{
	hint_common_prefix(a, b, limit, false);
	return strncmp(a, b, limit);
}

int wset_hinted_strcasecmp(const char *a, const char *b)
{
	hint_common_prefix(a, b, SIZE_MAX, true);
	return strcasecmp(a, b);
}

int wset_hinted_strncasecmp(const char *a, const char *b, size_t limit)
{
	hint_common_prefix(a, b, limit, true);
	return strncasecmp(a, b, limit);
}

/* Exact in the C locale. Others may read further. */
int wset_hinted_strcoll(const char *a, const char *b)
{
	hint_common_prefix(a, b, SIZE_MAX, false);
	return strcoll(a, b);
}

char *wset_hinted_strchrnul(const char *string, int byte)
{
	char *stop = (char *)strchrnul(string, byte);

	hint_through(string, stop);
	return stop;
}

char *wset_hinted_strchr(const char *string, int byte)
{
	char *stop = wset_hinted_strchrnul(string, byte);

	return *stop == (char)byte ? stop : NULL;
}

typeof(wset_hinted_strchr) wset_hinted_index SAME_AS(strchr);

char *wset_hinted_strrchr(const char *string, int byte)
{
	hint_string(string);
	return (char *)strrchr(string, byte);
}

typeof(wset_hinted_strrchr) wset_hinted_rindex SAME_AS(strrchr);

static char *hint_match(const char *string, const char *needle,
			const char *found)
{
	size_t length = hint_string(needle);

	if (found)
		hint_late(string, found - string + length);
	else
		hint_string(string);
	return (char *)found;
}

char *wset_hinted_strstr(const char *string, const char *needle)
{
	return hint_match(string, needle, strstr(string, needle));
}

char *wset_hinted_strcasestr(const char *string, const char *needle)
{
	return hint_match(string, needle, strcasestr(string, needle));
}

static size_t hint_span(const char *string, const char *set, size_t length)
{
	hint_string(set);
	hint_late(string, length + 1);
	return length;
}

size_t wset_hinted_strspn(const char *string, const char *set)
{
	return hint_span(string, set, strspn(string, set));
}

size_t wset_hinted_strcspn(const char *string, const char *set)
{
	return hint_span(string, set, strcspn(string, set));
}

char *wset_hinted_strpbrk(const char *string, const char *set)
{
	const char *stop = string + wset_hinted_strcspn(string, set);

	return *stop ? (char *)stop : NULL;
}

char *wset_hinted_strsep(char **rest, const char *set)
{
	hint(rest, sizeof(*rest));
	if (*rest)
		wset_hinted_strcspn(*rest, set);
	return strsep(rest, set);
}

char *wset_hinted_strtok_r(char *string, const char *set, char **rest)
{
	const char *start = string ? string : *rest;

	hint(rest, sizeof(*rest));
	if (start)
		wset_hinted_strcspn(start + wset_hinted_strspn(start, set),
				    set);
	return strtok_r(string, set, rest);
}

/* Where a later call resumes is the C library's secret, so only its token counts. */
char *wset_hinted_strtok(char *string, const char *set)
{
	char *token;

	if (string)
		wset_hinted_strspn(string, set);
	token = strtok(string, set);
	if (token)
		hint_span(token, set, strlen(token));
	return token;
}
