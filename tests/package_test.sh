#!/usr/bin/env bash
# package_test.sh installed|debian|fetched|minimal BUILD_FOLDER
# Gets megatex in one of the ways that the manual describes, outside the checkout, and draws with it.
set -Eeuo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
build=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
cd "$work"
export CMAKE_GENERATOR=Ninja

quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" && false; }; }
has() { grep -qF -- "$1" <<<"$2" || { echo "'$1' is not in: $2" && false; }; }
fails() { ! "$@" 2>&1; }

links_no_optional_library() { fails grep -E 'lib(vips|av|gdal|glfw)' <<<"$(ldd "$1")"; }

make_red_folder() {
    mkdir in
    vips black black.v 600 400 --bands 3
    vips linear black.v in/a.jpg 1 '255 0 0' --uchar
}

# is_red PICTURE SHARE: at least this percentage of the pixels is red, and hardly any green or blue.
is_red() {
    vips relational_const "$1" mask.v more '100 60 60'
    for band in 0 1 2; do
        vips extract_band mask.v band.v $band
        vips avg band.v
    done | awk -v share="$2" 'NR == 1 ? $1 < 2.55 * share : $1 > 1 { print "band", NR, "averages", $1; exit 1 }'
}

draws_with() {
    XDG_CACHE_HOME=$work/cache VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation "$@" >said 2>&1 || { cat said && false; }
    fails grep . said
}

# The project of docs/embedding.md, as the manual's target took it from the page.
copy_tutorial() {
    cp -r "$build/tests/manual/embedding" quad
    cp "$1/headless.hpp" quad
}

run_examples() {
    draws_with "$1" in/a.jpg quad.jpg
    is_red quad.jpg 50
    links_no_optional_library "$1"
    draws_with "$2" in sphere.jpg
    is_red sphere.jpg 20
}

# Runs a command as if libvips, FFmpeg, GDAL and GLFW were not installed.
without_optional_libraries() {
    local folder folders
    if mkdir pkgconfig 2>/dev/null; then
        IFS=: read -ra folders <<<"${PKG_CONFIG_PATH:+$PKG_CONFIG_PATH:}$(pkg-config --variable pc_path pkg-config)"
        for folder in "${folders[@]}"; do
            [[ ! -d $folder ]] || find "$folder" -name '*.pc' ! -name 'vips*' ! -name 'libav*' ! -name 'gdal*' \
                ! -name 'glfw*' -exec cp -nt pkgconfig {} +
        done
    fi
    PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$work/pkgconfig "$@" -DCMAKE_DISABLE_FIND_PACKAGE_GDAL=ON
}

