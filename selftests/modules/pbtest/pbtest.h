/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PBTEST_H
#define PBTEST_H

void pbtest_target(void);

#endif
