/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PBWIDE_H
#define PBWIDE_H

#define PBWIDE_STAGES 80

void pbwide_step(void);

/* Goes through that many stages of each wide function. */
void pbwide_run(unsigned int stages);

#endif
