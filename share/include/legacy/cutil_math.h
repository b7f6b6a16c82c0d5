/* The name that helper_math.h had in the SDK of CUDA 4. */
#include <helper_math.h>
