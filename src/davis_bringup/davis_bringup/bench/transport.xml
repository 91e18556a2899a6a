<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS on this machine alone, through shared memory as on a robot. A segment must hold whole 848x480 frames. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>memory</transport_id>
      <type>SHM</type>
      <maxMessageSize>1000000</maxMessageSize>
      <maxInitialPeersRange>16</maxInitialPeersRange>
      <segment_size>4000000</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="memory" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>memory</transport_id></userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
