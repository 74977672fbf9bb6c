/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_PROOF_H
#define PROFBUF_PROOF_H

void profbuf_proof_take(void);

#endif
