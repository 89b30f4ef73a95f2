/* Topology files of every format, and what a job then asks of the host or the fabric. */
#include "tests/fuzz/fuzz.h"

#include "topo/aggregation.h"
#include "topo/fabric/fabric.h"
#include "topo/host/choice.h"
#include "topo/host/read.h"

enum { HOSTS_TO_SEAT = 12 };

static void use_fabric(const struct fab_fabric *fabric)
{
    fuzz_note("%d switches, %d cables, %d hosts, %d rails", fabric->switch_count,
              fabric->cable_count, fabric->host_count, fabric->rails);
    for (int i = 0; i < fabric->port_count; i++)
        fuzz_require(fabric->ports[i].rail >= 0 && fabric->ports[i].rail < fabric->rails);

    const char *names[HOSTS_TO_SEAT + 1] = {"no such host"};
    int count = 1, unknown;
    for (int i = 0; i < fabric->host_count; i++) {
        fuzz_require(fab_fabric_find_host(fabric, fabric->hosts[i].name) == i);
        if (count <= HOSTS_TO_SEAT)
            names[count++] = fabric->hosts[i].name;
    }
    struct fab_seat seats[FAB_LENGTH(names)];
    fuzz_require(fab_fabric_seat_hosts(fabric, names, count, seats, &unknown) == FAB_OK);
    fuzz_require(unknown <= 1 && fab_fabric_find_beside(fabric, names[1], names, count) >= 0);
}

static void use_host(const struct fab_host *host)
{
    fuzz_note("%d GPUs, %d NICs", host->gpu_count, host->nic_count);
    bool nics[FAB_HOST_NICS_MAX];
    int places[FAB_HOST_GPUS_MAX], chosen[FAB_HOST_GPUS_MAX];
    for (int i = 0; i < host->gpu_count; i++)
        places[i] = host->gpus[i].device.place;
    fab_choice_candidates(host, nics);
    fab_choice_keep_best(host, nics);
    fab_choice_share(host, nics, places, host->gpu_count, chosen);
    for (int i = 0; i < host->gpu_count; i++)
        fuzz_note("%s: %s", host->gpus[i].device.name,
                  chosen[i] < 0 ? "none" : host->nics[chosen[i]].device.name);
}

void fuzz_target(void)
{
    /* While there is one, hwloc keeps its plugins loaded, which is most of a run's time. */
    static hwloc_topology_t idle;
    fuzz_require(idle || hwloc_topology_init(&idle) == 0);

    struct fab_topo_file file;
    struct fab_fabric *fabric = NULL;
    struct fab_host host = {0};
    if (!fuzz_accepts(fab_topo_file_read(&file, fuzz_file())))
        return;
    if (fab_topo_format_is_host(file.format)) {
        if (fuzz_accepts(fab_host_parse(&host, &file)))
            use_host(&host);
    } else if (fuzz_accepts(fab_fabric_parse(&file, &fabric))) {
        use_fabric(fabric);
    }
    fab_host_destroy(&host);
    fab_fabric_free(fabric);
    fab_topo_file_destroy(&file);
}

#define SETS(mask)                                                                                 \
    " cpuset='" mask "' complete_cpuset='" mask "' nodeset='0x1' complete_nodeset='0x1'"

#define MACHINE                                                                                    \
    "<topology version='2.0'><object type='Machine'" SETS(                                         \
        "0x3") ">\n"                                                                               \
               "<object type='NUMANode' os_index='0'" SETS(                                        \
                   "0x3") "/>\n"                                                                   \
                          "<object type='PU' os_index='0'" SETS("0x1") "/>\n"

