// SPDX-License-Identifier: GPL-2.0
/*
 * The caller's side of stdio. A stream's own buffer is the C library's memory,
 * and has no hints.
 */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include "fortify.h"
#include "hint.h"

size_t wset_hinted_fread(void *to, size_t size, size_t count, FILE *file)
{
	size_t done = fread(to, size, count, file);

	hint_late(to, done * size);
	return done;
}

size_t wset_hinted_fread_unlocked(void *to, size_t size, size_t count,
				  FILE *file)
{
	size_t done = (fread_unlocked)(to, size, count, file);

	hint_late(to, done * size);
	return done;
}

static size_t fitting_items(size_t size, size_t count, size_t room)
{
	return size ? fitting(count, room / size) : count;
}

size_t wset_hinted___fread_chk(void *to, size_t room, size_t size, size_t count,
			       FILE *file)
{
	return wset_hinted_fread(to, size, fitting_items(size, count, room),
				 file);
}

size_t wset_hinted___fread_unlocked_chk(void *to, size_t room, size_t size,
					size_t count, FILE *file)
{
	return wset_hinted_fread_unlocked(
		to, size, fitting_items(size, count, room), file);
}

size_t wset_hinted_fwrite(const void *from, size_t size, size_t count,
			  FILE *file)
{
	size_t done = fwrite(from, size, count, file);

	hint(from, done * size);
	return done;
}

size_t wset_hinted_fwrite_unlocked(const void *from, size_t size, size_t count,
				   FILE *file)
{
	size_t done = (fwrite_unlocked)(from, size, count, file);

	hint(from, done * size);
	return done;
}

static char *got_line(char *line)
{
	if (line)
		hint_string(line);
	return line;
}

char *wset_hinted_fgets(char *to, int size, FILE *file)
{
	return got_line(fgets(to, size, file));
}

char *wset_hinted_fgets_unlocked(char *to, int size, FILE *file)
{
	return got_line(fgets_unlocked(to, size, file));
}

char *wset_hinted___fgets_chk(char *to, size_t room, int size, FILE *file)
{
	return got_line(libc_fgets_chk(to, room, size, file));
}

char *wset_hinted___fgets_unlocked_chk(char *to, size_t room, int size,
				       FILE *file)
{
	return got_line(libc_fgets_unlocked_chk(to, room, size, file));
}

ssize_t wset_hinted_getdelim(char **line, size_t *room, int stop, FILE *file)
{
	ssize_t length = getdelim(line, room, stop, file);

	if (length >= 0)
		hint_late(*line, length + 1);
	return length;
}

typeof(wset_hinted_getdelim) wset_hinted___getdelim SAME_AS(getdelim);

ssize_t wset_hinted_getline(char **line, size_t *room, FILE *file)
{
	return wset_hinted_getdelim(line, room, '\n', file);
}

int wset_hinted_fputs(const char *string, FILE *file)
{
	hint_string(string);
	return fputs(string, file);
}

int wset_hinted_fputs_unlocked(const char *string, FILE *file)
{
	hint_string(string);
	return fputs_unlocked(string, file);
}

int wset_hinted_puts(const char *string)
{
	hint_string(string);
	return puts(string);
}

static int printed(char *to, size_t size, const char *format, int length)
{
	hint_string(format);
	if (length >= 0)
		hint_late(to, smaller((size_t)length + 1, size));
	return length;
}

int wset_hinted_vsnprintf(char *to, size_t size, const char *format,
			  va_list args)
{
	return printed(to, size, format, vsnprintf(to, size, format, args));
}

int wset_hinted_vsprintf(char *to, const char *format, va_list args)
{
	return printed(to, SIZE_MAX, format, vsprintf(to, format, args));
}

int wset_hinted___vsnprintf_chk(char *to, size_t size, int flag, size_t room,
				const char *format, va_list args)
{
	return printed(to, size, format,
		       libc_vsnprintf_chk(to, size, flag, room, format, args));
}

int wset_hinted___vsprintf_chk(char *to, int flag, size_t room,
			       const char *format, va_list args)
{
	return printed(to, SIZE_MAX, format,
		       libc_vsprintf_chk(to, flag, room, format, args));
}

/* The value of the wrapper NAME(..., format, args), in a variadic function. */
#define FORWARD(name, ...)                                              \
	({                                                              \
		va_list args;                                           \
		int length;                                             \
		va_start(args, format);                                 \
		length = wset_hinted_##name(__VA_ARGS__, format, args); \
		va_end(args);                                           \
		length;                                                 \
	})

int wset_hinted_snprintf(char *to, size_t size, const char *format, ...)
{
	return FORWARD(vsnprintf, to, size);
}

int wset_hinted_sprintf(char *to, const char *format, ...)
{
	return FORWARD(vsprintf, to);
}

int wset_hinted___snprintf_chk(char *to, size_t size, int flag, size_t room,
			       const char *format, ...)
{
	return FORWARD(__vsnprintf_chk, to, size, flag, room);
}

int wset_hinted___sprintf_chk(char *to, int flag, size_t room,
			      const char *format, ...)
{
	return FORWARD(__vsprintf_chk, to, flag, room);
}
