/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PBSTRESS_COUNTED_H
#define PBSTRESS_COUNTED_H

unsigned long pbstress_counted(unsigned long divisor);

#endif