complete_in_bash() {
    local COMP_WORDS=(megatex "$@") COMP_CWORD=$# COMPREPLY
    trap - ERR
    _megatex megatex "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

check_manual_and_completions() {
    local share=$1/share command options option page in_bash in_fish
    local bash_script=$share/bash-completion/completions/megatex.bash
    mandoc -T lint -W warning "$share/man/man1/megatex.1"
    shellcheck "$bash_script"
    zsh -n "$share/zsh/site-functions/_megatex"
    # shellcheck source=/dev/null
    source "$bash_script"
    [[ $(complete_in_bash cache l) == list && $(complete_in_bash render -o a.png i) == in ]]
    [[ $(complete_in_bash render --size i) == '' ]]
    page=$(mandoc -T ascii "$share/man/man1/megatex.1" | sed 's/.\x08//g')
    has 'Write the wall as a picture' "$page"
    for command in $(complete_in_bash ''); do
        options=$("$1/bin/megatex" "$command" --help | grep -oE '^ +(-., *)?--[a-z-]+' | grep -oE -- '--.*')
        in_bash=$(complete_in_bash "$command" -)
        in_fish=$(fish -Nc "source $share/fish/vendor_completions.d/megatex.fish; complete -C 'megatex $command -'")
        for option in $options; do
            has "$option" "$page"
            has "$option" "$in_bash"
            has "$option" "$in_fish"
            grep -q -- "'\*$option\[[[:alnum:]]" "$share/zsh/site-functions/_megatex"
        done
    done
    desktop-file-validate "$share/applications/megatex.desktop"
}

installed() {
    # Moved after installing, so that no path into the prefix can be built in.
    quietly cmake --install "$build" --prefix first
    mv first prefix
    fails grep -rF "$root" prefix/lib*/cmake prefix/include
    draws_with prefix/bin/megatex render in -o wall.png --size 300x200
    is_red wall.png 90
    check_manual_and_completions "$work/prefix"

    local examples=prefix/share/doc/libmegatex-dev/examples found=-DCMAKE_PREFIX_PATH=$work/prefix
    copy_tutorial $examples
    quietly without_optional_libraries cmake -S quad -B quad/build "$found"
    quietly cmake --build quad/build
    has 'The component photo needs' "$(fails without_optional_libraries cmake -S $examples/sphere -B refused "$found")"
    quietly cmake -S $examples/sphere -B sphere "$found"
    quietly cmake --build sphere
    run_examples quad/build/quad sphere/megatex-sphere
}

debian() {
    quietly cpack --config "$build/CPackConfig.cmake" -B packages
    has /bin/megatex "$(tar -tf packages/megatex-*.tar.gz)"
    has /megatexConfig.cmake "$(tar -tf packages/megatex-*.tar.gz)"
    has libvulkan1 "$(dpkg-deb -f packages/megatex_*.deb Depends)"
    has libvips "$(dpkg-deb -f packages/megatex_*.deb Depends)"
    has libhwy-dev "$(dpkg-deb -f packages/libmegatex-dev_*.deb Depends)"
    has libvips-dev "$(dpkg-deb -f packages/libmegatex-dev_*.deb Suggests)"
    fails grep -E 'vips|libav|gdal' <<<"$(dpkg-deb -f packages/libmegatex-dev_*.deb Depends)"
    quietly apt-get install --simulate --no-install-recommends ./packages/*.deb
    dpkg-deb -x packages/megatex_*.deb unpacked
    gzip -t unpacked/usr/share/man/man1/megatex.1.gz
    draws_with unpacked/usr/bin/megatex render in -o wall.png --size 300x200
    is_red wall.png 90
}

fetched() {
    # A repository of the working tree, so that what is not yet committed is tested too.
    quietly git init --bare --initial-branch main origin
    local git=(git --git-dir "$work/origin" --work-tree "$root" -c user.name=test -c user.email=)
    quietly "${git[@]}" -C "$root" add --all
    quietly "${git[@]}" commit --message Snapshot

    copy_tutorial "$root/examples"
    cp -r "$root/examples" .
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(game CXX)
include(quad/fetch.cmake)
add_subdirectory(quad)
add_subdirectory(examples/sphere)
END
    quietly cmake -B build -DMEGATEX_GIT="file://$work/origin" \
        -DCMAKE_CXX_FLAGS=-DHWY_COMPILE_ONLY_STATIC -DCMAKE_CXX_COMPILER_LAUNCHER=
    quietly cmake --build build --parallel "$(nproc)"
    run_examples build/quad/quad build/examples/sphere/megatex-sphere
}

# Built beside the full program with the same flags, so that ccache has nearly every object already.
minimal() {
    local program=$root/build/minimal/bin/megatex
    quietly without_optional_libraries cmake -S "$root" --preset minimal -DMEGATEX_WERROR=ON
    quietly cmake --build "$root/build/minimal" --parallel "$(nproc)"
    links_no_optional_library "$program"
    for _ in 1 2; do
        draws_with "$program" render in -o in/wall.jpg --size 300x200 --stats stats.json
    done
    has '"images": 1,' "$(<stats.json)"
    is_red in/wall.jpg 90
    vips copy in/a.jpg b.png
    has 'built without' "$(fails "$program" info b.png --cache cache)"
    has 'built without' "$(fails "$program" render in -o wall.png --cache cache)"
    has 'built without' "$(fails "$program" view in --cache cache)"
    fails grep -- --every "$root/build/minimal/packaging/megatex.bash"
}

make_red_folder
"$1"
