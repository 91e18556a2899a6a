<?xml version="1.0"?>
<package format="3">
  <name>davis_nodes</name>
  <version>0.1.0</version>
  <description>Thin rclpy nodes that wire the core to topics.</description>
  <maintainer email="maintainers@example.org">The DAVIS maintainers</maintainer>
  <license>Apache-2.0</license>


  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>davis_core</exec_depend>
  <exec_depend>davis_hardware</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>python3-msgspec-pip</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rmw_fastrtps_cpp</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
