#!/bin/bash
# The manual agrees with the product. examples.sh runs its examples.
# shellcheck disable=SC2016 # backquotes are Markdown's
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

tools=(fabagg fabbench fabcc fabinfo fabrun fabtopo)

test_the_settings_page_is_current() {
    need jq
    local page=$SOURCE/docs/settings.md write=$SOURCE/tests/release/write-settings
    "$write" fabinfo "$page" | diff "$page" - || fail "run ./dev docs"
    sed '/^| `FABCOLL_LOG`/d; s/| 1800 |/| 9 |/' "$page" >stale
    ! cmp -s stale "$page" || fail "the page was not made stale"
    "$write" fabinfo stale | diff "$page" -
}

# absent_messages PAGE: prints the parts of the messages in its first columns that no string of the
# product has. `...` stands for what varies.
absent_messages() {
    local part
    find "$SOURCE"/{base,bindings/mpi,coll,launcher,runtime,tools,topo} -name '*.[ch]' \
        -exec cat {} + | cat - "$SOURCE/configure.ac" | tr '\n' ' ' |
        sed -E 's/FAB_SETTING_PREFIX/"FABCOLL_"/g; s/([^\\])" +"/\1/g; s/\\"/"/g' >sources
    grep '^| `' "$1" | cut -d '|' -f 2 | grep -o '`[^`]*`' | tr -d '`' | sed 's/ *\.\.\. */\n/g' |
        while read -r part; do grep -qF -- "$part" sources || echo "$part"; done
}

test_the_messages_of_the_troubleshooting_page_exist() {
    expect_equal "$(absent_messages "$SOURCE/docs/troubleshooting.md")" ""
    echo '| `... is not a setting and has no effect`, `rank ... has gone fishing` | |' >page
    expect_equal "$(absent_messages page)" "has gone fishing"
}

# broken_links PAGE...
broken_links() {
    local page link file
    for page; do
        for link in $(grep -oE '\]\([^):]+\)' "$page" | tr -d '])('); do
            file=$page
            [[ $link == '#'* ]] || file=$(dirname "$page")/${link%#*}
            if [[ $link == *'#'* ]]; then
                sed -n 's/^#\+ //p' "$file" | tr -cd '[:alnum:] _\n-' | tr '[:upper:] ' '[:lower:]-' |
                    grep -qxF "${link#*#}"
            else
                [ -e "$file" ]
            fi || echo "${page##*/}: $link"
        done
    done
}

test_links_lead_somewhere_and_to_every_page() {
    local page
    expect_equal "$(broken_links "$SOURCE/README.md" "$SOURCE"/docs/*.md)" ""
    for page in "$SOURCE"/docs/*.md; do expect_match "$SOURCE/README.md" "\\(docs/${page##*/}\\)"; done
    printf '# A `b`\n[1](page) [2](#a-b) [3](absent) [4](page#c)\n' >page
    expect_equal "$(broken_links page)" $'page: absent\npage: page#c'
}

test_every_tool_has_help_and_the_version() {
    local tool version
    version=$(sed -n 's/^Version: //p' "$BUILD/fabcoll.pc")
    for tool in "${tools[@]}" fabcxx; do
        succeeds "$tool" --help
        expect_match out "^[Uu]sage: $tool "
        succeeds "$tool" --version
        expect_match out "^$tool .*$version$"
    done
}

test_man_pages_are_well_formed_and_have_every_option() {
    need groff
    local tool flag
    for tool in "${tools[@]}"; do
        succeeds groff -man -t -ww -Tascii -P-cbou -rHY=0 -rLL=500n \
            "$(find "$SOURCE"/{launcher,tools} -name "$tool.1")"
        expect_equal "$(<err)" ""
        "$tool" --help >help
        if grep -q '^Each command' help; then
            "$tool" --help | sed -nE 's/^  ([a-z]+) .*/\1/p' | xargs -I {} "$tool" {} --help >>help
        fi
        for flag in --help --version $(grep -oE -- '--[a-z][a-z:-]*[a-z]' help); do
            grep -qwF -- "$flag" out || fail "$tool.1 lacks $flag"
        done
    done
}

run_tests "$@"
