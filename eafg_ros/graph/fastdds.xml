<?xml version="1.0"?>
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <!-- Listen on UDP only. A process killed while it holds a lock in shared memory hangs all who write to it. -->
  <participant profile_name="eafg_participant" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList>
        <locator>
          <udpv4/>
        </locator>
      </defaultUnicastLocatorList>
      <listenSocketBufferSize>4194304</listenSocketBufferSize>
    </rtps>
  </participant>
  <!-- A frame overflows the buffers, and by default what was lost is asked for again only after 3 s. -->
  <data_writer profile_name="eafg_writer" is_default_profile="true">
    <times>
      <heartbeatPeriod>
        <sec>0</sec>
        <nanosec>30000000</nanosec>
      </heartbeatPeriod>
    </times>
  </data_writer>
</profiles>
