# A setup is the environment that gives a test its devices: setup_<name>. docs/backends.md says which
# are real drivers and which are stand-ins.
set(only "ONEAPI_DEVICE_SELECTOR")
# Other back ends stay visible, but are not tested again.
macro(setup name backend)
    set(setup_${name} "FALX_TEST_BACKEND=${backend}" ${ARGN})
endmacro()

# Compiled kernels stay in the build tree.
set(in_every_setup "POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl-cache"
                   "FALX_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
set(no_drivers "${CMAKE_CURRENT_BINARY_DIR}/no-drivers")
file(MAKE_DIRECTORY "${no_drivers}")

# ---- The machine's own devices, and real OpenCL drivers ----

set(setup_own "FALX_TEST_BACKEND=")
set(setup_host-part "${only}=native_cpu" "FALX_TEST_DEVICE=native_cpu:0.0/1")
set(setup_two-nodes "${only}=native_cpu" "HWLOC_SYNTHETIC=node:2 core:1 pu:1" "FALX_TEST_NODES=2")

if(FALX_SANITIZE OR CMAKE_CROSSCOMPILING)
    # The sanitisers would report on the drivers' own code, and refuse how Intel's loads libraries.
    # An emulator cannot load them.
    list(APPEND in_every_setup "OCL_ICD_VENDORS=${no_drivers}"
                               "ZE_ENABLE_ALT_DRIVERS=${no_drivers}/none.so")
else()
    find_file(FALX_POCL pocl.icd PATHS /etc/OpenCL/vendors REQUIRED)
    find_library(FALX_OCLGRIND oclgrind-rt-icd PATH_SUFFIXES oclgrind REQUIRED)
    file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/pocl")
    file(COPY_FILE "${FALX_POCL}" "${CMAKE_CURRENT_BINARY_DIR}/pocl/pocl.icd")
    file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/oclgrind/oclgrind.icd" "${FALX_OCLGRIND}\n")
    set(pocl "OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/pocl")
    set(oclgrind "OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/oclgrind")
    setup(pocl-three opencl ${pocl} "POCL_DEVICES=pthread basic basic")
    setup(pocl-buffers opencl ${pocl} FALX_OPENCL_MEMORY=buffers)
    setup(pocl-source opencl ${setup_pocl-buffers} FALX_TEST_KERNELS=kernels.cl)
    setup(oclgrind opencl ${oclgrind})
    setup(oclgrind-source opencl ${oclgrind} FALX_TEST_KERNELS=kernels.cl)
endif()

set(FALX_TEST_CONDA_PREFIX "" CACHE PATH "An environment with intel-opencl-rt and level-zero")
if(FALX_TEST_CONDA_PREFIX AND NOT FALX_SANITIZE)
    set(conda "LD_LIBRARY_PATH=${FALX_TEST_CONDA_PREFIX}/lib")
    setup(intel opencl ${conda} "OCL_ICD_VENDORS=${FALX_TEST_CONDA_PREFIX}/etc/OpenCL/vendors")
    setup(intel-source opencl ${setup_intel} FALX_TEST_KERNELS=kernels.cl)
    setup(intel-spirv opencl ${setup_intel} FALX_TEST_KERNELS=spirv_kernels.falx)
endif()

# ---- Stand-ins ----

set(no_opencl "OCL_ICD_VENDORS=${no_drivers}")
setup(cuda cuda ${no_opencl} "LD_LIBRARY_PATH=${stand_ins}/cuda")
setup(cuda-gpus cuda ${setup_cuda} STAND_IN_CUDA_DEVICES=2)
setup(coarse-timer cuda ${setup_cuda} STAND_IN_CUDA_TIMER_STEP=1024 FALX_TEST_FILTER=events_serve*)
setup(events-only cuda ${setup_cuda} FALX_TIMING=events FALX_TEST_FILTER=events_serve*)
setup(drifting cuda ${setup_cuda} STAND_IN_DRIFT_PPM=-150 FALX_TEST_FILTER=stamps*)

setup(hip hip ${no_opencl} "LD_LIBRARY_PATH=${stand_ins}/hip:${stand_ins}/cuda" "${only}=!cuda")
setup(hip-gpus hip ${setup_hip} STAND_IN_CUDA_DEVICES=2 STAND_IN_HIP_TARGET=gfx1100)

set(opencl "OCL_ICD_VENDORS=${stand_ins}/opencl" FALX_TEST_NO_COMPILER=1)
setup(opencl opencl ${opencl} STAND_IN_CL_GPUS=1)
setup(opencl-gpu opencl ${setup_opencl} FALX_TEST_DEVICE=opencl:0)
setup(opencl-gpus opencl ${opencl} "${only}=opencl:0,0.1,1")

# Behind the real loader and its validation layer; then in the loader's place, as a recent driver.
set(behind_loader "ZE_ENABLE_ALT_DRIVERS=${stand_ins}/level_zero/libstand_in_ze.so.1"
                  ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1)
setup(level-zero level_zero ${no_opencl} ${behind_loader} STAND_IN_ZE_PATTERN=4)
setup(level-zero-new level_zero ${no_opencl} "LD_LIBRARY_PATH=${stand_ins}/level_zero"
      STAND_IN_ZE_VERSION=13 STAND_IN_ZE_TIMER_BITS=64)
setup(level-zero-gpus level_zero ${no_opencl} ${behind_loader} STAND_IN_ZE_DEVICES=2
      STAND_IN_ZE_TILES=2 STAND_IN_ZE_VERSION=7)
setup(level-zero-tile level_zero ${setup_level-zero-gpus} FALX_TEST_DEVICE=level_zero:1.1)
if(DEFINED conda)
    setup(level-zero-conda level_zero ${no_opencl} ${conda} ${behind_loader} STAND_IN_ZE_VERSION=13)
endif()

set(setup_all-stand-ins ${opencl} ${behind_loader} STAND_IN_CL_GPUS=1
                        "LD_LIBRARY_PATH=${stand_ins}/hip:${stand_ins}/cuda")
# Debian has Level Zero's loader only for x86-64.
if(CMAKE_CROSSCOMPILING)
    foreach(name level-zero level-zero-gpus level-zero-tile)
        unset(setup_${name})
    endforeach()
    set(setup_all-stand-ins ${opencl} STAND_IN_CL_GPUS=1 STAND_IN_ZE_VERSION=13
                            "LD_LIBRARY_PATH=${stand_ins}/hip:${stand_ins}/cuda:${stand_ins}/level_zero")
endif()
set(setup_eight-gpus ${setup_all-stand-ins} STAND_IN_CUDA_DEVICES=8 STAND_IN_CL_GPUS=8
                     STAND_IN_ZE_DEVICES=8)

set(main_setups own pocl-three pocl-buffers oclgrind intel cuda hip opencl level-zero level-zero-new
                level-zero-conda)
