# Turns C++ on for the including folder, if there is a compiler, and sets `has_cxx`. The library and
# the commands need none.

# By default, the C compiler's sibling: both must use the same sanitisers' runtime.
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
    cmake_path(GET CMAKE_C_COMPILER FILENAME c_name)
    cmake_path(GET CMAKE_C_COMPILER PARENT_PATH c_folder)
    string(REGEX REPLACE "(clang)(-[0-9]+)?$" "clang++\\2" cxx_name "${c_name}")
    string(REGEX REPLACE "gcc(-[0-9]+)?$" "g++\\1" cxx_name "${cxx_name}")
    list(REMOVE_ITEM cxx_name "${c_name}")
    find_program(CMAKE_CXX_COMPILER NAMES ${cxx_name} c++ HINTS "${c_folder}")
endif()

set(has_cxx OFF)
if(CMAKE_CXX_COMPILER OR DEFINED ENV{CXX})
    set(has_cxx ON)
    enable_language(CXX)
    set(CMAKE_CXX_STANDARD 17)
    set(CMAKE_CXX_EXTENSIONS OFF)

    get_directory_property(options COMPILE_OPTIONS)
    list(TRANSFORM options REPLACE "^-W(strict|missing)-prototypes$" "$<$<COMPILE_LANGUAGE:C>:\\0>")
    set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wpedantic>)
endif()
