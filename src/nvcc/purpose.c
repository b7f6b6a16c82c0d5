#include "nvcc/purpose.h"

#include "base/path.h"

/* Where CMake, Meson and autoconf keep their test programs. */
static bool is_test_file(const char *path)
{
	return str_matches("*/CMakeTmp/* */CMakeScratch/* */CompilerIdCUDA/* */meson-private/*",
	                   path) ||
	       str_matches("CMakeCUDACompiler* __cmake_determine_cuda conftest.*",
	                   path_base(path)) ||
	       str_eq(path, "/dev/null");
}

/* CMake's tests of the compiler itself, and Meson's. */
static bool is_compiler_test(const char *path)
{
	return str_matches("CMakeCUDACompiler* main.cu main.cu.o sanitycheck* sanity_check*",
	                   path_base(path));
}

/* CMake gives the project's CUDA_ARCHITECTURES to each of its tests in this spelling. */
static bool has_cmakes_targets(const struct nvcc_call *call)
{
	const struct nvcc_option *gencode = nvcc_call_last(call, OPTION_GENCODE);
	return gencode && str_fits("--generate-code=arch=*,code=[[]*", gencode->words.items[0]);
}

enum purpose purpose_of(const struct nvcc_call *call, const char *directory)
{
	if (call->phase == PHASE_QUESTION || !nvcc_call_last(call, OPTION_INPUT))
		return PURPOSE_QUESTION;
	array_each (option, &call->options) {
		if (option->kind != OPTION_INPUT)
			continue;
		auto_free char *path = *option->value == '/' ? xstrdup(option->value)
		                                             : path_join(directory, option->value);
		if (is_test_file(path))
			return is_compiler_test(path) || has_cmakes_targets(call)
			               ? PURPOSE_TRIAL
			               : PURPOSE_QUESTION;
	}
	return PURPOSE_BUILD;
}
