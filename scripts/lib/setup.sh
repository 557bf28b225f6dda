# shellcheck shell=bash
# Sourced by every script: environments, system packages and the build. All chatter goes to stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
home=${HOME:-$(getent passwd "$EUID" | cut -d : -f 6)}

say() { printf '%s\n' "$*" >&2; }

# Exits with 2, as wisdom-bench does when nothing ran, so that CI never reads it as a regression.
die() {
  say "error: $1"
  shift
  printf '  %s\n' "$@" >&2
  exit 2
}

can_write() { mkdir -p "$1" 2>/dev/null && [[ -w $1 ]]; }

# conda writes an environment's path, unquoted, into the compiler's own flags, so the path must be a plain one.
cache=${XDG_CACHE_HOME:-$home/.cache}/wisdom-bench
if ! (LC_ALL=C && [[ $cache =~ ^/[[:alnum:]/._+-]{1,150}$ ]]) || ! can_write "$cache"; then
  cache=/var/tmp/wisdom-bench-$EUID
  mkdir -m 700 "$cache" 2>/dev/null || true
  [[ -d $cache && -O $cache && ! -L $cache ]] ||
    die "there is no folder for the compiler" "Set XDG_CACHE_HOME to one that you can write to, with no space in its path."
fi

# Prints the path of a program that creates conda environments, and fetches one if there is none.
find_installer() {
  command -v micromamba || command -v mamba || command -v conda || fetch_micromamba
}

fetch_micromamba() {
  local version=2.9.0-0
  local sha256=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3
  local url=https://github.com/mamba-org/micromamba-releases/releases/download/$version/micromamba-linux-64
  local program=$cache/micromamba-$version/micromamba
  if [[ ! -x $program ]]; then
    say "Fetching micromamba $version"
    mkdir -p "${program%/*}"
    if command -v curl >/dev/null; then
      curl --fail --silent --show-error --location --retry 3 --output "$program.part" "$url"
    else
      wget --no-verbose --output-document "$program.part" "$url"
    fi || die "cannot download $url" "Put micromamba, mamba or conda on PATH and run this again."
    sha256sum --check --status <<<"$sha256  $program.part" ||
      die "the download of $url has the wrong checksum" "Run this again, or put micromamba on PATH."
    chmod +x "$program.part"
    mv "$program.part" "$program"
  fi
  printf '%s\n' "$program"
}

# Prints the folder of the environment that the file $1 describes, and creates it if need be.
# The folder is named by the file's hash, so clones share it and an edit gets a new one.
environment() {
  local hash prefix
  hash=$(sha256sum <"$root/$1")
  prefix=$cache/envs/$(basename "$1" .yml)-${hash:0:12}
  [[ -e $prefix/.complete ]] || create_environment "$root/$1" "$prefix" >&2 || exit 2
  printf '%s\n' "$prefix"
}

create_environment() (
  local file=$1 prefix=$2 installer
  [[ $(uname -sm) == "Linux x86_64" ]] ||
    die "the pinned environment is for Linux on x86-64" "Build against your own LibTorch: see docs/building.md."
  mkdir -p "$cache/envs" || exit 2
  exec 9>"$cache/envs/.lock"
  flock 9
  [[ ! -e $prefix/.complete ]] || exit 0
  installer=$(find_installer) || exit 2
  say "Creating $prefix (once; this takes a few minutes)"
  rm -rf "$prefix"
  # From a copy, since installers write temporary files beside the file that they read.
  cp "$file" "$prefix.yml"
  # Installers keep a list of environments, and locks, in the home folder.
  [[ -w ${HOME:-} ]] || export HOME=$cache
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$cache/mamba} \
    "$installer" env create --quiet --prefix "$prefix" --file "$prefix.yml" </dev/null ||
    die "cannot create the environment of $file" "The installer's message is above. Run this again to retry."
  touch "$prefix/.complete"
)

