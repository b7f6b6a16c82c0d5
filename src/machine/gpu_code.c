#include "machine/gpu_code.h"

#include "machine/releases.h"

static const char *const prefixes[] = {
	[CODE_MACHINE] = "sm_",
	[CODE_PTX] = "compute_",
	[CODE_LTO] = "lto_",
};

bool gpu_code_parse(const char *name, struct gpu_code *code)
{
	for (size_t kind = 0; kind < ARRAY_SIZE(prefixes); kind++) {
		const char *number = str_after(name, prefixes[kind]);
		if (!number)
			continue;
		size_t digits = strspn(number, "0123456789");
		const char *suffix = number + digits;
		if (digits < 2 || digits > 3 || *number == '0')
			return false;
		if (*suffix && !str_eq(suffix, "a") && !str_eq(suffix, "f"))
			return false;
		*code = (struct gpu_code){ kind, (int)strtol(number, NULL, 10), *suffix };
		return true;
	}
	return false;
}

char *gpu_code_name(struct gpu_code code)
{
	return xasprintf("%s%d%.1s", prefixes[code.kind], code.sm, &code.suffix);
}

bool gpu_code_equal(struct gpu_code a, struct gpu_code b)
{
	return a.kind == b.kind && a.sm == b.sm && a.suffix == b.suffix;
}

bool gpu_code_runs_on(struct gpu_code code, int sm)
{
	if (code.suffix == 'a')
		return code.sm == sm;
	if (code.kind != CODE_MACHINE && !code.suffix)
		return code.sm <= sm;
	auto_free char *target = xasprintf("%d", code.sm);
	return target_for(target, sm) != 0;
}

bool gpu_code_preferred(struct gpu_code a, struct gpu_code b)
{
	if ((a.kind == CODE_MACHINE) != (b.kind == CODE_MACHINE))
		return a.kind == CODE_MACHINE;
	return a.sm > b.sm;
}