static void fabrics(void)
{
    fuzz_print("SwitchName=a Nodes=n[1-2], 0x1f\nSwitchName=b Nodes=\"n[1-2]\" LinkSpeed=1\n"
               "SwitchName=c Nodes=n3,\\\nn4.x\nSwitchName=top Switches=a,b,c # all\nn3: 0x1f\n");
    fuzz_sample("topology.conf", "4 switches, 3 cables, 4 hosts, 2 rails\n");
    fuzz_print("BlockName=b1 Nodes=n[1-2]\nBlockName=b2 Nodes=n[3-4]\nBlockSizes=2\n");
    fuzz_sample("blocks", "3 switches, 2 cables, 4 hosts, 1 rails\n");
    fuzz_print("Switch 8 \"S-1\" # \"MF0;leaf:X/U1\" lid 1\n"
               "[1] \"H-1\"[1](a1) # \"n1 mlx5_0\" lid 2 4xHDR\n"
               "[2] \"H-2\"[1](a2) # \"n2 HCA-1\" lid 3 4xEDR\n"
               "[3] \"S-2\"[1] # \"spine\" 4xNDR\n[4] \"H-3\"[1] # \"Aggregation Node\"\n"
               "Switch 8 \"S-2\" # \"spine\"\n[1] \"S-1\"[3]\n"
               "Ca 1 \"H-1\" # \"n1 mlx5_0\"\n[1](a1) \"S-1\"[1]\n");
    fuzz_sample("ibnetdiscover", "2 switches, 1 cables, 2 hosts, 1 rails\n");
    fuzz_print("CA 1 1 0xa1 4x QDR - SW 9 1 0x10 ( 'n1 HCA-1' - 'leaf' )\n"
               "CA 2 1 0xa2 4x QDR - SW 9 2 0x10 ( 'n1 HCA-2' - 'leaf' )\n"
               "SW 9 3 0x10 4x SDR 'leaf'\n");
    fuzz_sample("ibnetdiscover --ports", "1 switches, 0 cables, 1 hosts, 2 rails\n");
}

static void hosts(void)
{
    fuzz_print("<?xml version='1.0'?><system version='1'><cpu affinity='0000,00ff'>\n"
               "<pci busid='0000:10:00.0' class='0x060400' vendor='0x1000'>\n"
               "<pci busid='0000:11:00.0' class='0x030200'><gpu dev='0'/></pci>\n"
               "<pci busid='12:00.0' class='0x020700'><nic><net name='mlx5_0' speed='9'/></nic>\n"
               "</pci></pci><pci busid='20:00.0' class='0x020700'/></cpu></system>\n");
    fuzz_sample("NCCL XML", "1 GPUs, 1 NICs\ncuda0: mlx5_0\n");
    fuzz_print(MACHINE "<object type='Core' os_index='1'" SETS("0x2") ">\n");
    fuzz_print("<object type='PU' os_index='1'" SETS("0x2") "/></object>\n");
    fuzz_print("<object type='Bridge' bridge_type='0-1' depth='0' bridge_pci='0000:[10-15]'>\n"
               "<object type='PCIDev' pci_busid='0000:11:00.0' pci_type='0302 [10de:1] [0:0] 00'>\n"
               "<object type='OSDev' name='cuda0' osdev_type='5'/></object>\n"
               "<object type='PCIDev' pci_busid='0000:12:00.0' pci_type='0207 [15b3:1] [0:0] 00'>\n"
               "<object type='OSDev' name='ib0' osdev_type='2'><info name='Port' value='1'/>\n"
               "</object><object type='OSDev' name='mlx5_0' osdev_type='3'>\n"
               "<info name='Port1State' value='4'/></object></object></object>\n"
               "</object></topology>\n");
    fuzz_sample("hwloc XML", "1 GPUs, 2 NICs\ncuda0: mlx5_0\n");
    fuzz_print("<topology><object type='Machine' cpuset='0x1' complete_cpuset='0x1'>\n"
               "<object type='Socket' cpuset='0x1' complete_cpuset='0x1'>\n"
               "<object type='Cache' depth='2' cpuset='0x1' complete_cpuset='0x1'>\n"
               "<object type='PU' os_index='0' cpuset='0x1' complete_cpuset='0x1'/>\n"
               "</object></object></object></topology>\n");
    fuzz_sample("hwloc XML of version 1", "0 GPUs, 0 NICs\n");
}

