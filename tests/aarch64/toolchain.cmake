# For scripts/test-aarch64, which puts the libraries for aarch64 into the build folder.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_PREFIX_PATH "${CMAKE_BINARY_DIR}/libraries/usr")
# Graviton2's core. qemu's own has more than any processor, and is slower.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu neoverse-n1 -L "${CMAKE_BINARY_DIR}/libraries")
set(CMAKE_C_FLAGS_INIT "-include \"${CMAKE_CURRENT_LIST_DIR}/ordered_stores.h\"")
# Notes on how GCC 10.1 changed the passing of some structs.
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)
