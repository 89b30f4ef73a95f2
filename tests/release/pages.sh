# shellcheck shell=bash
# Takes the manual's pages apart.

# fenced_block LANGUAGE NUMBER PAGE: counted from 1. It fails if there is no such block.
fenced_block() {
    awk -v opening="\`\`\`$1" -v wanted="$2" '
        /^```/ { inside = $0 == opening && ++seen == wanted; next }
        inside { print }
        END { exit seen < wanted }' "$3"
}

# shell_lines PAGE: those of indented and of `sh` blocks, both commands and what they print.
shell_lines() {
    awk '/^```/ { fence = fence ? "" : $0; next }
         fence == "```sh" || !fence && sub(/^    /, "")' "$1"
}
