/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Requests to the wset family, byte by byte, for what the client library would
 * never send, and for dumps that are read slowly or not at all.
 */
#ifndef HARDEN_RAW_H
#define HARDEN_RAW_H

#include <linux/genetlink.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "uapi/wset_netlink.h"

struct raw_socket {
	struct nl_sock *socket;
	int family;
};

struct raw_request {
	struct nlmsghdr header;
	struct genlmsghdr generic;
	unsigned char attributes[512];
};

struct raw_reply {
	bool done;
	int error; /* a positive errno, or 0 */
	bool interrupted; /* NLM_F_DUMP_INTR */
	char message[128]; /* the extack, or "" */
	uint32_t offset; /* of the attribute that it blames, or 0 */
	size_t count; /* messages with data */
	/* If set, is shown each of them. */
	void (*visit)(struct nlmsghdr *message, void *context);
	void *context;
};

/* Returns false if the family cannot be found. */
bool raw_open(struct raw_socket *raw);
/* The same, but it fails the test. */
struct raw_socket raw_connect(void);
void raw_close(struct raw_socket *raw);

bool command_is_dump(uint8_t command);
/* Asks for a dump or for an acknowledgement, as suits @command. */
struct raw_request raw_begin(uint8_t command);
/* A valid request about one target: GET_SAMPLES asks for level 0. */
struct raw_request raw_about(uint8_t command, uint16_t selector,
			     uint64_t value);
/* These return the offset of the new attribute. */
uint32_t raw_put(struct raw_request *request, uint16_t type, const void *data,
		 size_t size);
/* @size is 8 at most. */
uint32_t raw_put_number(struct raw_request *request, uint16_t type,
			uint64_t value, size_t size);
/* The same, in the size that the ABI gives @type. */
uint32_t raw_put_value(struct raw_request *request, uint16_t type,
		       uint64_t value);
size_t attribute_size(uint16_t type);
/* Fails the test if @message lacks the attribute. */
uint64_t raw_get_u64(struct nlmsghdr *message, uint16_t type);

/* Sends @request, and adds the first datagram to @reply. */
void raw_start(struct raw_socket *raw, struct raw_request *request,
	       struct raw_reply *reply);
void raw_finish(struct raw_socket *raw, struct raw_reply *reply);
struct raw_reply raw_ask(struct raw_socket *raw, struct raw_request *request);

#endif /* HARDEN_RAW_H */
