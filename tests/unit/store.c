#include "unit.h"

#include "machine/glibc.h"
#include "source/source.h"
#include "store/layout.h"
#include "store/makeself.h"
#include "store/mend.h"

static void links(void)
{
	SAME_FREE(link_destination("lib/a.so", "a.so.1"), "lib/a.so.1");
	SAME_FREE(link_destination("a/b/c", "../../d/./e"), "d/e");
	SAME_FREE(link_destination("a/b", "../../x"), NULL);
	SAME_FREE(link_destination("a/b", "/etc"), NULL);
	SAME_FREE(link_destination("a/b", "c/../../.."), NULL);
	SAME_FREE(link_destination("a/b", "c/.."), NULL);
	SAME_FREE(link_target("t/x/lib/a", "extras/lib64/a"), "../../../extras/lib64/a");
	SAME_FREE(link_target("t/lib/a", "t/lib/b"), "b");
}

static void places(void)
{
	static const char *const cases[][4] = {
		{ "cuda_cudart", "cudart", "lib/stubs/libcuda.so",
		  "targets/T/lib/stubs/libcuda.so" },
		{ "cuda_cudart", "cudart", "pkg-config/cudart-12.4.pc",
		  "targets/T/lib/pkgconfig/cudart-12.4.pc" },
		{ "cuda_cudart", "cudart", "LICENSE", "licenses/cuda_cudart/LICENSE" },
		{ "cuda_cudart", "cudart", "lib/libcuda.so.1", NULL },
		{ "cuda_nvcc", "nvcc", "nvvm/lib64/libnvvm.so", "nvvm/lib64/libnvvm.so" },
		{ "cuda_nvcc", "nvcc", ".cudaenv-meta/record",
		  "share/doc/cuda_nvcc/.cudaenv-meta/record" },
		{ "cuda_cupti", "cupti", "lib/libcupti.so", "extras/CUPTI/lib64/libcupti.so" },
		{ "cuda-cccl", "cccl", "targets/x86_64-linux/include/nv/target",
		  "targets/T/include/nv/target" },
		{ "nsight_compute", "nsight", "nsight-compute/2024.1.0/ncu",
		  "nsight-compute-1.2.3/ncu" },
		{ "nsight_compute", "nsight", "ncu", "nsight-compute-1.2.3/ncu" },
		{ "libcutensor", "cutensor", "lib/12/libcutensor.so",
		  "targets/T/lib/libcutensor.so" },
		{ "libcutensor", "cutensor", "lib/11/libcutensor.so", NULL },
		{ "cuda", "runfile", "cuda_cudart/lib64", NULL },
		{ "cuda", "runfile", "cuda_nvcc/bin/nvcc", "bin/nvcc" },
	};
	struct layout layout = { "T", version_of("12.4.1") };
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct component component = { .name = (char *)cases[i][0],
			                       .part = (char *)cases[i][1],
			                       .version = "1.2.3.4" };
		const struct source *source =
		        str_eq(component.part, PART_RUNFILE) ? &runfile_source : &nvidia_source;
		SAME_FREE(source->placement.place(&layout, &component, cases[i][2]), cases[i][3]);
	}
}

static void glibc_edit(void)
{
	static const char header[] = "extern X __device_builtin__ double  sinpi(double x);\n"
	                             "extern X __device_builtin__ float rsqrtf(float x);\n"
	                             "extern X __device_builtin__ double cospi(double x) __THROW;\n"
	                             "extern X __device_builtin__ void sincospi(double x);\n"
	                             "__MATH_FUNCTIONS_DECL__ float sinpi(const float a);\n"
	                             "__func__(double cospi(double a))\n";
	auto_free char *old = mend_math_header(header, version_of("12.8"));
	HAS(old, "double  sinpi(double x) __CUDAENV_GLIBC_2_41;\n");
	HAS(old, "rsqrtf(float x) __CUDAENV_GLIBC_2_42;\n");
	HAS(old,
	    "cospi(double x) __THROW;\nextern X __device_builtin__ void sincospi(double x);\n__MATH_FUNCTIONS_DECL__ float sinpi(const float a);\n");
	HAS(old, "__func__(double cospi(double a) __CUDAENV_GLIBC_2_41)\n");
	auto_free char *newer = mend_math_header(header, version_of("13.1"));
	HAS(newer, "double  sinpi(double x);\n");
	SAME_FREE(mend_math_header(header, version_of("13.2")), NULL);
	CU_ASSERT(glibc_breaks(version_of("13.1"), version_of("2.42")) &&
	          !glibc_breaks(version_of("13.1"), version_of("2.41")));
}

static void runfile_headers(void)
{
	static const char recent[] = "#!/bin/sh\nskip=\"3\"\nexit\nPAYLOAD";
	static const char older[] = "#!/bin/sh\n\toffset=`head -n 3 \"$1\" | wc -c`\nexit\nPAYLOAD";
	auto_error err = { 0 };
	SAME(recent + makeself_payload(recent, strlen(recent), &err), "PAYLOAD");
	SAME(older + makeself_payload(older, strlen(older), &err), "PAYLOAD");
	CU_ASSERT_EQUAL(makeself_payload(recent, 22, &err), 0);
	SAME(err.message, "its header is cut short");
}

CU_TestInfo store_tests[] = {
	{ "no link can lead out of its tree", links },
	{ "each file goes where the classic layout has it", places },
	{ "the glibc edit touches only what clashes", glibc_edit },
	{ "both styles of runfile header are read", runfile_headers },
	CU_TEST_INFO_NULL,
};
