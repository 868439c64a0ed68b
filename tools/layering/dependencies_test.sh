#!/usr/bin/env bash
# Each .path file holds a chain of dependencies that its target may not have, or nothing.
set -euo pipefail
cd tools/layering

status=0
for file in *.path; do
  chain=$(paste -s -d ' ' "$file" | sed 's/ / -> /g')
  if [[ $file == planted_* && $chain != *' -> //xrt/event'* ]]; then
    echo "the query missed the path to //xrt/event that $file should hold"
    status=1
  elif [[ $file != planted_* && -n $chain ]]; then
    echo "forbidden dependency: $chain"
    status=1
  fi
done
exit $status
