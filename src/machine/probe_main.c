/* cudaenv-probe - asks the NVIDIA driver what it is and which GPUs it sees, and prints the answer
 * as rows for machine/driver.c. It is a program of its own so that a hung driver can be left
 * behind, and so that the loader uses the LD_LIBRARY_PATH that the user's programs will have. */
#include "base/path.h"
#include "base/rows.h"

#include <dlfcn.h>
#include <stdio.h>

/* From the driver API, whose numbers never change. */
enum {
	ATTRIBUTE_MAJOR = 75,
	ATTRIBUTE_MINOR = 76,
};

struct api {
	int (*version)(int *version);
	int (*init)(unsigned flags);
	int (*count)(int *count);
	int (*device)(int *device, int ordinal);
	int (*name)(char *name, int size, int device);
	int (*attribute)(int *value, int attribute, int device);
};

static bool find(void *library, const char *name, void *slot)
{
	void *symbol = dlsym(library, name);
	memcpy(slot, &symbol, sizeof(symbol));
	return symbol != NULL;
}

static void say(const char *key, const char *value)
{
	auto_strbuf line = { 0 };
	row_write(&line, key, value);
	fputs(strbuf_text(&line), stdout);
	fflush(stdout);
}

static int list_gpus(const struct api *api)
{
	int count = 0;
	int status = api->init(0);
	status = status ? status : api->count(&count);
	for (int i = 0; !status && i < count; i++) {
		char name[256] = "";
		int device = 0;
		int major = 0;
		int minor = 0;
		status = api->device(&device, i);
		status = status ? status : api->name(name, sizeof(name) - 1, device);
		status = status ? status : api->attribute(&major, ATTRIBUTE_MAJOR, device);
		status = status ? status : api->attribute(&minor, ATTRIBUTE_MINOR, device);
		if (!status)
			printf("gpu\t%d\t%s\n", major * 10 + minor, name);
	}
	return status;
}

int main(void)
{
	void *library = dlopen("libcuda.so.1", RTLD_NOW);
	if (!library) {
		const char *why = dlerror();
		say(str_after(why, "libcuda.so.1: cannot open") ? "absent" : "broken", why);
		return 0;
	}
	Dl_info info;
	if (dladdr(dlsym(library, "cuInit"), &info))
		say("library", info.dli_fname);

	struct api api;
	if (!find(library, "cuDriverGetVersion", &api.version) ||
	    !find(library, "cuInit", &api.init) || !find(library, "cuDeviceGetCount", &api.count) ||
	    !find(library, "cuDeviceGet", &api.device) ||
	    !find(library, "cuDeviceGetName", &api.name) ||
	    !find(library, "cuDeviceGetAttribute", &api.attribute)) {
		say("broken", "libcuda.so.1 lacks the functions of a driver");
		return 0;
	}
	int version = 0;
	api.version(&version);
	printf("cuda\t%d\n", version);
	fflush(stdout);
	printf("status\t%d\n", list_gpus(&api));
	return 0;
}
