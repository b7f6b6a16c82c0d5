/* A stand-in for the driver's libcuda.so.1, which answers from the environment:
 *   FAKE_CUDA   the newest CUDA that it supports, such as 12040
 *   FAKE_GPUS   such as "90:H100,86:RTX 3090"
 *   FAKE_INIT   the error that cuInit gives */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int cuDriverGetVersion(int *version);
int cuInit(unsigned flags);
int cuDeviceGetCount(int *count);
int cuDeviceGet(int *device, int ordinal);
int cuDeviceGetName(char *name, int size, int device);
int cuDeviceGetAttribute(int *value, int attribute, int device);

static int number(const char *text)
{
	return text ? (int)strtol(text, NULL, 10) : 0;
}

static const char *gpu(int index)
{
	const char *visible = getenv("CUDA_VISIBLE_DEVICES");
	const char *at = visible && !*visible ? NULL : getenv("FAKE_GPUS");
	for (; at && index > 0; index--)
		at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL;
	return at && *at ? at : NULL;
}

int cuDriverGetVersion(int *version)
{
	*version = number(getenv("FAKE_CUDA"));
	return 0;
}

int cuInit(unsigned flags)
{
	(void)flags;
	return getenv("FAKE_INIT") ? number(getenv("FAKE_INIT")) : gpu(0) ? 0 : 100;
}

int cuDeviceGetCount(int *count)
{
	for (*count = 0; gpu(*count);)
		++*count;
	return 0;
}

int cuDeviceGet(int *device, int ordinal)
{
	*device = ordinal;
	return 0;
}

int cuDeviceGetName(char *name, int size, int device)
{
	const char *text = gpu(device) ? strchr(gpu(device), ':') : NULL;
	text = text ? text + 1 : "GPU";
	snprintf(name, (size_t)size, "%.*s", (int)strcspn(text, ","), text);
	return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
	*value = attribute == 75 ? number(gpu(device)) / 10 : number(gpu(device)) % 10;
	return 0;
}
