#include "commands/options.h"

enum source_id source_option(struct invocation *call)
{
	enum source_id source = source_listed(option(call, "source"));
	settings_allow(&call->settings, source);
	return source;
}

bool addition_options(struct request *extra, struct invocation *call, struct error *err)
{
	auto_strlist words = { 0 };
	option_list(call, "with", &words);
	if (!additions_parse(extra, &words, err))
		return false;
	if (extra->own_gcc)
		settings_allow(&call->settings, SOURCE_GCC);
	return !option(call, "profile") || request_set_profile(extra, option(call, "profile"), err);
}

struct switching switch_options(const struct invocation *call, enum origin scope)
{
	return (struct switching){ .scope = scope,
		                   .install = option(call, "install") != NULL,
		                   .force = option(call, "force") != NULL,
		                   .no_check = option(call, "no-check") != NULL,
		                   .require_gpu = option(call, "require-gpu") != NULL,
		                   .confirm = ui_confirm };
}

static bool order_the_pin(struct order *order, struct invocation *call, struct error *err)
{
	const struct project *pin = context_need_pin(&call->context, call->command->name, err);
	if (pin)
		return order_pin(order, pin, option(call, "locked"), err);
	if (err->kind == ERROR_USAGE && str_eq(call->command->name, "install"))
		error_hint(
		        err,
		        "name one, as in 'cudaenv install 12.4'; 'auto' is the newest that suits this machine");
	return false;
}

bool order_of_call(struct order *order, struct invocation *call, const struct request *extra,
                   struct error *err)
{
	order->source = source_option(call);
	order->runfile = option(call, "runfile");
	if (option(call, "locked") && (call->arguments.count || additions_change_toolkit(extra) ||
	                               order->source || order->runfile))
		return bad_usage(call, err,
		                 "--locked installs what the lock says, and nothing else");
	strlist_each (text, &call->arguments)
		if (!order_version(order, text, err))
			return false;
	if (!order->count && order->runfile)
		*array_push(order) = (struct request){ 0 };
	/* '--with cupti' alone adds to the toolkit in use. */
	if (!order->count && option(call, "with"))
		order_toolkit_in_use(order, &call->context);
	if (!order->count && !order_the_pin(order, call, err))
		return false;
	return order_complete(order, &call->context, extra, err);
}
