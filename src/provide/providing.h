/* providing.h - giving a command all that it needs, and installing what is missing. */
#pragma once

#include "provide/session.h"
#include "provide/transaction.h"

/* Opens a session as session_open() does, after inferring a pin where there is none and installing
 * what it asks for. */
bool session_provide(struct session *session, struct context *context, enum proof proof,
                     struct error *err);

/* Installs what the transaction's draft asks for, and opens a session as if that were the pin. */
bool session_provide_unsaved(struct session *session, struct context *context,
                             struct transaction *transaction, struct error *err);

/* Runs a transaction whose draft was inferred. Where no such pin may be saved, that is said and the
 * toolkit is only installed. */
bool provide_inferred(struct transaction *transaction, struct context *context, struct error *err);