# Installs Debian packages, as root or through sudo.
install_packages() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  say "Installing $*"
  { "${apt[@]}" update && "${apt[@]}" install --yes --no-install-recommends "$@"; } >&2 ||
    die "cannot install $*" "Install with your system's package manager, then run this again." \
      "On Debian and Ubuntu: sudo apt-get install $*"
}

# Prints the folder into which the system's package of libxlsxwriter is unpacked, with what it needs and the system
# lacks. It fetches them if need be, with lists of its own, so that it needs no root and changes nothing outside.
unpacked_xlsxwriter() (
  local folder=$cache/libxlsxwriter package
  exec 9>"$folder.lock"
  flock 9
  if [[ ! -e $folder/.complete ]]; then
    command -v apt-get >/dev/null ||
      die "libxlsxwriter is missing" "Install its development package with your system's package manager."
    say "Unpacking libxlsxwriter into $folder"
    rm -rf "$folder"
    mkdir -p "$folder"/{lists,archives}/partial || exit 2
    # The system's hooks would write outside.
    printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$folder/apt.conf"
    local apt=(apt-get -qq -c "$folder/apt.conf" -o Dir::State::Lists="$folder/lists" -o Dir::Cache="$folder"
      -o Debug::NoLocking=true -o APT::Sandbox::User=root)
    { "${apt[@]}" update && "${apt[@]}" install --download-only --reinstall --no-install-recommends \
      libxlsxwriter-dev '^libxlsxwriter[0-9]+$'; } >&2 ||
      die "cannot download libxlsxwriter-dev" "apt's message is above. Run this again, or have that package installed."
    for package in "$folder"/archives/*.deb; do dpkg-deb --extract "$package" "$folder" || exit 2; done
    rm -rf "$folder"/{lists,*.bin}
    touch "$folder/.complete"
  fi
  printf '%s\n' "$folder"
)

# Configures the folder $1 of the checkout where needed, with any further arguments for CMake. Sets build_env and puts
# its programs first on PATH, so call it in a subshell where the user's PATH must stay as it is.
configure() {
  local folder=$root/$1 unpacked=
  shift
  [[ -e /usr/include/xlsxwriter.h || -e /usr/local/include/xlsxwriter.h ]] || unpacked=$(unpacked_xlsxwriter) || exit 2
  build_env=$(environment environment.yml) || exit 2
  export WISDOM_ENV=$build_env PATH=$build_env/bin:$PATH
  export CCACHE_BASEDIR=$root CCACHE_DIR=${CCACHE_DIR:-$cache/ccache}
  # Or ccache would pass over whatever uses the precompiled header.
  export CCACHE_SLOPPINESS=pch_defines,time_macros
  # Or a miss would run the preprocessor twice.
  export CCACHE_DEPEND=1
  can_write "$folder" || die "cannot write to $folder" "Use a clone of your own."
  exec 8>"$folder/.lock"
  flock 8
  local stamp=$folder/.configured wanted="$build_env $root $unpacked"
  if [[ ! -e $stamp || $(<"$stamp") != "$wanted" || $root/CMakePresets.json -nt $stamp ]]; then
    cmake -S "$root" -B "$folder" --preset pinned --fresh --log-level=WARNING -DXLSXWRITER_UNPACKED="$unpacked" "$@" >&2 ||
      die "CMake cannot configure the build" "Its message is above."
    printf '%s\n' "$wanted" >"$stamp"
  fi
  exec 8>&-
}

# Builds the targets given, and is silent when they are up to date.
build() (
  configure build
  # One job per core: a file that includes LibTorch takes about 1 GB to compile.
  flock "$root/build/.lock" ninja -C "$root/build" -j "$(nproc)" "$@" 2>&1 |
    sed -u -E '/^ninja: (Entering|no work)|Re-checking globbed/d' >&2
  ((PIPESTATUS[0] == 0)) || die "the build failed" "The compiler's message is above."
)
