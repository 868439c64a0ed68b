#!/usr/bin/env bash
# Each .path file holds a chain of dependencies that its target may not have, or nothing.
set -euo pipefail
cd tools/layering

grep -q '^//xrt/event[:/]' planted_public.path || {
  echo "the query missed the planted path from //xrt/select to //xrt/event"
  exit 1
}
grep -qx //xrt/event/internal:internal planted_internal.path || {
  echo "the query missed the planted path to //xrt/event/internal"
  exit 1
}
status=0
for file in *.path; do
  [[ $file != planted_* && -s $file ]] || continue
  echo "forbidden dependency: $(paste -s -d ' ' "$file" | sed 's/ / -> /g')"
  status=1
done
exit $status
