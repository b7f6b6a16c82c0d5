/* cudaenv's version of the header that gives NVIDIA's samples arithmetic on float3 and the other
 * vector types. It has no more overloads than that header, since projects add their own. */
#ifndef CUDAENV_HELPER_MATH_H
#define CUDAENV_HELPER_MATH_H

#include <cuda_runtime.h>
#include <math.h>

typedef unsigned int uint;
typedef unsigned short ushort;

// clang-format off
#define CUDAENV_FUNCTION inline __host__ __device__

#ifndef __CUDACC__
inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }
inline float rsqrtf(float a) { return 1 / sqrtf(a); }
#endif

/* In the macros below, T is the type of an element and N the number of elements. CUDAENV_MAP makes
 * a vector whose element m is FORM(m, f). */
#define CUDAENV_EACH2(FORM, f) FORM(x, f), FORM(y, f)
#define CUDAENV_EACH3(FORM, f) CUDAENV_EACH2(FORM, f), FORM(z, f)
#define CUDAENV_EACH4(FORM, f) CUDAENV_EACH3(FORM, f), FORM(w, f)
#define CUDAENV_MAP(T, N, FORM, f) make_##T##N(CUDAENV_EACH##N(FORM, f))
#define CUDAENV_SAME(m, value) value
#define CUDAENV_UNARY(m, f) f(a.m)
#define CUDAENV_BINARY(m, f) f(a.m, b.m)
#define CUDAENV_TERNARY(m, f) f(a.m, b.m, c.m)
#define CUDAENV_INFIX(m, op) a.m op b.m
#define CUDAENV_SIZES(DEFINE, T) DEFINE(T, 2) DEFINE(T, 3) DEFINE(T, 4)

/* The functions of single numbers, on which those of vectors build. */
#define CUDAENV_SCALARS(T) \
	CUDAENV_FUNCTION T cudaenv_min(T a, T b) { return a < b ? a : b; } \
	CUDAENV_FUNCTION T cudaenv_max(T a, T b) { return a > b ? a : b; } \
	CUDAENV_FUNCTION T clamp(T a, T low, T high) { return cudaenv_max(low, cudaenv_min(a, high)); }
CUDAENV_SCALARS(int)
CUDAENV_SCALARS(uint)
CUDAENV_FUNCTION float clamp(float a, float low, float high) { return fmaxf(low, fminf(a, high)); }
CUDAENV_FUNCTION float lerp(float a, float b, float part) { return a + part * (b - a); }
CUDAENV_FUNCTION float fracf(float a) { return a - floorf(a); }
CUDAENV_FUNCTION float smoothstep(float low, float high, float a)
{
	float t = clamp((a - low) / (high - low), 0.0f, 1.0f);
	return t * t * (3 - 2 * t);
}

/* A vector from one number, from a shorter or longer vector, or from one of another type. */
#define CUDAENV_SPREAD(T, N) \
	CUDAENV_FUNCTION T##N make_##T##N(T a) { return CUDAENV_MAP(T, N, CUDAENV_SAME, a); }
#define CUDAENV_LENGTHEN(T, N, SHORTER) \
	CUDAENV_FUNCTION T##N make_##T##N(T##SHORTER a, T last) { return make_##T##N(CUDAENV_EACH##SHORTER(CUDAENV_UNARY, T), last); } \
	CUDAENV_FUNCTION T##N make_##T##N(T##SHORTER a) { return make_##T##N(a, T(0)); }
#define CUDAENV_CONVERT(T, N, From) \
	CUDAENV_FUNCTION T##N make_##T##N(From a) { return CUDAENV_MAP(T, N, CUDAENV_UNARY, T); }
