/* The boundary between gangline and its plugins. This header only ever grows.
 *
 * A plugin is a shared library NAME.so that exports one function, gangline_plugin_entry. Everything else
 * is JSON text, described in docs/plugin-protocol.md. Both sides ignore fields that they do not know, and
 * new features are new operations, so a plugin keeps working with every later gangline.
 *
 * No memory changes owner here, and no exception may cross.
 */
#ifndef GANGLINE_PLUGIN_H
#define GANGLINE_PLUGIN_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Raised only if a host must refuse plugins that it would misread. A host loads all earlier versions. */
#define GANGLINE_ABI_VERSION 1

/* What a call returns. */
enum {
  GANGLINE_OK = 0,            /* The reply is the operation's answer. */
  GANGLINE_NOT_SUPPORTED = 1, /* The plugin does not know the operation. No reply is needed. */
  GANGLINE_REFUSED = 2,       /* The user must change something. The reply is {"message": "..."}. */
  GANGLINE_FAILED = 3         /* The plugin itself failed. The reply is {"message": "..."}. */
};

/* Hands the host `size` more bytes of the reply, which it copies. Valid only until the call returns. */
typedef void (*gangline_reply_fn)(void* context, const char* json, size_t size);

typedef struct gangline_plugin {
  /* sizeof(gangline_plugin) where the plugin was built. The host reads no field beyond it. */
  uint32_t size;

  /* GANGLINE_ABI_VERSION where the plugin was built. */
  uint32_t abi_version;

  /* Runs one operation on `request`: `request_size` bytes of UTF-8 JSON, followed by a zero byte.
   *
   * It is called from several threads at once. It must do no I/O, and give equal answers to equal requests.
   */
  int (*call)(const char* operation, const char* request, size_t request_size, gangline_reply_fn reply,
              void* context);
} gangline_plugin;

/* The one exported symbol. What it points to must last as long as the library is loaded. */
__attribute__((visibility("default"))) const gangline_plugin* gangline_plugin_entry(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif /* GANGLINE_PLUGIN_H */
