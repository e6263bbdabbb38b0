# shellcheck shell=bash
# Shared by the scripts: packages, build folders and the Kubernetes programs. Everything is said on stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# shellcheck disable=SC2034  # Used by the scripts that source this.
build_packages=(g++ meson ninja-build pkgconf ccache libboost-dev libcli11-dev libcurl4-openssl-dev
  libfmt-dev liblz4-dev libmimalloc-dev libsimdjson-dev libspdlog-dev libssl-dev libyaml-cpp-dev libyaml-dev nlohmann-json3-dev)
# shellcheck disable=SC2034
test_packages=(clang-19 curl doctest-dev dpkg-dev git man-db openssl zsh)
# An older clang-tidy also checks system headers, at thrice the time.
# shellcheck disable=SC2034
lint_packages=(clang-format-19 clang-tidy-22 shellcheck)

# Go may have come from elsewhere than Debian.
command -v go >/dev/null || test_packages+=(golang-go)

say() { echo "${0##*/}: $*" >&2; }
have() { command -v "$1" >/dev/null; }

# Installs those of the named Debian packages that are missing. Without apt it can only name them.
need_packages() {
  if ! have apt-get || ! have dpkg-query; then
    say "no apt here; this needs your system's versions of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ]; then
    have sudo || { say "as root, run: apt-get install ${missing[*]}"; exit 1; }
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  # Standard input may be the user's manifests.
  "${as_root[@]}" apt-get update -qq </dev/null >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

# build FOLDER [MESON OPTION]...  Silent when there is nothing to do.
build() {
  mkdir -p "$1"
  (
    umask go-w  # gangline refuses plugins that others may write to.
    chmod go-w "$1"
    export CCACHE_BASEDIR=$root  # So that another checkout shares the cache.
    # Two commands of one pipeline may both get here.
    if have flock; then flock 9; fi
    [ -f "$1/build.ninja" ] || meson setup "${@:2}" "$1" "$root" </dev/null >&2
    ninja -C "$1" -n </dev/null | grep -q 'no work to do' || ninja -C "$1" </dev/null >&2
  ) 9>"$1/.lock"
}

build_release() { build "$root/build/release"; }
build_tests() { build "$root/build/test" -Dtests=true -Dwerror=true; }

# from_conda_forge FOLDER PROGRAM PACKAGE...  Installs them in build/FOLDER, unless it has PROGRAM.
from_conda_forge() {
  local prefix=$root/build/$1 installer
  [ ! -x "$prefix/bin/$2" ] || return 0
  installer=$(command -v micromamba || command -v conda) || return 1
  say "installing ${*:3} from conda-forge into $prefix"
  "$installer" create -y -q -p "$prefix" --override-channels -c conda-forge "${@:3}" </dev/null >&2
}

# Puts etcd, kubectl and a control plane on PATH; fails if there is no way to get them.
need_kubernetes() {
  PATH=${KUBEBUILDER_ASSETS:+$KUBEBUILDER_ASSETS:}$PATH
  if have etcd && have kubectl && have kube-apiserver && have kube-controller-manager && have kube-scheduler; then return; fi
  from_conda_forge kubernetes kube-apiserver 'kubernetes-server=1.34' 'kubernetes-client=1.34' etcd || return 1
  PATH=$root/build/kubernetes/bin:$PATH
}

# Puts helm3, helm4 and kustomize on PATH; fails if there is no way to get them.
need_packagers() {
  from_conda_forge helm3 helm 'kubernetes-helm=3' || return 1
  from_conda_forge packagers helm 'kubernetes-helm=4' 'kustomize=5' || return 1
  ln -sf helm "$root/build/packagers/bin/helm4"
  ln -sf ../../helm3/bin/helm "$root/build/packagers/bin/helm3"
  PATH=$PATH:$root/build/packagers/bin
}
