#!/bin/bash
# fabtopo fabric: the readers, and what is flagged.
# shellcheck source=tests/topo/common.sh
. "$(dirname "$0")/common.sh"

COUNTS='[.switches, .leaves, .hosts, .rails]'
FLAGS='[.miswired, .slow, .missing | map([.from, .to])]'

# expect_facts FILE FILTER EXPECTED
expect_facts() {
    succeeds fabtopo fabric "$1" --json
    expect_json "$2" "$3"
}

# Lists the links of 8 hosts with 2 rails, 4 hosts to a leaf, and two links from each leaf to each
# of 2 spines, as: FROM DEVICE TO SPEED. Switches have "-" for a device.
links() {
    local host leaf spine
    for host in {0..7}; do
        echo "n$host HCA-1 leaf$((host < 4 ? 0 : 2)) HDR"
        echo "n$host HCA-2 leaf$((host < 4 ? 1 : 3)) HDR"
    done
    for leaf in {0..3}; do
        for spine in 0 0 1 1; do echo "leaf$leaf - spine$spine HDR"; done
    done
}

# as_dump records|ports: writes such a list as ibnetdiscover would.
as_dump() {
    awk -v form="$1" '
        function meet(name) { if (!(name in guid)) { guid[name] = ++nodes; named[nodes] = name } }
        function kind(name, word, other) { return name ~ /^(leaf|spine)/ ? word : other }
        function id(name) { return sprintf("\"%s-%016x\"", kind(name, "S", "H"), guid[name]) }
        function end(name, port) {
            return sprintf("%s %5d %2d 0x%016x", kind(name, "SW", "CA"), guid[name], port, guid[name])
        }
        function half(a, p, b, q, speed) {
            if (form == "ports")
                lines[a] = lines[a] sprintf("%s 4x %s - %s ( \047%s\047 - \047%s\047 )\n",
                                            end(a, p), speed, end(b, q), a, b)
            else
                lines[a] = lines[a] sprintf("[%d]\t%s[%d]\t\t# \"%s\" lid 1 4x%s\n",
                                            p, id(b), q, b, speed)
        }
        {
            from = $2 == "-" ? $1 : $1 " " $2
            meet(from); meet($3)
            p = ++used[from]; q = ++used[$3]
            half(from, p, $3, q, $4); half($3, q, from, p, $4)
        }
        END {
            for (i = 1; i <= nodes; i++) {
                if (form != "ports")
                    printf "\nvendid=0x2c9\n%s\t40 %s\t\t# \"%s\"\n",
                        kind(named[i], "Switch", "Ca"), id(named[i]), named[i]
                printf "%s", lines[named[i]]
            }
        }'
}

# expect_flags SED-SCRIPT EXPECTED: for the fabric with that fault, in both forms.
expect_flags() {
    local form
    for form in records ports; do
        links | sed "$1" | as_dump $form >dump
        expect_facts dump "$FLAGS" "$2"
    done
}

test_a_sound_fabric_has_no_flags() {
    expect_flags '' '[[],[],[]]'
    expect_json "$COUNTS" '[6,4,8,2]'
    expect_json '[.host_links, .switch_links, .wiring[5].leaves]' '[16,16,["leaf2","leaf3"]]'
    succeeds fabtopo fabric dump
    expect_match out '^hosts +8: 8 with 2 rails$'
}

test_miswired_links_are_flagged() {
    expect_flags '/^n1 HCA-1/s/leaf0/leaf1/; /^n1 HCA-2/s/leaf1/leaf0/' \
        '[[["n1","leaf1"],["n1","leaf0"]],[],[]]'
    expect_flags '/^n1 HCA-1/s/leaf0/leaf2/' '[[["n1","leaf2"]],[],[]]'
    expect_flags '1i leaf0 - leaf3 HDR' '[[["leaf0","leaf3"]],[],[]]'
}

