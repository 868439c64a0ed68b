#!/usr/bin/env bash
# Runs a Windows program, in the Wine that tools/ports/windows has started.
export XRT_RUNNER=wine WINEDEBUG=-all
unset XML_OUTPUT_FILE # googletest would take it for a relative path.
exec wine "$@"