static void limits(void)
{
    fuzz_print("SwitchName=s Nodes=n\n");
    fuzz_repeat(64 * FAB_MIB / 64,
                "#                                                              \n");
    fuzz_sample("a file past its size", "larger than the limit of 67108864 bytes");

    /* Each such line took a moment, and there was no end to them. */
    for (int line = 0; line < 17; line++) {
        fuzz_print("\nSwitchName=");
        fuzz_repeat(line + 1, "s");
        fuzz_print(" Nodes=n");
        fuzz_repeat(2, "[1,1,1,1]");
        fuzz_print("[1");
        fuzz_repeat(4095, ",1");
        fuzz_print("]");
    }
    fuzz_sample("names that only repeat", "limit of 1048576 names in its lists");

    fuzz_print("SwitchName=s Nodes=n\n");
    fuzz_repeat(FAB_FABRIC_LINKS_MAX + 1, "n: 0x%\n");
    fuzz_sample("too many named GUIDs", "limit of 262144 named GUIDs");

    fuzz_repeat(513, "SwitchName=leaf% Nodes=n%\nSwitchName=spine% Switches=leaf[0-512]\n");
    fuzz_sample("too many cables", "limit of 262144 links between switches");

    fuzz_repeat(FAB_FABRIC_LINKS_MAX + 2 * FAB_FABRIC_SWITCHES_MAX + 1, "Ca 1 \"H-%\"\n");
    fuzz_sample("too many nodes", "limit of 294912 nodes");

    /* It was copied for each of its ports. */
    fuzz_print("Ca 1 \"");
    fuzz_repeat(FAB_FABRIC_NAME_MAX + 1, "H");
    fuzz_print("\"\n");
    fuzz_sample("a long id", "longer than the limit of 255 characters");

    fuzz_print("<system>");
    fuzz_repeat(FAB_MIB, "                ");
    fuzz_sample("XML past its size", "larger than the limit of 16777216 bytes");

    fuzz_print("<system><cpu>");
    fuzz_repeat(FAB_HOST_NICS_MAX + 1, "<nic><net name='mlx5_%'/></nic>");
    fuzz_print("</cpu></system>");
    fuzz_sample("too many NICs", "limit of 1024 NICs");

    fuzz_print(MACHINE "<object type='PU' os_index='65536'" SETS("0x2") "/></object></topology>");
    fuzz_sample("a processor past the last", "needs an os_index from 0 to 65535");

    fuzz_print("<system><cpu");
    fuzz_repeat(100000, " a%=''");
    fuzz_print("/></system>");
    fuzz_sample("too many attributes", "limit of 256 attributes");

    fuzz_print("<!DOCTYPE system [<!ATTLIST cpu a CDATA 'b'>]><system><cpu/></system>");
    fuzz_sample("declared attributes", "declarations are not read");

    fuzz_print("<system>");
    fuzz_repeat(1 << 18, "<cpu/>");
    fuzz_sample("too many tags", "limit of 262144 tags");

    fuzz_print(MACHINE);
    fuzz_repeat(8192, "<object type='Misc'/>");
    fuzz_print("</object></topology>");
    fuzz_sample("too many objects in one", "limit of 8192 objects");

    /* hwloc aborted. */
    fuzz_print(MACHINE "<object type='Misc' allowed_cpuset=',1'/></object></topology>");
    fuzz_sample("a mask that begins with a comma", "the allowed_cpuset \",1\" is not a mask");

    /* hwloc removed the empty machine, and then crashed for want of it. */
    fuzz_print("<topology version='2.0'><object type='Machine' cpuset='0x3' complete_cpuset='0x4'"
               " nodeset='0x1' complete_nodeset='0x1'/></topology>");
    fuzz_sample("a machine with no processor", "line 1: the machine's cpuset and complete_cpuset");

    /* It lost its prefix in the copy for hwloc, and took the place of the one that was checked. */
    fuzz_print(MACHINE "<object type='PU' os_index='1' xmlns:a='a:a'" SETS("0x2"));
    fuzz_print(" a:cpuset=',1' a:os_index='4294967295'/></object></topology>");
    fuzz_sample("attributes in a namespace", "0 GPUs, 0 NICs\n");

    /* hwloc made masks of 512 MiB for it. */
    fuzz_print(MACHINE "<object type='NUMANode'" SETS("0x3") "/></object></topology>");
    fuzz_sample("a node with no index", "line 4: the NUMANode object needs an os_index");

    fuzz_print("<system>");
    fuzz_repeat(2000, "<cpu>");
    fuzz_sample("deep nesting", "depth in document");
}

void fuzz_samples(void)
{
    limits();
    fabrics();
    hosts();
}
