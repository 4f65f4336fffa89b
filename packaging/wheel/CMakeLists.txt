# The wheel falx-compiler: the archive, without the manual and what the wheel falx has.
cmake_minimum_required(VERSION 3.21)
project(falx_compiler LANGUAGES NONE)

set(archive "$ENV{FALX_ARCHIVE}")
if(NOT EXISTS "${archive}/bin/falx-cc")
    message(FATAL_ERROR "This wheel is made from falx's archive; run scripts/package")
endif()
install(PROGRAMS "${archive}/bin/falx-cc" "${archive}/bin/falx-c++" DESTINATION bin)
install(DIRECTORY "${archive}/include" "${archive}/lib" "${archive}/share/doc/falx/licences"
        DESTINATION . USE_SOURCE_PERMISSIONS PATTERN "*jansson*" EXCLUDE)
