<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<!-- A made-up host. On socket 0, cuda0 shares a switch with a dead port and a RoCE port, and there
     is a management VGA chip. On socket 1, cuda1 and cuda2 tie for two InfiniBand ports. -->
<topology version="2.0">
  <object type="Machine" cpuset="0x3" complete_cpuset="0x3" nodeset="0x3" complete_nodeset="0x3">
    <object type="Package" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
      <object type="NUMANode" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
      <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
      <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[10-15]">
        <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[11-13]" pci_busid="0000:10:01.0" pci_type="0604 [1000:c010] [0000:0000] 00">
          <object type="PCIDev" pci_busid="0000:11:00.0" pci_type="0302 [10de:20b0] [0000:0000] 00">
            <object type="OSDev" name="nvml0" osdev_type="1"/>
            <object type="OSDev" name="cuda0" osdev_type="5"/>
          </object>
          <object type="PCIDev" pci_busid="0000:12:00.0" pci_type="0207 [15b3:101b] [0000:0000] 00">
            <object type="OSDev" name="mlx5_0" osdev_type="3">
              <info name="Port1State" value="1"/>
            </object>
          </object>
          <object type="PCIDev" pci_busid="0000:13:00.0" pci_type="0280 [15b3:1003] [0000:0000] 00">
            <object type="OSDev" name="eth1" osdev_type="2">
              <info name="Address" value="02:00:00:00:00:01"/>
              <info name="Port" value="1"/>
            </object>
            <object type="OSDev" name="mlx5_1" osdev_type="3">
              <info name="Port1State" value="4"/>
              <info name="Port1LID" value="0x1"/>
            </object>
          </object>
        </object>
        <object type="PCIDev" pci_busid="0000:10:02.0" pci_type="0300 [1a03:2000] [0000:0000] 00"/>
        <object type="PCIDev" pci_busid="0000:10:03.0" pci_type="0207 [15b3:101b] [0000:0000] 00">
          <object type="OSDev" name="mlx5_2" osdev_type="3">
            <info name="Port1State" value="4"/>
          </object>
        </object>
      </object>
    </object>
    <object type="Package" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2">
      <object type="NUMANode" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2"/>
      <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2"/>
      <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[80-80]">
        <object type="PCIDev" pci_busid="0000:80:01.0" pci_type="0302 [10de:20b0] [0000:0000] 00">
          <object type="OSDev" name="cuda2" osdev_type="5"/>
        </object>
        <object type="PCIDev" pci_busid="0000:80:02.0" pci_type="0302 [10de:20b0] [0000:0000] 00">
          <object type="OSDev" name="cuda1" osdev_type="5"/>
        </object>
        <object type="PCIDev" pci_busid="0000:80:03.0" pci_type="0207 [15b3:101b] [0000:0000] 00">
          <object type="OSDev" name="mlx5_10" osdev_type="3">
            <info name="Port1State" value="1"/>
            <info name="Port2State" value="4"/>
          </object>
        </object>
        <object type="PCIDev" pci_busid="0000:80:04.0" pci_type="0207 [15b3:101b] [0000:0000] 00">
          <object type="OSDev" name="mlx5_9" osdev_type="3"/>
        </object>
      </object>
    </object>
  </object>
</topology>
