#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
COUNTERS=atomic exec bash "$(dirname "$0")/../guest/load.sh" "$@"
