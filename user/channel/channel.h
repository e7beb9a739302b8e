/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a program reaches wsetctl. Programs are built long before they run, so what
 * is in this directory may only grow.
 *
 * One variable says what wsetctl offers, and names one abstract socket. A program
 * keeps no descriptor open, and is let go if wsetctl dies.
 *
 * A tick     is a call from a socket that has no name. No bytes pass, and wsetctl
 *            hangs up when the window has closed.
 * Any other  comes from a socket that has a name, and is one struct channel_call.
 *            To send nothing only wakes wsetctl.
 * A ring     is handed over with its call. The caller does not wait.
 * A shadow   is the answer to a call. So is hanging up, to one that is leaving.
 * A file     is the answer to a call too, for a process of another user or under
 *            another /proc. Others open it as /proc/PID/fd/N, which needs no wait,
 *            and works in a sandbox and in another network namespace.
 *
 * All of this is safe in a signal handler, and needs no C library.
 */
#ifndef WSET_CHANNEL_CHANNEL_H
#define WSET_CHANNEL_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

/* Its value is the words of a key, each as eight hexadecimal digits. */
#define CHANNEL_VARIABLE "WSET_RECORDER"
#define CHANNEL_WORD_DIGITS 8
#define CHANNEL_SECRET_WORDS 4
#define CHANNEL_FILE_PATH_SIZE sizeof("/proc/4294967295/fd/4294967295")

/* Programs that were built with the first release look for these instead. */
#define CHANNEL_RELEASED_TICKS "WSET_TICK_PID"
#define CHANNEL_RELEASED_FIELDS "WSET_FIELDS"
#define CHANNEL_RELEASED_SIZES "WSET_SIZES"

enum channel_service {
	CHANNEL_FIELDS, /* a file: ledger.h */
	CHANNEL_SIZES, /* another such */
	CHANNEL_FLUSH, /* a file: flush.h */
	CHANNEL_TICKS,
	CHANNEL_RINGS, /* ring.h */
	CHANNEL_SHADOW, /* shared_shadow.h */
	CHANNEL_LEAVING, /* the address space of a shadow is about to end */
	CHANNEL_SERVICES
};

#define CHANNEL_FILES (CHANNEL_FLUSH + 1)

/* It shows that the caller was started by this wsetctl. */
struct channel_secret {
	uint32_t words[CHANNEL_SECRET_WORDS];
};

union channel_key {
	struct {
		uint32_t services; /* a bit for each */
		/*
		 * In the socket's name. With ticks it is a PID, so that they need
		 * no key: that of wsetctl or, if it has attached, of its target.
		 */
		uint32_t socket;
		uint32_t filters; /* how many seccomp filters wsetctl has */
		uint32_t pid, files[CHANNEL_FILES]; /* wsetctl's descriptors */
		struct channel_secret secret;
	};
	uint32_t words[4 + CHANNEL_FILES + CHANNEL_SECRET_WORDS];
};

struct channel_call {
	struct channel_secret secret;
	uint32_t service; /* enum channel_service */
};

/* A descriptor, as a message's control data. */
struct channel_gift {
	size_t length;
	int level, type;
	int fd, padding;
};

#define CHANNEL_KEY_WORDS (sizeof(union channel_key) / sizeof(uint32_t))

static inline bool channel_offers(const union channel_key *key,
				  enum channel_service service)
{
	return key->services >> service & 1;
}

/* Returns whether @text, which may be NULL, is a key that offers @service. */
static inline bool channel_read_key(union channel_key *key, const char *text,
				    enum channel_service service)
{
	for (unsigned int i = 0; text && i < CHANNEL_KEY_WORDS; i++) {
		uint32_t word = 0;

		for (int j = 0; j < CHANNEL_WORD_DIGITS; j++, text++) {
			if (!*text)
				return false;
			word = word << 4 |
			       (*text - (*text < 'a' ? '0' : 'a' - 10));
		}
		key->words[i] = word;
	}
	return text && channel_offers(key, service);
}

/* These two return the end of what they wrote. */
static inline char *channel_put_text(char *to, const char *text)
{
	while (*text)
		*to++ = *text++;
	return to;
}

static inline char *channel_put_decimal(char *to, uint32_t number)
{
	uint32_t unit = 1;

	while (number / unit >= 10)
		unit *= 10;
	for (; unit; unit /= 10)
		*to++ = (char)('0' + number / unit % 10);
	return to;
}

/* Returns the length of @address. */
static inline socklen_t channel_address(struct sockaddr_un *address,
					uint32_t socket)
{
	char *end = channel_put_text(address->sun_path + 1, "wset-tick-");

	address->sun_family = AF_UNIX;
	address->sun_path[0] = '\0';
	for (int shift = 28; shift >= 0; shift -= 4)
		*end++ = "0123456789abcdef"[(socket >> shift) & 0xf];
	return end - (char *)address;
}

static inline void channel_file_path(char path[CHANNEL_FILE_PATH_SIZE],
				     const union channel_key *key,
				     enum channel_service file)
{
	char *end =
		channel_put_decimal(channel_put_text(path, "/proc/"), key->pid);

	*channel_put_decimal(channel_put_text(end, "/fd/"), key->files[file]) =
		'\0';
}

#endif /* WSET_CHANNEL_CHANNEL_H */
