/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What "profbuf report --json" prints. Documentation/reports.md describes each field,
 * and none may change its name or meaning.
 */
#ifndef PROFBUF_REPORT_JSON_H
#define PROFBUF_REPORT_JSON_H

#include "cli/json.h"
#include "lib/report/comparison.h"

json_t *summary_json(const struct summary *summary, const struct findings *findings);
json_t *comparison_json(const struct comparison *comparison, const struct findings *findings);

#endif