test_slow_links_are_flagged() {
    expect_flags '/^n6 HCA-2/s/HDR/EDR/; 17s/HDR/FDR10/' '[[],[["n6","leaf3"],["leaf0","spine0"]],[]]'
    succeeds fabtopo fabric dump
    expect_match out '^slow +n6 to leaf3 port 3 runs at 100 Gbit/s; most hosts have 200 Gbit/s$'
    expect_match out 'runs at 40 Gbit/s'
}

test_missing_links_are_flagged() {
    expect_flags '/^n2 HCA-1/d; 17d; /^leaf3 - spine1/d' \
        '[[],[],[["n2",null],["leaf0","spine0"],["leaf3","spine1"]]]'
    expect_json '.wiring[2].leaves' '[null,"leaf1"]'
    expect_flags '/^leaf2 - /d' '[[],[],[["leaf2",null]]]'
}

test_rails_on_one_leaf_are_not_miswired() {
    expect_flags '/HCA-2/s/leaf1/leaf0/; /HCA-2/s/leaf3/leaf2/; /^leaf[13]/d' '[[],[],[]]'
    expect_json "$COUNTS" '[4,2,8,2]'
}

test_hosts_that_share_a_name_count_as_unnamed() {
    links | as_dump records | sed -E 's/"n[01] /"localhost /' >dump
    expect_facts dump '[.hosts, .unnamed_ports]' '[6,4]'
}

test_a_broken_dump_is_refused() {
    links | as_dump records >dump
    head -n 14 dump >short
    refuses 1 'short: .*not listed; the file may have been cut short' fabtopo fabric short
    sed '4s/"\[1\]/"/' dump >bad
    refuses 1 'bad:4: a link must read' fabtopo fabric bad
    sed '4s/"\[1\]/"[2]/' dump >bad
    refuses 1 'linked to two different ports' fabtopo fabric bad
}

test_topology_conf_reads_as_people_write_it() {
    printf '%s\n' 'SwitchName=s0 Nodes=n[01-03],gpu' 'SwitchName=s1 Nodes=n[04-05]' \
        'SwitchName=top Switches=s[0-1]' >clean
    succeeds fabtopo fabric clean --json
    expect_json "$COUNTS" '[3,2,6,1]'
    mv out expected

    printf '\xef\xbb\xbf# Our cluster\r\n\r\n  switchname = s0\tNODES = "n[01-03], \\\r\n' >messy
    printf ' gpu,n01" LinkSpeed=100 # rack 1\r\nSwitchName=s1 Nodes=n04,n05,\r\n' >>messy
    printf 'SwitchName=top Switches=s0,s1,s0' >>messy
    printf '%s\n' 'SwitchName=s0 Level=0 LinkSpeed=1 Nodes=gpu,n[01-03]' \
        'SwitchName=s1 Level=0 LinkSpeed=1 Nodes=n[04-05]' \
        'SwitchName=top Level=1 LinkSpeed=1 Nodes=gpu,n[01-05] Switches=s[0-1]' >scontrol
    iconv -t UTF-16 clean >wide
    for file in messy scontrol wide; do
        succeeds fabtopo fabric $file --json
        cmp out expected
    done
}

test_blocks_are_leaves() {
    printf '%s\n' 'BlockName=b1 Nodes=n[1-4]' 'BlockName=b2 Nodes=n[5-8]' 'BlockSizes=4,8' >conf
    expect_facts conf "$COUNTS" '[2,2,8,1]'
}

test_a_map_of_guids_names_hosts() {
    printf '%s\n' 'SwitchName=a Nodes=0x11,0x21' 'SwitchName=b Nodes=0x12,0x22' >conf
    printf '%s\n' 'n1: 0x11' 'n1: 0x12' 'n2: 0x21' 'n2: 0x22' >map
    refuses 1 'maps 2 hosts to 4 port GUIDs' fabtopo fabric map
    cat conf map >both
    expect_facts both "$COUNTS" '[2,2,2,2]'
}

