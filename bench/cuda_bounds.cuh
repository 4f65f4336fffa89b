/* Goes before cuda_names.cuh. Unasked, ptxas saves registers so that an SM can hold all its threads,
 * even where that delays loads. This lets it use more, as a CUDA programmer who tunes would. */
#define BOUNDS __launch_bounds__(256, 1)
