/* For 'preinclude = std': the headers that older C++ libraries brought along with others, and that
 * code of that time therefore leaves out. */
#ifdef __cplusplus
#include <algorithm>
#include <cfloat>
#include <climits>
#include <cstddef>
#include <cstring>
#include <ctime>
#include <functional>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#if __cplusplus >= 201103L
#include <array>
#include <chrono>
#include <cstdint>
#endif
#endif
