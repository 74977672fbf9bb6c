/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BARE_H
#define BARE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

bool board_put(uint8_t byte);
void board_set_ticking(bool ticking);

/* Each returns whether its arguments were 1, 2, 3 and so on. */
bool integers(int a, int b, int c, int d, int e);
bool reals(float a, double b, float c, double d);

/* Needs more registers than r0 to r7. */
uint32_t crowded(const volatile uint32_t *words);

/* Returns whether all went well. */
bool run(void);
void on_tick(void);

#ifdef __cplusplus
}
#endif

#endif
