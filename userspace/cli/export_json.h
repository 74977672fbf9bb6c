/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The report's JSON, with every address. Documentation/reports.md describes each field,
 * and none may change its name or meaning.
 */
#ifndef PROFBUF_EXPORT_JSON_H
#define PROFBUF_EXPORT_JSON_H

#include "cli/report_json.h"
#include "lib/export/export.h"

/* @export's profile is that of @summary. */
json_t *export_json(const struct export *export, const struct summary *summary);

#endif
