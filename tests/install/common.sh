# What the checks of clients share. Each takes a build folder, and works in a scratch folder.
# shellcheck shell=bash
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck disable=SC2034 # the checks use it
build=$(cd "$1" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
mkdir "$scratch/home"
cd "$scratch/home"
cp -r "$source/tests/install/client" "$source/examples/common.h" "$source/examples/cross_queue.c" .
# The manual's programs, as manual_1.cpp and so on, so that they stay true.
awk '/^```$/ { file = "" } file { print >file } /^```cpp$/ { file = "manual_" ++count ".cpp" }' \
    "$source/docs/sycl.md" "$source/docs/buffers.md"
unset FALX_CC FALX_CACHE_DIR XDG_CACHE_HOME POCL_CACHE_DIR
export HOME=$PWD

fail() {
    echo "FAILED: $1" >&2
    exit 1
}

skip() {
    echo "skipped: $1"
    exit 77
}

# Runs a command as someone who is not root, and who owns only the home folder.
as_user() {
    if [ "$(id -u)" -ne 0 ]; then
        "$@"
    else
        chown -R 65534:65534 "$HOME"
        setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
    fi
}

quietly() {
    local output
    output=$("$@" 2>&1) || fail "$*"$'\n'"$output"
}

# Makes the git repository `origin` of the files as they are now, committed or not.
# Usage: make_origin [as_user]
# shellcheck disable=SC2120
make_origin() {
    mkdir origin
    cp -r "$source"/{CMakeLists.txt,CONTRIBUTING.md,LICENSE,README.md,pyproject.toml} origin
    cp -r "$source"/{cmake,completions,docs,include,man,python,src,tools} origin
    "$@" git -C origin init -q -b main
    "$@" git -C origin add .
    "$@" git -C origin -c user.name=test -c user.email=test@localhost commit -q -m "The sources"
}

# Usage: build_client CMAKE_OPTION...
build_client() {
    quietly as_user cmake -S client -B built "$@"
    quietly as_user cmake --build built -j 2
}

# Usage: run_sycl_client FOLDER [EXPECTED]
run_sycl_client() {
    local printed
    printed=$(as_user "$1/squares")
    [ "$printed" = "${2:-14 on the device}" ] || fail "the SYCL client printed: $printed"
}

# Usage: run_readme LIBDIR. It builds the README's program, so that it stays true.
run_readme() {
    local flags
    # shellcheck disable=SC2016 # the backticks are Markdown's
    sed -n '/^```c$/,/^```$/{/^```/!p}' "$source/README.md" >readme.c
    read -ra flags < <(PKG_CONFIG_PATH="$1/pkgconfig" pkg-config --cflags --libs falx)
    as_user cc -std=c11 -Wall -Wextra -pedantic -Werror readme.c "${flags[@]}" -o readme
    LD_LIBRARY_PATH=$1 as_user ./readme
}

# Usage: run_sycl_manual LIBDIR
run_sycl_manual() {
    local flags program
    read -ra flags < <(PKG_CONFIG_PATH="$1/pkgconfig" pkg-config --cflags --libs falx-sycl)
    for program in manual_*.cpp; do
        as_user c++ -std=c++17 -Wall -Wextra -pedantic -Werror "$program" "${flags[@]}" -o manual
        LD_LIBRARY_PATH=$1 ONEAPI_DEVICE_SELECTOR=native_cpu as_user ./manual
    done
}

# Builds the README's SYCL program, and checks what it prints.
# Usage: run_readme_sycl RUNNER COMPILER
run_readme_sycl() {
    local printed
    # shellcheck disable=SC2016 # the backticks are Markdown's
    sed -n '/^```cpp$/,/^```$/{/^```/!p}' "$source/README.md" >roots.cpp
    "$1" "$2" -O2 roots.cpp -o roots
    printed=$("$1" env ONEAPI_DEVICE_SELECTOR=native_cpu ./roots)
    [[ $printed == *" us"*$'\n'"7 on "* ]] || fail "the README's SYCL program printed: $printed"
}
