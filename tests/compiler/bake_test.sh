#!/bin/bash
# Usage: bake_test.sh PATH_TO_VERSO_BAKE
set -eux
bake=$1
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
status_of() { "$@" 2>errors >/dev/null && echo 0 || echo $?; }

mkdir "my library"
echo 'const float depth = DEPTH;' >"my library/depth.glsl"
printf '#include "depth.glsl"\nvoid main() { gl_Position = vec4(depth); }\n' >a.vert
"$bake" a.vert -I "my library" -DDEPTH=0.5 --depfile a.d -o a.bundle
grep -qF 'my\ library/depth.glsl' a.d

# A failure names its place, and leaves the last output as it was.
cp a.bundle before
[[ $(status_of "$bake" a.vert -I "my library" -o a.bundle) == 1 ]]
grep -qF "my library/depth.glsl:1: 'DEPTH'" errors
cmp a.bundle before

# So does a write that fails partway.
[[ $(ulimit -f 1 && status_of "$bake" a.vert -I "my library" -DDEPTH=1 --embed shaders -o a.bundle) == 1 ]]
cmp a.bundle before
[[ $(find . -type f | wc -l) == 6 ]]

printf '\xff\xfec\0' >"my library/depth.glsl"
[[ $(status_of "$bake" a.vert -I "my library" -o a.bundle) == 1 ]]
grep -qF 'depth.glsl is UTF-16' errors

echo '#include "loop.vert"' >loop.vert
[[ $(status_of "$bake" loop.vert -o loop.bundle) == 1 && ! -e loop.bundle ]]
grep -qF 'includes itself' errors

echo 'void main() {}' >b.vert
[[ $(status_of "$bake" b.vert ./b.vert -o b.bundle) == 1 ]]
[[ $(status_of "$bake" b.vert -o b.vert) == 1 && $(<b.vert) == 'void main() {}' ]]
[[ $(status_of "$bake" b.vert -o b.bundle --depfile b.vert) == 1 && $(<b.vert) == 'void main() {}' ]]
[[ $(status_of "$bake" b.vert -o b.bundle --types b.vert) == 1 && $(<b.vert) == 'void main() {}' ]]

# The header of types is left alone while only code changes.
"$bake" b.vert -o b.bundle --types b.h --types-namespace my::types
grep -qF 'namespace my::types' b.h
touch -d yesterday b.h
echo 'void main() { gl_Position = vec4(1); }' >b.vert
"$bake" b.vert -o b.bundle --types b.h --types-namespace my::types
[[ $(find b.h -mmin +60) ]]

[[ $(status_of "$bake" b.vert -o absent/b.bundle) == 1 ]]
[[ $(status_of "$bake" b.vert) == 2 ]]
[[ $(status_of "$bake" --help) == 0 ]]