# refuses_conf REGEX LINE: where the line follows a good one.
refuses_conf() {
    printf '%s\n' 'SwitchName=s0 Nodes=n0' "${@:2}" >conf
    refuses 1 "$1" fabtopo fabric conf
}

test_a_bad_topology_conf_is_refused_with_its_line() {
    refuses_conf 'conf:2: .*"s9" is listed but never defined' 'SwitchName=top Switches=s0,s9'
    refuses_conf 'conf:2: s0 was already defined' 'SwitchName=s0 Nodes=n1'
    refuses_conf 'conf:2: "Node" is not a key' 'SwitchName=s1 Node=n1'
    refuses_conf 'conf:2: .*neither Nodes nor Switches' 'SwitchName=s1'
    refuses_conf 'conf:2: .*runs backwards' 'SwitchName=s1 Nodes=n[4-1]'
    refuses_conf 'conf:2: .*put commas between' 'SwitchName=s1 Nodes=n1 n2'
    refuses_conf 'conf:2: .*lists itself' 'SwitchName=s1 Switches=s1'
    refuses_conf 'conf:2: .*not both' 'BlockName=b Nodes=n1'
    refuses_conf 'conf:2: Include is not followed' 'Include more.conf'
    echo '- topology: t' >yaml
    refuses 1 'topology.yaml, which is not read' fabtopo fabric yaml
    echo '<system version="1"/>' >xml
    refuses 1 'describes a host and not a fabric' fabtopo fabric xml
}

test_limits_are_stated() {
    refuses_conf 'limit of 65536 names' 'SwitchName=s1 Nodes=n[1-999999999]'
    refuses_conf 'limit of 262144 host ports' SwitchName=s{1..99}' Nodes=n[1-60000]'
    refuses_conf 'n0 is past the limit of 64 ports' SwitchName=s{1..64}' Nodes=n0'
    seq -f 'SwitchName=s%g Nodes=n' 16385 >conf
    refuses 1 'limit of 16384 switches' fabtopo fabric conf
}

test_real_topology_confs_give_their_facts() {
    need_samples
    expect_facts "$SAMPLES/slurm/tara.conf" "$COUNTS" '[5,4,10,1]'
    expect_facts "$SAMPLES/slurm/x5.conf" "$COUNTS" '[11,6,89,1]'
    expect_facts "$SAMPLES/slurm/azure-tree.conf" "$COUNTS" '[6,5,16,1]'
    expect_facts "$SAMPLES/slurm/azure-block.conf" "$COUNTS" '[4,4,72,1]'
    expect_facts "$SAMPLES/slurm/azure-guids.conf" "$COUNTS" '[49,40,128,1]'
    refuses 1 'maps 16 hosts to 128 port GUIDs' fabtopo fabric "$SAMPLES/slurm/azure-guids-hosts.txt"
    awk 1 "$SAMPLES"/slurm/azure-guids{.conf,-hosts.txt} >both
    expect_facts both "$COUNTS" '[49,40,16,8]'
}

test_real_dumps_give_their_facts() {
    need_samples
    expect_facts "$SAMPLES/ibnetdiscover/x5-qdr.txt" "$COUNTS + [.unnamed_ports]" '[11,6,89,1,89]'
    expect_facts "$SAMPLES/ibnetdiscover/plafrim-ports.txt" "$COUNTS" '[9,7,125,1]'
    expect_facts "$SAMPLES/ibnetdiscover/dgx-ndr-4rail.txt" "$COUNTS" '[40,31,122,4]'
    expect_json '[.adapters, .aggregation_nodes, .unnamed_ports]' '[582,40,69]'
    expect_json '[.wiring[] | select(.name | test("dgx")).rails] | group_by(.) | map([.[0], length])' \
        '[[3,10],[4,109]]'
    expect_json '[.miswired[].from] | unique' '["b08-p1-dgx-08-c01"]'
}

run_tests "$@"
