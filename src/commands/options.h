/* options.h - the options that several commands share, and what they mean. */
#pragma once

#include "commands/command.h"
#include "provide/order.h"
#include "provide/switching.h"

/* clang-format off */
#define INSTALL_OPTIONS \
	{ "profile", "minimal|default|full", "minimal: the compiler and runtime; default: also the math libraries, CUPTI and binary tools; full: all but the driver" }, \
	{ "with", "NAME,...", "add components (gdb, npp, static), libraries (cudnn@8.9, nccl), a host compiler (gcc@11) or a library's archive (./FILE)" }

#define EDIT_OPTIONS \
	{ "dry-run", NULL, "only show what would be fetched and written" }, \
	{ "no-check", NULL, "skip validation" }

#define SWITCH_OPTIONS \
	{ "install", NULL, "install it first if need be; on a terminal, that is offered" }, \
	{ "force", NULL, "switch even if validation fails" }, \
	{ "no-check", NULL, "skip validation" }, \
	{ "require-gpu", NULL, "refuse unless the kernel ran on a GPU" }
/* clang-format on */

/* Reads --source, and allows it whatever the settings say. SOURCE_NONE if it was not given. */
enum source_id source_option(struct invocation *call);
/* Reads --profile and --with. */
bool addition_options(struct request *extra, struct invocation *call, struct error *err);
struct switching switch_options(const struct invocation *call, enum origin scope);

/* What 'install' or 'mirror' is asked for: by its arguments, or else by the project. */
bool order_of_call(struct order *order, struct invocation *call, const struct request *extra,
                   struct error *err);
