<?xml version="1.0"?>
<package format="3">
  <name>davis_sim</name>
  <version>0.1.0</version>
  <description>Simulated worlds, and the simulated robot's end of each link.</description>
  <maintainer email="maintainers@example.org">The DAVIS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>libosmesa6-dev</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
