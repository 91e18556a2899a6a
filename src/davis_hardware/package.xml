<?xml version="1.0"?>
<package format="3">
  <name>davis_hardware</name>
  <version>0.1.0</version>
  <description>The Unitree link, the head servos, the remote and the camera.</description>
  <maintainer email="maintainers@example.org">The DAVIS maintainers</maintainer>
  <license>Apache-2.0</license>


  <exec_depend>davis_core</exec_depend>
  <exec_depend>python3-cyclonedds-unitree-pip</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pyrealsense2-pip</exec_depend>
  <exec_depend>python3-unitree-sdk2py-pip</exec_depend>

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
