/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stdint.h>

/* Sends one byte through the UART, or returns false if the UART is busy. */
bool board_put(uint8_t byte);
void board_print(const char *text);

int main(void);

#endif
