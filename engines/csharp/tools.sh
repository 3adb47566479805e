#!/usr/bin/env bash
# What `check` and `pack` share: where things are, and a .NET SDK that reaches for no network and leaves nothing running.

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
target=$(realpath -m "${CARGO_TARGET_DIR:-$here/../target}")
out=$target/csharp
export CARGO_TARGET_DIR=$target DOTNET_CLI_HOME=$out/home NUGET_PACKAGES=$out/home/packages
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_EnableDiagnostics=0
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK=1 MSBuildEnableWorkloadResolver=false
export DOTNET_NUGET_SIGNATURE_VERIFICATION=false NUGET_CERT_REVOCATION_MODE=offline DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
export DOTNET_CLI_USE_MSBUILD_SERVER=0 MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
mkdir -p "$DOTNET_CLI_HOME"

# fetch PACKAGE FOLDER
fetch() {
    command -v micromamba >/dev/null || { echo "$0: install $1, or micromamba to fetch it" >&2 && exit 1; }
    micromamba create --yes --quiet --prefix "$2" --override-channels --channel conda-forge "$1" >&2
}

# Sets $dotnet. Only SDKs 8 and 9 both compile this and carry .NET Standard 2.1, which later ones fetch from a feed.
find_dotnet() {
    if dotnet=$(command -v dotnet) && dotnet=$(realpath "$dotnet") &&
        [[ -d ${dotnet%/*}/packs/NETStandard.Library.Ref && $("$dotnet" --list-sdks | tail -n 1) == [89].* ]]; then
        return
    fi
    dotnet=$out/sdk/lib/dotnet/dotnet
    export DOTNET_ROOT=${dotnet%/*}
    [[ -x $dotnet ]] || fetch dotnet-sdk=8 "$out/sdk"
}

# cargo_build CARGO_ARGUMENT...
cargo_build() {
    [[ -n ${LOCKJOINT_BUILT:-} ]] || cargo build --locked --manifest-path "$here/../Cargo.toml" "$@"
}

# msbuild build|pack PROJECT ARGUMENT...
msbuild() {
    "$dotnet" "$@" --configuration Release --verbosity quiet -maxCpuCount:1 -consoleLoggerParameters:NoSummary >&2
}
