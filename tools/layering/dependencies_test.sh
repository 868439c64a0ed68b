#!/usr/bin/env bash
# Each .path file holds a chain of dependencies that its target may not have, or nothing.
set -euo pipefail
cd tools/layering

grep -q '^//xrt/event:event$' planted.path || {
  echo "the query missed the planted path from //xrt/select to //xrt/event"
  exit 1
}
status=0
for file in *.path; do
  [[ $file != planted.path && -s $file ]] || continue
  echo "forbidden dependency: $(paste -s -d ' ' "$file" | sed 's/ / -> /g')"
  status=1
done
exit $status
