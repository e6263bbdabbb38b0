#include "kube/libcurl.hpp"

#include <dlfcn.h>
#include <string>

#include "gangline/error.hpp"
#include "kube/api_error.hpp"

namespace gangline {
namespace {

void* required(void* loaded) {
  if (loaded != nullptr) return loaded;
  // NOLINTNEXTLINE(*-mt-unsafe)  glibc keeps the message for each thread.
  throw ClusterError(std::string("reaching a cluster takes libcurl 7.84 or later; install it: ") + dlerror());
}

}  // namespace

Libcurl::Libcurl() : library_(required(dlopen("libcurl.so.4", RTLD_LAZY))) {
  globalInit(CURL_GLOBAL_DEFAULT);
}

const Libcurl& Libcurl::get() {
  static const Libcurl loaded;
  return loaded;
}

void* Libcurl::find(const char* name) const { return required(dlsym(library_, name)); }

}  // namespace gangline
