/* cudaenv's version of the header that gives NVIDIA's samples their helpers for the host. It lacks
 * the functions for images and data files. */
#include <algorithm>
#include <assert.h>
#include <helper_string.h>
#include <helper_timer.h>
#include <iostream>
#include <math.h>
#include <stdexcept>
#include <stdint.h>
#include <vector>
