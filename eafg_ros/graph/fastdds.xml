<?xml version="1.0"?>
<!-- A frame overflows Fast DDS's buffers, and by default what was lost is asked for again only after 3 s. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <data_writer profile_name="eafg" is_default_profile="true">
    <times>
      <heartbeatPeriod>
        <sec>0</sec>
        <nanosec>30000000</nanosec>
      </heartbeatPeriod>
    </times>
  </data_writer>
</profiles>
