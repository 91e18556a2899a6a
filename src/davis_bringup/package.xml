<?xml version="1.0"?>
<package format="3">
  <name>davis_bringup</name>
  <version>0.1.0</version>
  <description>The node graph, its launch glue and the `davis` command.</description>
  <maintainer email="maintainers@example.org">The DAVIS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>davis_core</exec_depend>
  <exec_depend>davis_eval</exec_depend>
  <exec_depend>davis_hardware</exec_depend>
  <exec_depend>davis_nodes</exec_depend>
  <exec_depend>davis_sim</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>python3-msgspec-pip</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-onnx-pip</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-psutil</exec_depend>
  <exec_depend>python3-unitree-sdk2py-pip</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
