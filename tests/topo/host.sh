#!/bin/bash
# fabtopo host, on made-up hosts, on real ones and on bad files; and fabrun --topology.
# shellcheck source=tests/topo/common.sh
. "$(dirname "$0")/common.sh"

HOST=$SOURCE/tests/topo/host.xml

# shows FILE EXPECTED: NAME=NEAREST,NEAREST>CHOSEN for each GPU, with the common parts of names cut.
shows() {
    succeeds fabtopo host --json "$1"
    expect_json '[.gpus[] | "\(.name)=\(.nearest_nics | join(","))>\(.nic // "")"] | join(" ") |
        gsub("mlx5_|:00:00\\.0|0000:|:1b\\.0"; "")' "$2"
}

# repeated FORMAT FIRST LAST: the format for each number, with spaces between.
repeated() {
    local n words=()
    for ((n = $2; n <= $3; n++)); do words+=("${1//%/$n}"); done
    echo "${words[*]}"
}

test_dead_ports_and_other_link_layers_are_passed_over_and_ties_shared() {
    shows "$HOST" 'cuda0=0,1>2 cuda1=9,10>9 cuda2=9,10>10'
    expect_json '[.gpus[].busid] | join(" ")' '0000:11:00.0 0000:80:02.0 0000:80:01.0'
    expect_json '.nics[1]' \
        '{"name":"mlx5_1","busid":"0000:13:00.0","link_layer":"ethernet","down":false,"usable":false}'
    succeeds fabtopo host "$HOST"
    expect_match out '^cuda0 +0000:11:00.0 +mlx5_2 +host bridge +mlx5_0 \(down\), mlx5_1$'
    expect_match out '^mlx5_1 +0000:13:00.0 +Ethernet +no: others are InfiniBand$'
}

test_with_every_port_dead_no_gpu_gets_one() {
    sed 's/State" value="4"/State" value="1"/; /mlx5_9/d' "$HOST" >dead.xml
    shows dead.xml 'cuda0=0,1> cuda1=10> cuda2=10>'
}

test_the_live_host() {
    succeeds fabtopo host --json
    expect_json '[.format, (.gpus, .nics | type)]' '[1,"array","array"]'
    HWLOC_XMLFILE=/nonexistent refuses 1 'HWLOC_XMLFILE /nonexistent' fabtopo host
}

test_files_as_people_save_them_read_the_same() {
    local file
    succeeds fabtopo host "$HOST"
    mv out clean
    sed 's/$/\r/; s/UTF-8/UTF-16/' "$HOST" | iconv -t UTF-16 >windows
    { printf '\xef\xbb\xbf\n\n' && tr '"' "'" <"$HOST"; } >pasted
    tail -n +3 "$HOST" | tr -d '\n' >one-line
    sed -E 's/<object (type="[A-Za-z]*") ([a-z_]*="[^"]*")/<object \2 \1/' "$HOST" >reordered
    sed $'s/made-up/caf\xe9/' "$HOST" >latin-1
    for file in windows pasted one-line reordered latin-1; do
        succeeds fabtopo host "$file"
        diff clean out
    done
}

test_names_stay_text_in_json() {
    echo '<system><cpu><gpu/><nic><net name="a&quot;\&lt;b"/></nic></cpu></system>' >odd.xml
    succeeds fabtopo host --json odd.xml
    expect_json '.gpus[0] | .nic, .busid' $'a"\\<b\nnull'
}

test_bad_files_are_refused_with_the_cause() {
    # bad REGEX: the file comes on standard input.
    bad() {
        cat >bad
        refuses 1 "$1" fabtopo host bad
    }
    refuses 1 'cannot open the topology file absent' fabtopo host absent
    refuses 1 'Is a directory' fabtopo host .
    refuses 1 'larger than the limit' fabtopo host /dev/zero
    refuses 2 '"b" is a word too many' fabtopo host a b
    refuses 2 '"--jsn" is not an option' fabtopo host --jsn
    bad 'is empty' </dev/null
    bad 'not hwloc XML, NCCL XML, a Slurm' <<<'h1 slots=8'
    bad 'begins with <html>' <<<'<!-- <system> --><html/>'
    bad 'describes a fabric' <<<'SwitchName=s0 Nodes=h1'
    head -n 20 "$HOST" | bad 'line 2[01]: Premature end'
    sed 's/version="2.0"/version="3.0"/' "$HOST" | bad 'XML version, 3.0, is newer than hwloc'
    sed '7s/ complete_cpuset="0x1"//' "$HOST" | bad 'line 7: the Package object has no complete_cpuset'
    sed 's/"Package"/"Parcel"/' "$HOST" | bad 'hwloc .* refuses it'
    sed 's/"Machine"/"NUMANode"/' "$HOST" | bad 'line 6: a NUMANode object cannot be there'
    bad 'has no <object>' <<<'<topology version="2.0"/>'
    bad 'has no <cpu>' <<<'<system version="1"/>'
    bad 'busid of <pci> is "3b"' <<<'<system><cpu><pci busid="3b"/></cpu></system>'
    bad 'affinity of <cpu> is "0-7"' <<<'<system><cpu affinity="0-7"/></system>'
    bad 'two GPUs at 0000:3b:00.0' <<<'<system><cpu><pci busid="3B:00.0" class="0x030200"/>
        <pci busid="0000:3b:00.0" class="0x030200"/></cpu></system>'
    bad 'limit of 256 GPUs' <<<"<system><cpu>$(repeated '<gpu/>' 0 256)</cpu></system>"
    bad 'depth' <<<"<system>$(repeated '<cpu>' 1 300)"
    bad 'declares an entity' <<<"<!DOCTYPE system [<!ENTITY e SYSTEM '$HOST'>]><system>&e;</system>"
}

