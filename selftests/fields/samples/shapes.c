// SPDX-License-Identifier: GPL-2.0
/* Each kind of member, and each way to use one. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct flags {
	char tag;
	unsigned int a : 3, b : 1, : 2, c : 12;
	long after;
};

typedef struct {
	int head;
	struct {
		short x, y;
	};
	union {
		int whole;
		float real;
	};
	int (*callback)(void);
	const char *names[2];
	long tail[];
} packet_t;

struct inner {
	int c, d;
};

struct ways {
	_Atomic int atomic;
	int cast, lent;
	char bytes[8];
	struct inner copied, nested[2];
};

struct flags flags, other;
struct ways global;
struct inner spare;

__attribute__((noipa)) void borrow(int *number)
{
	*number = 1;
}

__attribute__((noipa)) int use_flags(struct flags *p)
{
	int sum = 0;

	p->a = 2;
	if (p->b)
		sum++;
	if (flags.c == 5)
		sum++;
	if (p->c == other.c)
		sum++;
	return sum;
}

__attribute__((noipa)) void use_ways(struct ways *p, size_t size)
{
	atomic_store(&p->atomic, 1);
	atomic_fetch_add(&p->atomic, 1);
	*(volatile int *)&p->cast = 1;
	*(volatile unsigned int *)&global.cast = 2;
	borrow(&p->lent);
	memset(p->bytes, 0, size);
	*(p->bytes + size) = 1;
	p->copied = spare;
	p->nested[size & 1].d = 1;
}

int main(void)
{
	packet_t *packet = malloc(sizeof(*packet) + 3 * sizeof(long));

	packet->y = 1;
	packet->whole = 2;
	packet->real = 3;
	for (int i = 0; i < 3; i++)
		packet->tail[i] = i;
	packet->head = 4;
	packet->x = ++packet->head;
	use_ways(&global, 3);
	return use_flags(&flags) != 1;
}
