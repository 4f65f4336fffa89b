# Shared by the scripts and by CI, which source it from the repository's root.
# shellcheck shell=bash

# shellcheck disable=SC2034 # the scripts use it
build_packages=(gcc libc6-dev cmake ninja-build clang-22 lld-22 llvm-22-dev libclc-22 libjansson-dev)
# For the archive and the wheels.
# shellcheck disable=SC2034
archive_packages=(g++ binutils xz-utils libclang-22-dev liblld-22-dev llvm-22-linker-tools zlib1g-dev
    libzstd-dev python3-dev python3-venv)
# What the test programs are built with, and the drivers that they run on.
# shellcheck disable=SC2034
test_packages=(libcmocka-dev ocl-icd-opencl-dev libze-dev libamdhip64-dev libhwloc-dev
    pocl-opencl-icd oclgrind libopenmpi-dev clang-tools-22)

has_command() {
    command -v "$1" >/dev/null
}

has_header() {
    echo "#include <$1>" | cc -E - >/dev/null 2>&1
}

has_python_module() {
    /usr/bin/python3 -c "import $1" 2>/dev/null
}

has_llvm_part() {
    [[ $(cmake -P cmake/llvm.cmake 2>/dev/null) == *"found $1"* ]]
}

# Looks for what a Debian package provides, so that this works on other systems too.
is_present() {
    case $1 in
    gcc) has_command cc ;;
    g++) has_command c++ ;;
    binutils) has_command objdump ;;
    abigail-tools) has_command abidiff ;;
    dpkg-dev) has_command dpkg-shlibdeps ;;
    groff-base) has_command groff ;;
    openmpi-bin) has_command mpirun ;;
    libopenmpi-dev) has_command mpicc && mpicc -E -include mpi.h - </dev/null >/dev/null 2>&1 ;;
    ninja-build) has_command ninja ;;
    clang-22) has_llvm_part clang ;;
    lld-22) has_llvm_part ld.lld ;;
    # For HIP's code objects. clang looks for it beside itself.
    clang-tools-22) [ -x "$(clang-22 -print-prog-name=clang-offload-bundler 2>/dev/null)" ] ;;
    libc6-dev) has_header stdio.h ;;
    libjansson-dev) has_header jansson.h ;;
    libcmocka-dev) has_header cmocka.h ;;
    ocl-icd-opencl-dev) has_header CL/cl_icd.h ;;
    libze-dev) has_header level_zero/ze_ddi.h ;;
    libhwloc-dev) has_header hwloc.h ;;
    libamdhip64-dev) [ -e /usr/include/hip/hiprtc.h ] || [ -e /opt/rocm/include/hip/hiprtc.h ] ;;
    pocl-opencl-icd) [ -e /etc/OpenCL/vendors/pocl.icd ] ;;
    intel-opencl-icd) has_command ocloc ;;
    llvm-22-dev) has_llvm_part "LLVM's headers" ;;
    libclang-22-dev) [ -e /usr/lib/llvm-22/lib/libclangBasic.a ] ;;
    liblld-22-dev) [ -e /usr/lib/llvm-22/lib/liblldELF.a ] ;;
    llvm-22-linker-tools) [ -e /usr/lib/llvm-22/lib/LLVMgold.so ] ;;
    zlib1g-dev) has_header zlib.h ;;
    libzstd-dev) has_header zstd.h ;;
    xz-utils) has_command xz ;;
    bubblewrap) has_command bwrap ;;
    qemu-user) has_command qemu-aarch64 ;;
    g++-aarch64-linux-gnu) has_command aarch64-linux-gnu-g++ ;;
    libclc-22) has_llvm_part libclc ;;
    libclang-rt-22-dev) compgen -G "$(clang-22 -print-resource-dir 2>/dev/null)/lib/*/*tsan*" >/dev/null ;;
    piglit) compgen -G '/usr/lib*/*/piglit/tests/cl' >/dev/null ;;
    python3-dev)
        [ -e "$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" ]
        ;;
    python3-venv) has_python_module ensurepip ;;
    python3-*) has_python_module "${1#python3-}" ;;
    *) has_command "$1" ;;
    esac
}

is_debian_12() {
    grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# Installs the missing ones on Debian 12, and names them elsewhere.
need_packages() {
    local package missing=() as_root=()
    for package in "$@"; do
        is_present "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    if ! is_debian_12; then
        echo "Install your system's equivalents of these Debian packages: ${missing[*]}" >&2
        exit 1
    fi
    if [ "$(id -u)" -ne 0 ]; then
        if ! has_command sudo; then
            echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    echo "Installing${as_root[*]:+ with sudo}: ${missing[*]}" >&2
    # An unrelated source that is down should not stop the installation.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends --no-remove "${missing[@]}" >&2
}

# Unpacks Debian's packages, without their dependencies. It needs no root, and changes no system.
# Usage: unpack_packages FOLDER ARCHITECTURE PACKAGE...
unpack_packages() (
    mkdir -p "$1/apt/lists/partial"
    cd "$1/apt" || exit
    apt=(apt-get -qq -o Dir::State::lists="$PWD/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$PWD"
        -o APT::Architecture="$2" -o APT::Architectures="$2" -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" update >&2 || true
    "${apt[@]}" download "${@:3}" >&2
    for package in *.deb; do dpkg-deb -x "$package" ..; done
    rm -r "$PWD"
)

# Usage: build FOLDER [CMAKE_OPTION...]
build() {
    local folder=$1
    shift
    cmake -S . -B "$folder" -G Ninja --log-level=WARNING \
        -DFALX_BUILD_COMPILER=ON -DFALX_BUILD_CLI=ON "$@" >/dev/null
    cmake --build "$folder"
}
