#pragma once

#include "plugin.h"

/* In boundary.go. */
int pluginCall(char* operation, char* request, size_t size, gangline_reply_fn reply, void* context);

/* In boundary.c. */
void pluginReply(gangline_reply_fn reply, void* context, const char* json, size_t size);
