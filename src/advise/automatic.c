#include "advise/automatic.h"

#include "activate/activate.h"
#include "machine/releases.h"

bool automatic_release(const struct settings *settings, const struct strlist *releases,
                       struct spec *chosen, struct error *err)
{
	(void)settings;
	auto_strlist base = { 0 };
	auto_driver driver = { 0 };
	activation_base(&base);
	driver_probe(&driver, &base);
	const char *best = release_best(releases, &driver);
	if (best)
		return spec_parse(best, chosen, err);
	error_set(err, "none of the releases on offer can run on this machine's driver and GPUs");
	error_hint(err, "'cudaenv versions --remote' says what each one lacks");
	return error_as(err, ERROR_ABSENT);
}
