/* The one symbol that gangline looks for. Go can neither define it as constant data nor call a C pointer. */

#include "boundary.h"

static int call(const char* operation, const char* request, size_t size, gangline_reply_fn reply,
                void* context) {
  return pluginCall((char*)operation, (char*)request, size, reply, context);
}

const gangline_plugin* gangline_plugin_entry(void) {
  static const gangline_plugin plugin = {sizeof(gangline_plugin), GANGLINE_ABI_VERSION, call};
  return &plugin;
}

void pluginReply(gangline_reply_fn reply, void* context, const char* json, size_t size) {
  reply(context, json, size);
}
