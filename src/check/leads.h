/* leads.h - what in the output of a failed build points to CUDA, by share/tables/failures.tsv. */
#pragma once

#include "base/text.h"

/* In the order of the table's names in leads.c. */
enum lead_kind {
	LEAD_NO_GPU_FOR_NATIVE,
	LEAD_TARGET,
	LEAD_FIXED_PATH,
	LEAD_HEADER,
	LEAD_LINK,
	LEAD_PACKAGE,
	LEAD_PROGRAM,
	LEAD_API,
	LEAD_DEVICE_PROPERTY,
	LEAD_CUB_MEMBER,
	LEAD_LEAST_RELEASE,
	LEAD_FRAMEWORK_RELEASE,
	LEAD_CPU_FRAMEWORK,
	LEAD_MIXED,
	LEAD_GLIBC_HEADERS,
	LEAD_ARM_VECTORS,
	LEAD_HOST_COMPILER,
	LEAD_MISSING_COMPILER,
	LEAD_INTEGER_TYPES,
	LEAD_NEWER_SYSTEM,
	LEAD_SHARED_LIBRARY,
	LEAD_NO_CODE_FOR_GPU,
	LEAD_PTX_TOO_NEW,
	LEAD_DRIVER,
	LEAD_DISK_FULL,
	LEAD_KINDS,
};

struct lead {
	enum lead_kind kind;
	char *subject; /* "" for none. It is the log's text: look it up, and never pass it on. */
};

struct leads {
	struct lead *items;
	size_t count;
};
#define auto_leads CLEANUP(leads_release) struct leads

/* Each once, in the table's order. The output may have any bytes, colours and line endings. */
void leads_find(struct leads *leads, const char *output, size_t length);
bool leads_have(const struct leads *leads, enum lead_kind kind);
void leads_release(struct leads *leads);
