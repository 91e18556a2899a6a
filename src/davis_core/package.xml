<?xml version="1.0"?>
<package format="3">
  <name>davis_core</name>
  <version>0.1.0</version>
  <description>The robot, its observations, models and safety rules, free of ROS, the SDK and any simulator.</description>
  <maintainer email="maintainers@example.org">The DAVIS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-msgspec-pip</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-onnx-pip</exec_depend>
  <exec_depend>python3-onnxruntime-pip</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
