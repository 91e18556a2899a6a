<?xml version="1.0"?>
<!-- Written by `davis isaac`. -->
<robot name="g1_comp">
  <link name="pelvis">
    <inertial>
      <origin xyz="0 0 -0.07603" />
      <mass value="3.814" />
      <inertia ixx="0.01055488" iyy="0.00931478" izz="0.0079185" ixy="0" ixz="2.1e-06" iyz="0" />
    </inertial>
    <visual>
      <origin xyz="0 0 -0.06" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder radius="0.07" length="0.06" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0 -0.03 -0.06" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.07" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0 0.03 -0.06" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.07" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0 0 -0.06" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder radius="0.07" length="0.06" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.03 -0.06" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.07" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0.03 -0.06" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.07" />
      </geometry>
    </collision>
  </link>
  <link name="left_hip_pitch_link">
    <inertial>
      <origin xyz="0.002741 0.047791 -0.02606" />
      <mass value="1.35" />
      <inertia ixx="0.001811" iyy="0.0014193" izz="0.0012812" ixy="3.68e-05" ixz="-3.44e-05" iyz="0.000171" />
    </inertial>
  </link>
  <joint name="left_hip_pitch_joint" type="revolute">
    <origin xyz="0 0.064452 -0.1027" rpy="0 0 0" />
    <parent link="pelvis" />
    <child link="left_hip_pitch_link" />
    <axis xyz="0 1 0" />
    <limit lower="-2.5307" upper="2.8798" effort="88" velocity="32" />
  </joint>
  <link name="left_hip_roll_link">
    <inertial>
      <origin xyz="0.029812 -0.001045 -0.087934" />
      <mass value="1.52" />
      <inertia ixx="0.0023773" iyy="0.0024123" izz="0.0016595" ixy="-3.8e-06" ixz="-0.0003908" iyz="1.84e-05" />
    </inertial>
    <visual>
      <origin xyz="0.0225 0 -0.05" rpy="0 3.091634 0" />
      <geometry>
        <cylinder radius="0.05" length="0.1001249" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.02 0 0" rpy="0 3.091634 0" />
      <geometry>
        <sphere radius="0.05" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.025 0 -0.1" rpy="0 3.091634 0" />
      <geometry>
        <sphere radius="0.05" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.0225 0 -0.05" rpy="0 3.091634 0" />
      <geometry>
        <cylinder radius="0.05" length="0.1001249" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.02 0 0" rpy="0 3.091634 0" />
      <geometry>
        <sphere radius="0.05" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.025 0 -0.1" rpy="0 3.091634 0" />
      <geometry>
        <sphere radius="0.05" />
      </geometry>
    </collision>
  </link>
  <joint name="left_hip_roll_joint" type="revolute">
    <origin xyz="0 0.052 -0.030465" rpy="0 -0.1749 0" />
    <parent link="left_hip_pitch_link" />
    <child link="left_hip_roll_link" />
    <axis xyz="1 0 0" />
    <limit lower="-0.5236" upper="2.9671" effort="139" velocity="20" />
  </joint>
  <link name="left_hip_yaw_link">
    <inertial>
      <origin xyz="-0.057709 -0.010981 -0.15078" />
      <mass value="1.702" />
      <inertia ixx="0.0057774" iyy="0.0076124" izz="0.003149" ixy="-0.0005411" ixz="-0.0023948" iyz="-0.0007072" />
    </inertial>
    <visual>
      <origin xyz="-0.0325 0 -0.09" rpy="0 2.706922 3.141593" />
      <geometry>
        <cylinder radius="0.055" length="0.1543535" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0 0 -0.02" rpy="0 2.706922 3.141593" />
      <geometry>
        <sphere radius="0.055" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="-0.065 0 -0.16" rpy="0 2.706922 3.141593" />
      <geometry>
        <sphere radius="0.055" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="-0.0325 0 -0.09" rpy="0 2.706922 3.141593" />
      <geometry>
        <cylinder radius="0.055" length="0.1543535" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.02" rpy="0 2.706922 3.141593" />
      <geometry>
        <sphere radius="0.055" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="-0.065 0 -0.16" rpy="0 2.706922 3.141593" />
      <geometry>
        <sphere radius="0.055" />
      </geometry>
    </collision>
  </link>
  <joint name="left_hip_yaw_joint" type="revolute">
    <origin xyz="0.025001 0 -0.12412" rpy="0 0 0" />
    <parent link="left_hip_roll_link" />
    <child link="left_hip_yaw_link" />
    <axis xyz="0 0 1" />
    <limit lower="-2.7576" upper="2.7576" effort="88" velocity="32" />
  </joint>
  <link name="left_knee_link">
    <inertial>
      <origin xyz="0.005457 0.003964 -0.12074" />
      <mass value="1.932" />
      <inertia ixx="0.011329" iyy="0.011277" izz="0.0015168" ixy="4.82e-05" ixz="-4.49e-05" iyz="-0.0007146" />
    </inertial>
    <visual>
      <origin xyz="0.01 0 -0.125" rpy="0 3.141593 0" />
      <geometry>
        <cylinder radius="0.045" length="0.25" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.01 0 0" rpy="0 3.141593 0" />
      <geometry>
        <sphere radius="0.045" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.01 0 -0.25" rpy="0 3.141593 0" />
      <geometry>
        <sphere radius="0.045" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.01 0 -0.125" rpy="0 3.141593 0" />
      <geometry>
        <cylinder radius="0.045" length="0.25" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.01 0 0" rpy="0 3.141593 0" />
      <geometry>
        <sphere radius="0.045" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.01 0 -0.25" rpy="0 3.141593 0" />
      <geometry>
        <sphere radius="0.045" />
      </geometry>
    </collision>
  </link>
  <joint name="left_knee_joint" type="revolute">
    <origin xyz="-0.078273 0.002149 -0.17734" rpy="0 0.1749 0" />
    <parent link="left_hip_yaw_link" />
    <child link="left_knee_link" />
    <axis xyz="0 1 0" />
    <limit lower="-0.08727" upper="2.8798" effort="139" velocity="20" />
  </joint>
  <link name="left_ankle_pitch_link">
    <inertial>
      <origin xyz="-0.007269 0 0.011137" />
      <mass value="0.074" />
      <inertia ixx="8.4e-06" iyy="1.89e-05" izz="1.26e-05" ixy="0" ixz="-2.9e-06" iyz="0" />
    </inertial>
  </link>
  <joint name="left_ankle_pitch_joint" type="revolute">
    <origin xyz="0 -9.4e-05 -0.30001" rpy="0 0 0" />
    <parent link="left_knee_link" />
    <child link="left_ankle_pitch_link" />
    <axis xyz="0 1 0" />
    <limit lower="-0.87267" upper="0.5236" effort="35" velocity="30" />
  </joint>
  <link name="left_ankle_roll_link">
    <inertial>
      <origin xyz="0.026505 0 -0.016425" />
      <mass value="0.608" />
      <inertia ixx="0.0002231" iyy="0.0016161" izz="0.0016667" ixy="2e-07" ixz="8.91e-05" iyz="-1e-07" />
    </inertial>
    <visual>
      <origin xyz="0.04 0 0.001" rpy="0 1.570796 0" />
      <geometry>
        <cylinder radius="0.032" length="0.13" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="-0.025 0 0.001" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.105 0 0.001" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.04 0 0.001" rpy="0 1.570796 0" />
      <geometry>
        <cylinder radius="0.032" length="0.13" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="-0.025 0 0.001" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.105 0 0.001" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.0385 0.024 -0.025" rpy="0 1.570796 0.02394752" />
      <geometry>
        <cylinder radius="0.01" length="0.1670479" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="-0.045 0.022 -0.025" rpy="0 1.570796 0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.122 0.026 -0.025" rpy="0 1.570796 0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.0385 0.024 -0.025" rpy="0 1.570796 0.02394752" />
      <geometry>
        <cylinder radius="0.01" length="0.1670479" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="-0.045 0.022 -0.025" rpy="0 1.570796 0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.122 0.026 -0.025" rpy="0 1.570796 0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.0385 -0.024 -0.025" rpy="0 1.570796 -0.02394752" />
      <geometry>
        <cylinder radius="0.01" length="0.1670479" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="-0.045 -0.022 -0.025" rpy="0 1.570796 -0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.122 -0.026 -0.025" rpy="0 1.570796 -0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.0385 -0.024 -0.025" rpy="0 1.570796 -0.02394752" />
      <geometry>
        <cylinder radius="0.01" length="0.1670479" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="-0.045 -0.022 -0.025" rpy="0 1.570796 -0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.122 -0.026 -0.025" rpy="0 1.570796 -0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </collision>
  </link>
  <joint name="left_ankle_roll_joint" type="revolute">
    <origin xyz="0 0 -0.017558" rpy="0 0 0" />
    <parent link="left_ankle_pitch_link" />
    <child link="left_ankle_roll_link" />
    <axis xyz="1 0 0" />
    <limit lower="-0.2618" upper="0.2618" effort="35" velocity="30" />
  </joint>
  <link name="right_hip_pitch_link">
    <inertial>
      <origin xyz="0.002741 -0.047791 -0.02606" />
      <mass value="1.35" />
      <inertia ixx="0.001811" iyy="0.0014193" izz="0.0012812" ixy="-3.68e-05" ixz="-3.44e-05" iyz="-0.000171" />
    </inertial>
  </link>
  <joint name="right_hip_pitch_joint" type="revolute">
    <origin xyz="0 -0.064452 -0.1027" rpy="0 0 0" />
    <parent link="pelvis" />
    <child link="right_hip_pitch_link" />
    <axis xyz="0 1 0" />
    <limit lower="-2.5307" upper="2.8798" effort="88" velocity="32" />
  </joint>
  <link name="right_hip_roll_link">
    <inertial>
      <origin xyz="0.029812 0.001045 -0.087934" />
      <mass value="1.52" />
      <inertia ixx="0.0023773" iyy="0.0024123" izz="0.0016595" ixy="3.8e-06" ixz="-0.0003908" iyz="-1.84e-05" />
    </inertial>
    <visual>
      <origin xyz="0.0225 0 -0.05" rpy="0 3.091634 0" />
      <geometry>
        <cylinder radius="0.05" length="0.1001249" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.02 0 0" rpy="0 3.091634 0" />
      <geometry>
        <sphere radius="0.05" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.025 0 -0.1" rpy="0 3.091634 0" />
      <geometry>
        <sphere radius="0.05" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.0225 0 -0.05" rpy="0 3.091634 0" />
      <geometry>
        <cylinder radius="0.05" length="0.1001249" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.02 0 0" rpy="0 3.091634 0" />
      <geometry>
        <sphere radius="0.05" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.025 0 -0.1" rpy="0 3.091634 0" />
      <geometry>
        <sphere radius="0.05" />
      </geometry>
    </collision>
  </link>
  <joint name="right_hip_roll_joint" type="revolute">
    <origin xyz="0 -0.052 -0.030465" rpy="0 -0.1749 0" />
    <parent link="right_hip_pitch_link" />
    <child link="right_hip_roll_link" />
    <axis xyz="1 0 0" />
    <limit lower="-2.9671" upper="0.5236" effort="139" velocity="20" />
  </joint>
  <link name="right_hip_yaw_link">
    <inertial>
      <origin xyz="-0.057709 0.010981 -0.15078" />
      <mass value="1.702" />
      <inertia ixx="0.0057774" iyy="0.0076124" izz="0.003149" ixy="0.0005411" ixz="-0.0023948" iyz="0.0007072" />
    </inertial>
    <visual>
      <origin xyz="-0.0325 0 -0.09" rpy="0 2.706922 3.141593" />
      <geometry>
        <cylinder radius="0.055" length="0.1543535" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0 0 -0.02" rpy="0 2.706922 3.141593" />
      <geometry>
        <sphere radius="0.055" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="-0.065 0 -0.16" rpy="0 2.706922 3.141593" />
      <geometry>
        <sphere radius="0.055" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="-0.0325 0 -0.09" rpy="0 2.706922 3.141593" />
      <geometry>
        <cylinder radius="0.055" length="0.1543535" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.02" rpy="0 2.706922 3.141593" />
      <geometry>
        <sphere radius="0.055" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="-0.065 0 -0.16" rpy="0 2.706922 3.141593" />
      <geometry>
        <sphere radius="0.055" />
      </geometry>
    </collision>
  </link>
  <joint name="right_hip_yaw_joint" type="revolute">
    <origin xyz="0.025001 0 -0.12412" rpy="0 0 0" />
    <parent link="right_hip_roll_link" />
    <child link="right_hip_yaw_link" />
    <axis xyz="0 0 1" />
    <limit lower="-2.7576" upper="2.7576" effort="88" velocity="32" />
  </joint>
  <link name="right_knee_link">
    <inertial>
      <origin xyz="0.005457 -0.003964 -0.12074" />
      <mass value="1.932" />
      <inertia ixx="0.011329" iyy="0.011277" izz="0.0015168" ixy="-4.82e-05" ixz="4.49e-05" iyz="0.0007146" />
    </inertial>
    <visual>
      <origin xyz="0.01 0 -0.125" rpy="0 3.141593 0" />
      <geometry>
        <cylinder radius="0.045" length="0.25" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.01 0 0" rpy="0 3.141593 0" />
      <geometry>
        <sphere radius="0.045" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.01 0 -0.25" rpy="0 3.141593 0" />
      <geometry>
        <sphere radius="0.045" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.01 0 -0.125" rpy="0 3.141593 0" />
      <geometry>
        <cylinder radius="0.045" length="0.25" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.01 0 0" rpy="0 3.141593 0" />
      <geometry>
        <sphere radius="0.045" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.01 0 -0.25" rpy="0 3.141593 0" />
      <geometry>
        <sphere radius="0.045" />
      </geometry>
    </collision>
  </link>
  <joint name="right_knee_joint" type="revolute">
    <origin xyz="-0.078273 -0.002149 -0.17734" rpy="0 0.1749 0" />
    <parent link="right_hip_yaw_link" />
    <child link="right_knee_link" />
    <axis xyz="0 1 0" />
    <limit lower="-0.08727" upper="2.8798" effort="139" velocity="20" />
  </joint>
  <link name="right_ankle_pitch_link">
    <inertial>
      <origin xyz="-0.007269 0 0.011137" />
      <mass value="0.074" />
      <inertia ixx="8.4e-06" iyy="1.89e-05" izz="1.26e-05" ixy="0" ixz="-2.9e-06" iyz="0" />
    </inertial>
  </link>
  <joint name="right_ankle_pitch_joint" type="revolute">
    <origin xyz="0 9.4e-05 -0.30001" rpy="0 0 0" />
    <parent link="right_knee_link" />
    <child link="right_ankle_pitch_link" />
    <axis xyz="0 1 0" />
    <limit lower="-0.87267" upper="0.5236" effort="35" velocity="30" />
  </joint>
  <link name="right_ankle_roll_link">
    <inertial>
      <origin xyz="0.026505 0 -0.016425" />
      <mass value="0.608" />
      <inertia ixx="0.0002231" iyy="0.0016161" izz="0.0016667" ixy="-2e-07" ixz="8.91e-05" iyz="1e-07" />
    </inertial>
    <visual>
      <origin xyz="0.04 0 0.001" rpy="0 1.570796 0" />
      <geometry>
        <cylinder radius="0.032" length="0.13" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="-0.025 0 0.001" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.105 0 0.001" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.04 0 0.001" rpy="0 1.570796 0" />
      <geometry>
        <cylinder radius="0.032" length="0.13" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="-0.025 0 0.001" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.105 0 0.001" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.0385 -0.024 -0.025" rpy="0 1.570796 -0.02394752" />
      <geometry>
        <cylinder radius="0.01" length="0.1670479" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="-0.045 -0.022 -0.025" rpy="0 1.570796 -0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.122 -0.026 -0.025" rpy="0 1.570796 -0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.0385 -0.024 -0.025" rpy="0 1.570796 -0.02394752" />
      <geometry>
        <cylinder radius="0.01" length="0.1670479" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="-0.045 -0.022 -0.025" rpy="0 1.570796 -0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.122 -0.026 -0.025" rpy="0 1.570796 -0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.0385 0.024 -0.025" rpy="0 1.570796 0.02394752" />
      <geometry>
        <cylinder radius="0.01" length="0.1670479" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="-0.045 0.022 -0.025" rpy="0 1.570796 0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.122 0.026 -0.025" rpy="0 1.570796 0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.0385 0.024 -0.025" rpy="0 1.570796 0.02394752" />
      <geometry>
        <cylinder radius="0.01" length="0.1670479" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="-0.045 0.022 -0.025" rpy="0 1.570796 0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.122 0.026 -0.025" rpy="0 1.570796 0.02394752" />
      <geometry>
        <sphere radius="0.01" />
      </geometry>
    </collision>
  </link>
  <joint name="right_ankle_roll_joint" type="revolute">
    <origin xyz="0 0 -0.017558" rpy="0 0 0" />
    <parent link="right_ankle_pitch_link" />
    <child link="right_ankle_roll_link" />
    <axis xyz="1 0 0" />
    <limit lower="-0.2618" upper="0.2618" effort="35" velocity="30" />
  </joint>
  <link name="torso_link">
    <inertial>
      <origin xyz="0.002243 0.000305 0.202049" />
      <mass value="8.36496" />
      <inertia ixx="0.1585619" iyy="0.1468192" izz="0.02846933" ixy="3.109e-05" ixz="-0.00420223" iyz="5.995e-05" />
    </inertial>
    <visual>
      <origin xyz="0 0 0.15" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.082" length="0.12" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.09" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.082" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.21" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.082" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.15" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.082" length="0.12" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.09" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.082" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.21" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.082" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.235" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder radius="0.07" length="0.12" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0 -0.06 0.235" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.07" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0 0.06 0.235" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.07" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.235" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder radius="0.07" length="0.12" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.06 0.235" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.07" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0.06 0.235" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.07" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.005 0 0.39" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.055" length="0.04" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.005 0 0.37" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.055" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.005 0 0.41" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.055" />
      </geometry>
    </collision>
  </link>
  <joint name="waist_yaw_joint" type="revolute">
    <origin xyz="-0.003964 0 0.044" rpy="0 0 0" />
    <parent link="pelvis" />
    <child link="torso_link" />
    <axis xyz="0 0 1" />
    <limit lower="-2.618" upper="2.618" effort="88" velocity="32" />
  </joint>
  <link name="left_shoulder_pitch_link">
    <inertial>
      <origin xyz="0 0.035892 -0.011628" />
      <mass value="0.718" />
      <inertia ixx="0.0004291" iyy="0.000453" izz="0.000423" ixy="-9.2e-06" ixz="6.4e-06" iyz="2.26e-05" />
    </inertial>
  </link>
  <joint name="left_shoulder_pitch_joint" type="revolute">
    <origin xyz="0.003956 0.10022 0.24778" rpy="0.27931 5.5e-05 -0.000192" />
    <parent link="torso_link" />
    <child link="left_shoulder_pitch_link" />
    <axis xyz="0 1 0" />
    <limit lower="-3.0892" upper="2.6704" effort="25" velocity="37" />
  </joint>
  <link name="left_shoulder_roll_link">
    <inertial>
      <origin xyz="-0.000227 0.00727 -0.063243" />
      <mass value="0.643" />
      <inertia ixx="0.0006177" iyy="0.0006912" izz="0.0003894" ixy="-1e-06" ixz="8.7e-06" iyz="-5.3e-06" />
    </inertial>
    <visual>
      <origin xyz="0.005 0.0065 -0.085" rpy="0 3.080256 0.2914568" />
      <geometry>
        <cylinder radius="0.035" length="0.1703203" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0 0.005 0" rpy="0 3.080256 0.2914568" />
      <geometry>
        <sphere radius="0.035" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.01 0.008 -0.17" rpy="0 3.080256 0.2914568" />
      <geometry>
        <sphere radius="0.035" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.005 0.0065 -0.085" rpy="0 3.080256 0.2914568" />
      <geometry>
        <cylinder radius="0.035" length="0.1703203" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0.005 0" rpy="0 3.080256 0.2914568" />
      <geometry>
        <sphere radius="0.035" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.01 0.008 -0.17" rpy="0 3.080256 0.2914568" />
      <geometry>
        <sphere radius="0.035" />
      </geometry>
    </collision>
  </link>
  <joint name="left_shoulder_roll_joint" type="revolute">
    <origin xyz="0 0.038 -0.013831" rpy="-0.27925 0 0" />
    <parent link="left_shoulder_pitch_link" />
    <child link="left_shoulder_roll_link" />
    <axis xyz="1 0 0" />
    <limit lower="-1.5882" upper="2.2515" effort="25" velocity="37" />
  </joint>
  <link name="left_shoulder_yaw_link">
    <inertial>
      <origin xyz="0.010773 -0.002949 -0.072009" />
      <mass value="0.734" />
      <inertia ixx="0.0009988" iyy="0.0010605" izz="0.0004354" ixy="7.9e-06" ixz="0.0001412" iyz="-2.86e-05" />
    </inertial>
  </link>
  <joint name="left_shoulder_yaw_joint" type="revolute">
    <origin xyz="0 0.00624 -0.1032" rpy="0 0 0" />
    <parent link="left_shoulder_roll_link" />
    <child link="left_shoulder_yaw_link" />
    <axis xyz="0 0 1" />
    <limit lower="-2.618" upper="2.618" effort="25" velocity="37" />
  </joint>
  <link name="left_elbow_link">
    <inertial>
      <origin xyz="0.064956 0.004454 -0.010062" />
      <mass value="0.6" />
      <inertia ixx="0.0002891" iyy="0.0004152" izz="0.0004197" ixy="6.53e-05" ixz="1.72e-05" iyz="-5.6e-06" />
    </inertial>
    <visual>
      <origin xyz="0.05 0 -0.01" rpy="0 1.570796 0" />
      <geometry>
        <cylinder radius="0.032" length="0.1" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0 0 -0.01" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.1 0 -0.01" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.05 0 -0.01" rpy="0 1.570796 0" />
      <geometry>
        <cylinder radius="0.032" length="0.1" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.01" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.1 0 -0.01" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </collision>
  </link>
  <joint name="left_elbow_joint" type="revolute">
    <origin xyz="0.015783 0 -0.080518" rpy="0 0 0" />
    <parent link="left_shoulder_yaw_link" />
    <child link="left_elbow_link" />
    <axis xyz="0 1 0" />
    <limit lower="-1.0472" upper="2.0944" effort="25" velocity="37" />
  </joint>
  <link name="left_wrist_roll_rubber_hand">
    <inertial>
      <origin xyz="0.107947 0.001635 0.002022" />
      <mass value="0.356929" />
      <inertia ixx="0.00019613" iyy="0.0020028" izz="0.00194181" ixy="-4.2e-06" ixz="-3.951e-05" iyz="2.5e-06" />
    </inertial>
    <visual>
      <origin xyz="0.08 0 0" rpy="0 1.570796 0" />
      <geometry>
        <cylinder radius="0.03" length="0.1" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.03 0 0" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.03" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.13 0 0" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.03" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.08 0 0" rpy="0 1.570796 0" />
      <geometry>
        <cylinder radius="0.03" length="0.1" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.03 0 0" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.03" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.13 0 0" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.03" />
      </geometry>
    </collision>
  </link>
  <joint name="left_wrist_roll_joint" type="revolute">
    <origin xyz="0.1 0.001888 -0.01" rpy="0 0 0" />
    <parent link="left_elbow_link" />
    <child link="left_wrist_roll_rubber_hand" />
    <axis xyz="1 0 0" />
    <limit lower="-1.97222" upper="1.97222" effort="25" velocity="37" />
  </joint>
  <link name="right_shoulder_pitch_link">
    <inertial>
      <origin xyz="0 -0.035892 -0.011628" />
      <mass value="0.718" />
      <inertia ixx="0.0004291" iyy="0.000453" izz="0.000423" ixy="9.2e-06" ixz="6.4e-06" iyz="-2.26e-05" />
    </inertial>
  </link>
  <joint name="right_shoulder_pitch_joint" type="revolute">
    <origin xyz="0.003956 -0.10021 0.24778" rpy="-0.27931 5.5e-05 0.000192" />
    <parent link="torso_link" />
    <child link="right_shoulder_pitch_link" />
    <axis xyz="0 1 0" />
    <limit lower="-3.0892" upper="2.6704" effort="25" velocity="37" />
  </joint>
  <link name="right_shoulder_roll_link">
    <inertial>
      <origin xyz="-0.000227 -0.00727 -0.063243" />
      <mass value="0.643" />
      <inertia ixx="0.0006177" iyy="0.0006912" izz="0.0003894" ixy="1e-06" ixz="8.7e-06" iyz="5.3e-06" />
    </inertial>
    <visual>
      <origin xyz="0.005 -0.0065 -0.085" rpy="0 3.080256 -0.2914568" />
      <geometry>
        <cylinder radius="0.035" length="0.1703203" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0 -0.005 0" rpy="0 3.080256 -0.2914568" />
      <geometry>
        <sphere radius="0.035" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.01 -0.008 -0.17" rpy="0 3.080256 -0.2914568" />
      <geometry>
        <sphere radius="0.035" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.005 -0.0065 -0.085" rpy="0 3.080256 -0.2914568" />
      <geometry>
        <cylinder radius="0.035" length="0.1703203" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.005 0" rpy="0 3.080256 -0.2914568" />
      <geometry>
        <sphere radius="0.035" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.01 -0.008 -0.17" rpy="0 3.080256 -0.2914568" />
      <geometry>
        <sphere radius="0.035" />
      </geometry>
    </collision>
  </link>
  <joint name="right_shoulder_roll_joint" type="revolute">
    <origin xyz="0 -0.038 -0.013831" rpy="0.27925 0 0" />
    <parent link="right_shoulder_pitch_link" />
    <child link="right_shoulder_roll_link" />
    <axis xyz="1 0 0" />
    <limit lower="-2.2515" upper="1.5882" effort="25" velocity="37" />
  </joint>
  <link name="right_shoulder_yaw_link">
    <inertial>
      <origin xyz="0.010773 0.002949 -0.072009" />
      <mass value="0.734" />
      <inertia ixx="0.0009988" iyy="0.0010605" izz="0.0004354" ixy="-7.9e-06" ixz="0.0001412" iyz="2.86e-05" />
    </inertial>
  </link>
  <joint name="right_shoulder_yaw_joint" type="revolute">
    <origin xyz="0 -0.00624 -0.1032" rpy="0 0 0" />
    <parent link="right_shoulder_roll_link" />
    <child link="right_shoulder_yaw_link" />
    <axis xyz="0 0 1" />
    <limit lower="-2.618" upper="2.618" effort="25" velocity="37" />
  </joint>
  <link name="right_elbow_link">
    <inertial>
      <origin xyz="0.064956 -0.004454 -0.010062" />
      <mass value="0.6" />
      <inertia ixx="0.0002891" iyy="0.0004152" izz="0.0004197" ixy="-6.53e-05" ixz="1.72e-05" iyz="5.6e-06" />
    </inertial>
    <visual>
      <origin xyz="0.05 0 -0.01" rpy="0 1.570796 0" />
      <geometry>
        <cylinder radius="0.032" length="0.1" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0 0 -0.01" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.1 0 -0.01" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.05 0 -0.01" rpy="0 1.570796 0" />
      <geometry>
        <cylinder radius="0.032" length="0.1" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.01" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.1 0 -0.01" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.032" />
      </geometry>
    </collision>
  </link>
  <joint name="right_elbow_joint" type="revolute">
    <origin xyz="0.015783 0 -0.080518" rpy="0 0 0" />
    <parent link="right_shoulder_yaw_link" />
    <child link="right_elbow_link" />
    <axis xyz="0 1 0" />
    <limit lower="-1.0472" upper="2.0944" effort="25" velocity="37" />
  </joint>
  <link name="right_wrist_roll_rubber_hand">
    <inertial>
      <origin xyz="0.107947 -0.001635 0.002022" />
      <mass value="0.356929" />
      <inertia ixx="0.00019613" iyy="0.0020028" izz="0.00194181" ixy="4.2e-06" ixz="-3.951e-05" iyz="-2.5e-06" />
    </inertial>
    <visual>
      <origin xyz="0.08 0 0" rpy="0 1.570796 0" />
      <geometry>
        <cylinder radius="0.03" length="0.1" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.03 0 0" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.03" />
      </geometry>
    </visual>
    <visual>
      <origin xyz="0.13 0 0" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.03" />
      </geometry>
    </visual>
    <collision>
      <origin xyz="0.08 0 0" rpy="0 1.570796 0" />
      <geometry>
        <cylinder radius="0.03" length="0.1" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.03 0 0" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.03" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.13 0 0" rpy="0 1.570796 0" />
      <geometry>
        <sphere radius="0.03" />
      </geometry>
    </collision>
  </link>
  <joint name="right_wrist_roll_joint" type="revolute">
    <origin xyz="0.1 -0.001888 -0.01" rpy="0 0 0" />
    <parent link="right_elbow_link" />
    <child link="right_wrist_roll_rubber_hand" />
    <axis xyz="1 0 0" />
    <limit lower="-1.97222" upper="1.97222" effort="25" velocity="37" />
  </joint>
  <link name="xl330_link">
    <inertial>
      <origin xyz="0.01384 -0.000511 0.0098" />
      <mass value="0.047" />
      <inertia ixx="1.051e-05" iyy="2.534e-05" izz="2.346e-05" ixy="-5.6e-06" ixz="7e-07" iyz="-6e-07" />
    </inertial>
  </link>
  <joint name="xl330_joint" type="revolute">
    <origin xyz="0.034481 0 0.47786" rpy="0 0.039968 0" />
    <parent link="torso_link" />
    <child link="xl330_link" />
    <axis xyz="0 0 1" />
    <limit lower="-0.8727" upper="0.8727" effort="0.52" velocity="6" />
  </joint>
  <link name="d455_link">
    <inertial>
      <origin xyz="0.030219 -0.000416 -0.011779" />
      <mass value="0.096" />
      <inertia ixx="0.0001232" iyy="0.00010632" izz="0.00019465" ixy="-3e-08" ixz="3.125e-05" iyz="-1e-08" />
    </inertial>
    <collision>
      <origin xyz="0.025 0 -0.012" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder radius="0.014" length="0.096" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.025 -0.048 -0.012" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.014" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.025 0.048 -0.012" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.014" />
      </geometry>
    </collision>
  </link>
  <joint name="d455_joint" type="revolute">
    <origin xyz="0.0295 0 0.013" rpy="0 0 0" />
    <parent link="xl330_link" />
    <child link="d455_link" />
    <axis xyz="0 1 0" />
    <limit lower="-1.4835" upper="0.3491" effort="0.52" velocity="6" />
  </joint>
</robot>
