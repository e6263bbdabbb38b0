#!/usr/bin/env bash
# Run by `meson test` as: render_test.sh GANGLINE PLUGIN.so
set -euo pipefail

output=$("$1" render -f "$(dirname "$0")/job.yaml" --config /dev/null --strict \
  --plugin-dir "$(dirname "$2")" --scheduler starter)
echo "$output"
for expected in 'kind: PodGroup' 'minMember: 3' 'cpu: 1500m' 'starter.example.org/group: train-'; do
  grep -qF -- "$expected" <<<"$output" || { echo "missing: $expected" >&2; exit 1; }
done
