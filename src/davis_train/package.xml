<?xml version="1.0"?>
<package format="3">
  <name>davis_train</name>
  <version>0.1.0</version>
  <description>The trainer: JAX throughout. A robot never installs it.</description>
  <maintainer email="maintainers@example.org">The DAVIS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>davis_core</exec_depend>
  <exec_depend>davis_sim</exec_depend>
  <exec_depend>python3-jax-pip</exec_depend>
  <exec_depend>python3-msgspec-pip</exec_depend>
  <exec_depend>python3-mujoco-pip</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-onnx-pip</exec_depend>
  <exec_depend>python3-optax-pip</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-tensorboardX-pip</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