#define CUDAENV_MAKERS(T) \
	CUDAENV_SIZES(CUDAENV_SPREAD, T) CUDAENV_LENGTHEN(T, 3, 2) CUDAENV_LENGTHEN(T, 4, 3) CUDAENV_CONVERT(T, 2, T##3)
#define CUDAENV_FROM_INT(T, N) CUDAENV_CONVERT(T, N, int##N)
#define CUDAENV_FROM_UINT(T, N) CUDAENV_CONVERT(T, N, uint##N)
#define CUDAENV_FROM_FLOAT(T, N) CUDAENV_CONVERT(T, N, float##N)
CUDAENV_MAKERS(float)
CUDAENV_MAKERS(int)
CUDAENV_MAKERS(uint)
CUDAENV_CONVERT(float, 3, float4)
CUDAENV_CONVERT(uint, 3, uint4)
CUDAENV_SIZES(CUDAENV_FROM_INT, float)
CUDAENV_SIZES(CUDAENV_FROM_UINT, float)
CUDAENV_SIZES(CUDAENV_FROM_FLOAT, int)
CUDAENV_SIZES(CUDAENV_FROM_UINT, int)
CUDAENV_SIZES(CUDAENV_FROM_INT, uint)

#define CUDAENV_OPERATOR(T, N, op) \
	CUDAENV_FUNCTION T##N operator op(T##N a, T##N b) { return CUDAENV_MAP(T, N, CUDAENV_INFIX, op); } \
	CUDAENV_FUNCTION T##N operator op(T##N a, T b) { return a op make_##T##N(b); } \
	CUDAENV_FUNCTION T##N operator op(T a, T##N b) { return make_##T##N(a) op b; } \
	CUDAENV_FUNCTION void operator op##=(T##N &a, T##N b) { a = a op b; } \
	CUDAENV_FUNCTION void operator op##=(T##N &a, T b) { a = a op b; }
#define CUDAENV_FOR_ALL(T, N) \
	CUDAENV_OPERATOR(T, N, +) CUDAENV_OPERATOR(T, N, -) CUDAENV_OPERATOR(T, N, *) \
	CUDAENV_FUNCTION T##N clamp(T##N a, T##N b, T##N c) { return CUDAENV_MAP(T, N, CUDAENV_TERNARY, clamp); } \
	CUDAENV_FUNCTION T##N clamp(T##N a, T low, T high) { return clamp(a, make_##T##N(low), make_##T##N(high)); }
#define CUDAENV_DOTS(T) \
	CUDAENV_FUNCTION T dot(T##2 a, T##2 b) { return a.x * b.x + a.y * b.y; } \
	CUDAENV_FUNCTION T dot(T##3 a, T##3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; } \
	CUDAENV_FUNCTION T dot(T##4 a, T##4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
#define CUDAENV_FOR_INTEGERS(T, N) \
	CUDAENV_FOR_ALL(T, N) \
	CUDAENV_FUNCTION T##N min(T##N a, T##N b) { return CUDAENV_MAP(T, N, CUDAENV_BINARY, cudaenv_min); } \
	CUDAENV_FUNCTION T##N max(T##N a, T##N b) { return CUDAENV_MAP(T, N, CUDAENV_BINARY, cudaenv_max); }
/* As in the samples, the operand is not const. Projects add a form for 'const T &' themselves. */
#define CUDAENV_NEGATION(T, N) \
	CUDAENV_FUNCTION T##N operator-(T##N &a) { return CUDAENV_MAP(T, N, CUDAENV_UNARY, -); }
#define CUDAENV_FOR_SIGNED(T, N) \
	CUDAENV_FOR_INTEGERS(T, N) CUDAENV_NEGATION(T, N) \
	CUDAENV_FUNCTION T##N abs(T##N a) { return CUDAENV_MAP(T, N, CUDAENV_UNARY, abs); }
#define CUDAENV_FOR_FLOATS(T, N) \
	CUDAENV_FOR_ALL(T, N) CUDAENV_NEGATION(T, N) CUDAENV_OPERATOR(T, N, /) \
	CUDAENV_FUNCTION T##N fminf(T##N a, T##N b) { return CUDAENV_MAP(T, N, CUDAENV_BINARY, fminf); } \
	CUDAENV_FUNCTION T##N fmaxf(T##N a, T##N b) { return CUDAENV_MAP(T, N, CUDAENV_BINARY, fmaxf); } \
	CUDAENV_FUNCTION T##N fmodf(T##N a, T##N b) { return CUDAENV_MAP(T, N, CUDAENV_BINARY, fmodf); } \
	CUDAENV_FUNCTION T##N floorf(T##N a) { return CUDAENV_MAP(T, N, CUDAENV_UNARY, floorf); } \
	CUDAENV_FUNCTION T##N fracf(T##N a) { return CUDAENV_MAP(T, N, CUDAENV_UNARY, fracf); } \
	CUDAENV_FUNCTION T##N fabs(T##N a) { return CUDAENV_MAP(T, N, CUDAENV_UNARY, fabsf); } \
	CUDAENV_FUNCTION T##N smoothstep(T##N a, T##N b, T##N c) { return CUDAENV_MAP(T, N, CUDAENV_TERNARY, smoothstep); } \
	CUDAENV_FUNCTION T##N lerp(T##N a, T##N b, T part) { return a + part * (b - a); } \
	CUDAENV_FUNCTION T length(T##N a) { return sqrtf(dot(a, a)); } \
	CUDAENV_FUNCTION T##N normalize(T##N a) { return a * rsqrtf(dot(a, a)); }
CUDAENV_DOTS(float)
CUDAENV_DOTS(int)
CUDAENV_DOTS(uint)
CUDAENV_SIZES(CUDAENV_FOR_FLOATS, float)
CUDAENV_SIZES(CUDAENV_FOR_SIGNED, int)
CUDAENV_SIZES(CUDAENV_FOR_INTEGERS, uint)
// clang-format on

CUDAENV_FUNCTION float3 cross(float3 a, float3 b)
{
	return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/* `normal` has the length 1. */
CUDAENV_FUNCTION float3 reflect(float3 ray, float3 normal)
{
	return ray - 2 * dot(ray, normal) * normal;
}

#endif
