<?xml version="1.0"?>
<package format="3">
  <name>davis_sim</name>
  <version>0.1.0</version>
  <description>Simulated worlds, and the simulated robot's end of each link.</description>
  <maintainer email="maintainers@example.org">The DAVIS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>davis_core</exec_depend>
  <exec_depend>davis_hardware</exec_depend>
  <exec_depend>davis_nodes</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>libosmesa6-dev</exec_depend>
  <exec_depend>python3-msgspec-pip</exec_depend>
  <exec_depend>python3-mujoco-pip</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-unitree-sdk2py-pip</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