test_real_hosts_in_hwloc_xml() {
    need_samples
    local in=$SAMPLES/hwloc
    shows "$in/lenovo-sd665-4xh200.xml" 'cuda0=0>4 cuda1=3>5 cuda2=4>4 cuda3=5>5'
    expect_json '[.nics[] | select(.link_layer == "ethernet").name]' '["mlx5_1","mlx5_2"]'
    shows "$in/lassen-4xv100.xml" 'cuda0=0,1>0 cuda1=0,1>1 cuda2=2,3>2 cuda3=2,3>3'
    shows "$in/sierra-4xv100-v1.xml" 'cuda0=0,1>0 cuda1=0,1>1 cuda2=2,3>2 cuda3=2,3>3'
    shows "$in/corona-8xamd-v1.xml" "$(repeated 'rsmi%=0>0' 0 7)"
    shows "$in/pascal-2xp100.xml" 'cuda0=0>0 cuda1=0>0'
    shows "$in/ulna-arm64-v1.xml" 'card1=0,1,2>0 card2=3>3'
    shows "$in/aws-g4dn-8xt4.xml" "$(repeated 'cuda%=rdmap197s0>rdmap197s0' 0 7)"
    shows "$in/tioga-8xmi250x.xml" "$(for n in {0..7}; do echo "rsmi$n=hsi$((n / 2))>hsi$((n / 2))"; done | xargs)"
    shows "$in/dgx2-16xv100.xml" "$(repeated 'nvml%=>' 0 15)"
    shows "$in/power8-4xp100.xml" "$(repeated 'cuda%=>' 0 3)"
    refuses 1 'XML version, 3.0, is newer than hwloc' fabtopo host "$in/dgx2-16xv100-v3.xml"
}

test_real_hosts_in_nccl_xml() {
    need_samples
    local in=$SAMPLES/nccl buses=(10 20 90 a0) nics=(0 1 2 3 4 5 7 8)
    shows "$in/azure-ndv2.xml" "$(repeated 'cuda%=0101>0101' 0 7)"
    shows "$in/azure-ndv4.xml" \
        "$(for n in {0..7}; do echo "cuda$n=010$((n / 2 * 2 + 1)),010$((n / 2 * 2 + 2))>010$((n + 1))"; done | xargs)"
    shows "$in/azure-ndv5.xml" "$(for n in {1..8}; do echo "cuda$((n - 1))=010$n>010$n"; done | xargs)"
    shows "$in/aws-p4d.xml" "$(for n in {0..7}; do echo "cuda$n=${buses[n / 2]}>${buses[n / 2]}"; done | xargs)"
    shows "$in/amd-8gpu-8nic.xml" "$(repeated 'gpu%=%>%' 0 7)"
    shows "$in/amd-16gpu-8nic.xml" "$(for n in {0..15}; do echo "gpu$n=${nics[n / 2]}>${nics[n / 2]}"; done | xargs)"
}

test_fabrun_passes_on_absolute_paths() {
    echo 'SwitchName=s0 Nodes=h1' >'my fabric'
    succeeds fabrun -np 1 --wdir / --topology "my fabric, $HOST" printenv FABCOLL_TOPOLOGY
    expect_equal "$(cat out)" "$HOST,$PWD/my fabric"
    FABCOLL_TOPOLOGY=other succeeds fabrun -np 1 --topology 'my fabric' --topology="$HOST" \
        printenv FABCOLL_TOPOLOGY
    expect_equal "$(cat out)" "$HOST,$PWD/my fabric"
}

test_fabrun_refuses_a_bad_file_before_starting() {
    head -n 20 "$HOST" >cut.xml
    echo 'SwitchName=s0 Nodes=h[1-' >cut.conf
    refuses 2 'cannot open the topology file absent' fabrun -np 1 --topology absent echo started
    refuses 2 'cut.xml .*line 2[01]' fabrun -np 1 --topology cut.xml echo started
    refuses 2 'cut.conf' fabrun -np 1 --topology cut.conf echo started
    refuses 2 'both describe a host' fabrun -np 1 --topology "$HOST,$HOST" echo started
    refuses 2 'names no file' fabrun -np 1 --topology , echo started
    refuses 2 'not a regular file' fabrun -np 1 --topology <(cat "$HOST") echo started
    mkdir a,b
    cp "$HOST" a,b
    cd a,b
    refuses 2 'has a comma' fabrun -np 1 --topology host.xml echo started
}

run_tests "$@"
