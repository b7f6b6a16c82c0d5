#include "nvcc/policy.h"

#include "base/path.h"
#include "machine/releases.h"

enum {
	USUAL_DEFAULT_TARGET = 52
};

bool sm_list_has(const struct sm_list *list, int sm)
{
	array_each (item, list)
		if (*item == sm)
			return true;
	return false;
}

void sm_list_add(struct sm_list *list, int sm)
{
	if (sm <= 0 || sm_list_has(list, sm))
		return;
	int *place = array_push(list);
	for (; place > list->items && place[-1] > sm; place--)
		*place = place[-1];
	*place = sm;
}

char *sm_list_text(const struct sm_list *list)
{
	auto_strlist words = { 0 };
	array_each (sm, list)
		strlist_addf(&words, "%d", *sm);
	return strlist_join(&words, ",");
}

void sm_list_parse(struct sm_list *list, const char *text)
{
	auto_strlist words = { 0 };
	strlist_words(&words, text, ", ");
	strlist_each (word, &words)
		sm_list_add(list, str_to_int(word));
}

void sm_list_release(struct sm_list *list)
{
	free(list->items);
	*list = (struct sm_list){ 0 };
}

void policy_release(struct policy *policy)
{
	sm_list_release(&policy->targets);
	sm_list_release(&policy->gpus);
	strlist_release(&policy->arch);
	free(policy->compiler);
	*policy = (struct policy){ 0 };
}

void policy_make(struct policy *policy, const struct project *project,
                 const struct toolkit *toolkit, const char *targets, const struct driver *driver,
                 const char *compiler)
{
	policy_release(policy);
	policy->mode = project->retarget;
	policy->release = toolkit->version;
	policy->compiler = xstrdup(compiler);
	sm_list_parse(&policy->targets, str_or(targets, release_facts(toolkit->version)->targets));
	bool is_native = strlist_has(&project->arch, "native");
	if (!is_native)
		strlist_merge(&policy->arch, &project->arch);
	strlist_each (arch, &policy->arch)
		sm_list_add(&policy->gpus, (int)version_of(arch).part[0]);
	if (!policy->arch.count)
		array_each (gpu, &driver->gpus)
			sm_list_add(&policy->gpus, gpu->sm);
	if (is_native)
		array_each (sm, &policy->gpus)
			strlist_addf(&policy->arch, "%d", *sm);
	policy->ptx_runs = !release_outruns_driver(toolkit->version, driver);
}

bool policy_retargets(const struct policy *policy)
{
	return policy->mode == RETARGET_TRUE || policy->mode == RETARGET_ONLY;
}

bool policy_toolkit_has(const struct policy *policy, struct gpu_code code)
{
	if (code.suffix && !version_at_least(policy->release, 12, code.suffix == 'f' ? 9 : 0))
		return false;
	return sm_list_has(&policy->targets, code.sm);
}

int policy_default_target(const struct policy *policy)
{
	int lowest = policy->targets.count ? policy->targets.items[0] : 0;
	return lowest > USUAL_DEFAULT_TARGET ? lowest : USUAL_DEFAULT_TARGET;
}

char *policy_text(const struct policy *policy)
{
	auto_free char *release = version_text(policy->release, VERSION_PARTS);
	auto_free char *targets = sm_list_text(&policy->targets);
	auto_free char *gpus = sm_list_text(&policy->gpus);
	auto_free char *arch = strlist_join(&policy->arch, ",");
	return xasprintf("mode=%s;release=%s;targets=%s;gpus=%s;arch=%s;ptx=%s",
	                 policy->mode == RETARGET_ONLY ? "only" : "true", release, targets, gpus,
	                 arch, policy->ptx_runs ? "yes" : "no");
}

static char *mark_of(const char *home)
{
	auto_free char *real = path_resolve(home);
	return str_fingerprint(real);
}

char *policy_variable(const struct policy *policy, const char *home)
{
	auto_free char *text = policy_text(policy);
	auto_free char *mark = mark_of(home);
	return xasprintf("%s;for=%s", text, mark);
}

bool policy_read(struct policy *policy, const struct strlist *env, const char *home)
{
	auto_strlist fields = { 0 };
	strlist_words(&fields, env_get(env, POLICY_VARIABLE), ";");
	auto_free char *mark = fields.count ? mark_of(home) : NULL;
	if (!mark || !str_eq(env_get(&fields, "for"), mark))
		return false;
	policy->mode = str_eq(env_get(&fields, "mode"), "only") ? RETARGET_ONLY : RETARGET_TRUE;
	policy->release = version_of(env_get(&fields, "release"));
	sm_list_parse(&policy->targets, env_get(&fields, "targets"));
	sm_list_parse(&policy->gpus, env_get(&fields, "gpus"));
	strlist_words(&policy->arch, env_get(&fields, "arch"), ",");
	policy->ptx_runs = !str_eq(env_get(&fields, "ptx"), "no");
	policy->compiler = xstrdup(str_or(env_get(env, POLICY_COMPILER_VARIABLE), NULL));
	return true;
}
