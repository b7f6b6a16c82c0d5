/* inherited.h - variables through which conda, a module or an image would undo a switch. Search
 * paths are foreign.h's. */
#pragma once

#include "base/environ.h"
#include "select/toolkit.h"

/* Those that some build tool prefers to CUDA_HOME, or to the nvcc on PATH. Activation adds them
 * only for 'search_path'. */
#define OTHER_HOME_VARIABLES                                                                       \
	"CUDA_ROOT CUDA_TOOLKIT_ROOT CUDA_TOOLKIT_ROOT_DIR CUDA_BIN_PATH CUDA_INSTALL_PATH CUDA_DIR CUDADIR CUDA_INSTALL_DIR CUDA_TOOLKIT_PATH"
#define OTHER_NVCC_VARIABLES "NVCC CUDA_NVCC_EXECUTABLE PYTORCH_NVCC"
#define FLAG_VARIABLES                                                                             \
	"NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS CPPFLAGS CFLAGS CXXFLAGS LDFLAGS CUDAFLAGS NVCCFLAGS CMAKE_ARGS"

/* Makes what leads to another toolkit lead to this one, and drops the targets that it cannot
 * compile for. With `other_compiler`, a -ccbin among nvcc's flags goes too. Adds the name of each
 * variable that changed. */
void inherited_correct(struct strlist *env, const struct toolkit *toolkit, bool other_compiler,
                       struct strlist *names);
