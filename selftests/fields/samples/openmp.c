// SPDX-License-Identifier: GPL-2.0
/* Each form of "omp atomic", ten times. */
struct tally {
	long added;
	double real;
	int read, written, lent;
} tally;

static int *lend(struct tally *p)
{
	return &p->lent;
}

int main(void)
{
	struct tally *p = &tally;
	int seen = 0;

	for (int i = 0; i < 10; i++) {
#pragma omp atomic
		tally.added += i;
#pragma omp atomic
		p->real += 0.5;
#pragma omp atomic read
		seen = p->read;
#pragma omp atomic write
		p->written = i + 1;
	}
	return seen + *lend(p);
}
