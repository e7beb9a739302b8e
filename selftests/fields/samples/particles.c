// SPDX-License-Identifier: GPL-2.0
/*
 * A large array whose loop uses four fields of each struct: as first written, and
 * as report --fields advises, with REORDERED or SPLIT. The loop has one window.
 */
#include <wset.h>

#define PARTICLES 8192
#define STEPS 12

#if defined(SPLIT)
struct particle {
	double x, y, dx, dy;
};
#elif defined(REORDERED)
struct particle {
	double x, y, dx, dy;
	char name[56], owner[56], history[56];
	double mass[7];
};
#else
struct particle {
	double x;
	char name[56];
	double y;
	char owner[56];
	double dx;
	char history[56];
	double dy;
	double mass[7];
};
#endif

_Alignas(4096) struct particle particles[PARTICLES];

int main(void)
{
	for (int i = 0; i < PARTICLES; i++)
		particles[i].dx = particles[i].dy = i;
	wset_tick();
	for (int step = 0; step < STEPS; step++) {
		for (int i = 0; i < PARTICLES; i++) {
			particles[i].x += particles[i].dx;
			particles[i].y += particles[i].dy;
		}
	}
	wset_tick();
	return 0;
}
