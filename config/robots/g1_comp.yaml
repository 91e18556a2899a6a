# The Unitree G1-Comp. Every simulator model is generated from this file. Units: m, kg, s, rad, N m.
# Frames, masses and joint ranges are the figures of Unitree's g1_comp.urdf, with fixed parts merged into their parents.
format: 1
name: g1_comp
machine_types: [4]  # mode_machine values with these motors; Unitree publishes none for the G1-Comp, and 4 has its limits
imu_position: [0.04525, 0, -0.08339]  # in the pelvis, with the same axes

# Torque is flat up to full_torque_speed and falls to zero at no_load_speed (curves: unitree_rl_lab). The limits are the
# URDF's. Gains follow BeyondMimic: kp = armature w^2 and kd = 4 armature w, with w = 2 pi 10 Hz.
motors:
  m7520_14: {armature: 0.010178, drive_torque: 71, brake_torque: 83.3, full_torque_speed: 22.63, no_load_speed: 35.52,
             torque_limit: 88, speed_limit: 32, kp: 40.18, kd: 2.558}
  m7520_22: {armature: 0.025102, drive_torque: 111, brake_torque: 131, full_torque_speed: 14.5, no_load_speed: 22.7,
             torque_limit: 139, speed_limit: 20, kp: 99.1, kd: 6.309}
  m5020: {armature: 0.00361, drive_torque: 24.8, brake_torque: 25, full_torque_speed: 30.86, no_load_speed: 40.13,
          torque_limit: 25, speed_limit: 37, kp: 14.25, kd: 0.907}
  # Two 5020s through a linkage. No curve is published: this is the 5020's, scaled to the ankle's limits.
  ankle: {armature: 0.007219, drive_torque: 35, brake_torque: 35, full_torque_speed: 23, no_load_speed: 30,
          torque_limit: 35, speed_limit: 30, kp: 28.5, kd: 1.814}
  # The servo's type is unconfirmed: this has the XL330's torque and the XL430's speed. It lags by kd / kp.
  head_servo: {armature: 0.002, drive_torque: 0.52, brake_torque: 0.52, full_torque_speed: 3, no_load_speed: 6,
               torque_limit: 0.52, speed_limit: 6, kp: 2, kd: 0.12}

# The head service counts pitch upwards and reaches -20 to 85 degrees, so the pitch range below is not the URDF's.
head: {joints: [xl330_joint, d455_joint], service_signs: [1, -1]}

# Depth is seen from the D455's left imager, which looks 40 degrees below its link's x axis.
camera: {link: d455_link, position: [0.04061, 0.0475, -0.02207], tilt: 0.6981, baseline: 0.095}

# Parents first, in the order of the joint vector. Inertia is xx, yy, zz, xy, xz, yz about the centre of mass.
# Shapes are capsules, for contact and, unless they house the camera, for sight. slot is the joint's index in the SDK's motor arrays.
links:
  - name: pelvis
    mass: 3.814
    com: [0, 0, -0.07603]
    inertia: [0.01055488, 0.00931478, 0.0079185, 0, 0.0000021, 0]
    shapes:
      - {name: pelvis, start: [0, -0.03, -0.06], end: [0, 0.03, -0.06], radius: 0.07, tone: dark}
  - name: left_hip_pitch_link
    joint: {name: left_hip_pitch_joint, parent: pelvis, position: [0, 0.064452, -0.1027], rpy: [0, 0, 0],
            axis: [0, 1, 0], range: [-2.5307, 2.8798], motor: m7520_14, slot: 0, default: -0.2, action_scale: 0.5}
    mass: 1.35
    com: [0.002741, 0.047791, -0.02606]
    inertia: [0.001811, 0.0014193, 0.0012812, 0.0000368, -0.0000344, 0.000171]
  - name: left_hip_roll_link
    joint: {name: left_hip_roll_joint, parent: left_hip_pitch_link, position: [0, 0.052, -0.030465], rpy: [0, -0.1749, 0],
            axis: [1, 0, 0], range: [-0.5236, 2.9671], motor: m7520_22, slot: 1, default: 0, action_scale: 0.25}
    mass: 1.52
    com: [0.029812, -0.001045, -0.087934]
    inertia: [0.0023773, 0.0024123, 0.0016595, -0.0000038, -0.0003908, 0.0000184]
    shapes:
      - {name: left_hip, start: [0.02, 0, 0], end: [0.025, 0, -0.1], radius: 0.05, tone: dark}
  - name: left_hip_yaw_link
    joint: {name: left_hip_yaw_joint, parent: left_hip_roll_link, position: [0.025001, 0, -0.12412], rpy: [0, 0, 0],
            axis: [0, 0, 1], range: [-2.7576, 2.7576], motor: m7520_14, slot: 2, default: 0, action_scale: 0.35}
    mass: 1.702
    com: [-0.057709, -0.010981, -0.15078]
    inertia: [0.0057774, 0.0076124, 0.003149, -0.0005411, -0.0023948, -0.0007072]
    shapes:
      - {name: left_thigh, start: [0, 0, -0.02], end: [-0.065, 0, -0.16], radius: 0.055, tone: light}
  - name: left_knee_link
    joint: {name: left_knee_joint, parent: left_hip_yaw_link, position: [-0.078273, 0.002149, -0.17734], rpy: [0, 0.1749, 0],
            axis: [0, 1, 0], range: [-0.08727, 2.8798], motor: m7520_22, slot: 3, default: 0.42, action_scale: 0.35}
    mass: 1.932
    com: [0.005457, 0.003964, -0.12074]
    inertia: [0.011329, 0.011277, 0.0015168, 0.0000482, -0.0000449, -0.0007146]
    shapes:
      - {name: left_shin, start: [0.01, 0, 0], end: [0.01, 0, -0.25], radius: 0.045, tone: light}
  - name: left_ankle_pitch_link
    joint: {name: left_ankle_pitch_joint, parent: left_knee_link, position: [0, -0.000094, -0.30001], rpy: [0, 0, 0],
            axis: [0, 1, 0], range: [-0.87267, 0.5236], motor: ankle, slot: 4, default: -0.23, action_scale: 0.44}
    mass: 0.074
    com: [-0.007269, 0, 0.011137]
    inertia: [0.0000084, 0.0000189, 0.0000126, 0, -0.0000029, 0]
  - name: left_ankle_roll_link
    joint: {name: left_ankle_roll_joint, parent: left_ankle_pitch_link, position: [0, 0, -0.017558], rpy: [0, 0, 0],
            axis: [1, 0, 0], range: [-0.2618, 0.2618], motor: ankle, slot: 5, default: 0, action_scale: 0.25}
    mass: 0.608
    com: [0.026505, 0, -0.016425]
    inertia: [0.0002231, 0.0016161, 0.0016667, 0.0000002, 0.0000891, -0.0000001]
    shapes:
      - {name: left_foot, start: [-0.025, 0, 0.001], end: [0.105, 0, 0.001], radius: 0.032, tone: dark}
      - {name: left_sole_outer, start: [-0.045, 0.022, -0.025], end: [0.122, 0.026, -0.025], radius: 0.01, tone: dark}
      - {name: left_sole_inner, start: [-0.045, -0.022, -0.025], end: [0.122, -0.026, -0.025], radius: 0.01, tone: dark}
  - name: right_hip_pitch_link
    joint: {name: right_hip_pitch_joint, parent: pelvis, position: [0, -0.064452, -0.1027], rpy: [0, 0, 0],
            axis: [0, 1, 0], range: [-2.5307, 2.8798], motor: m7520_14, slot: 6, default: -0.2, action_scale: 0.5}
    mass: 1.35
    com: [0.002741, -0.047791, -0.02606]
    inertia: [0.001811, 0.0014193, 0.0012812, -0.0000368, -0.0000344, -0.000171]
  - name: right_hip_roll_link
    joint: {name: right_hip_roll_joint, parent: right_hip_pitch_link, position: [0, -0.052, -0.030465], rpy: [0, -0.1749, 0],
            axis: [1, 0, 0], range: [-2.9671, 0.5236], motor: m7520_22, slot: 7, default: 0, action_scale: 0.25}
    mass: 1.52
    com: [0.029812, 0.001045, -0.087934]
    inertia: [0.0023773, 0.0024123, 0.0016595, 0.0000038, -0.0003908, -0.0000184]
    shapes:
      - {name: right_hip, start: [0.02, 0, 0], end: [0.025, 0, -0.1], radius: 0.05, tone: dark}
  - name: right_hip_yaw_link
    joint: {name: right_hip_yaw_joint, parent: right_hip_roll_link, position: [0.025001, 0, -0.12412], rpy: [0, 0, 0],
            axis: [0, 0, 1], range: [-2.7576, 2.7576], motor: m7520_14, slot: 8, default: 0, action_scale: 0.35}
    mass: 1.702
    com: [-0.057709, 0.010981, -0.15078]
    inertia: [0.0057774, 0.0076124, 0.003149, 0.0005411, -0.0023948, 0.0007072]
    shapes:
      - {name: right_thigh, start: [0, 0, -0.02], end: [-0.065, 0, -0.16], radius: 0.055, tone: light}
  - name: right_knee_link
    joint: {name: right_knee_joint, parent: right_hip_yaw_link, position: [-0.078273, -0.002149, -0.17734], rpy: [0, 0.1749, 0],
            axis: [0, 1, 0], range: [-0.08727, 2.8798], motor: m7520_22, slot: 9, default: 0.42, action_scale: 0.35}
    mass: 1.932
    com: [0.005457, -0.003964, -0.12074]
    inertia: [0.011329, 0.011277, 0.0015168, -0.0000482, 0.0000449, 0.0007146]
    shapes:
      - {name: right_shin, start: [0.01, 0, 0], end: [0.01, 0, -0.25], radius: 0.045, tone: light}
  - name: right_ankle_pitch_link
    joint: {name: right_ankle_pitch_joint, parent: right_knee_link, position: [0, 0.000094, -0.30001], rpy: [0, 0, 0],
            axis: [0, 1, 0], range: [-0.87267, 0.5236], motor: ankle, slot: 10, default: -0.23, action_scale: 0.44}
    mass: 0.074
    com: [-0.007269, 0, 0.011137]
    inertia: [0.0000084, 0.0000189, 0.0000126, 0, -0.0000029, 0]
  - name: right_ankle_roll_link
    joint: {name: right_ankle_roll_joint, parent: right_ankle_pitch_link, position: [0, 0, -0.017558], rpy: [0, 0, 0],
            axis: [1, 0, 0], range: [-0.2618, 0.2618], motor: ankle, slot: 11, default: 0, action_scale: 0.25}
    mass: 0.608
    com: [0.026505, 0, -0.016425]
    inertia: [0.0002231, 0.0016161, 0.0016667, -0.0000002, 0.0000891, 0.0000001]
    shapes:
      - {name: right_foot, start: [-0.025, 0, 0.001], end: [0.105, 0, 0.001], radius: 0.032, tone: dark}
      - {name: right_sole_outer, start: [-0.045, -0.022, -0.025], end: [0.122, -0.026, -0.025], radius: 0.01, tone: dark}
      - {name: right_sole_inner, start: [-0.045, 0.022, -0.025], end: [0.122, 0.026, -0.025], radius: 0.01, tone: dark}
  - name: torso_link
    joint: {name: waist_yaw_joint, parent: pelvis, position: [-0.003964, 0, 0.044], rpy: [0, 0, 0],
            axis: [0, 0, 1], range: [-2.618, 2.618], motor: m7520_14, slot: 12, default: 0, action_scale: 0.2}
    mass: 8.36496
    com: [0.002243, 0.000305, 0.202049]
    inertia: [0.15856186, 0.14681924, 0.02846933, 0.00003109, -0.00420223, 0.00005995]
    shapes:
      - {name: torso, start: [0, 0, 0.09], end: [0, 0, 0.21], radius: 0.082, tone: light}
      - {name: chest, start: [0, -0.06, 0.235], end: [0, 0.06, 0.235], radius: 0.07, tone: light}
      - {name: head, start: [0.005, 0, 0.37], end: [0.005, 0, 0.41], radius: 0.055, tone: dark, seen: false}
  - name: left_shoulder_pitch_link
    joint: {name: left_shoulder_pitch_joint, parent: torso_link, position: [0.003956, 0.10022, 0.24778], rpy: [0.27931, 0.000055, -0.000192],
            axis: [0, 1, 0], range: [-3.0892, 2.6704], motor: m5020, slot: 15, default: 0.2, action_scale: 0.2}
    mass: 0.718
    com: [0, 0.035892, -0.011628]
    inertia: [0.0004291, 0.000453, 0.000423, -0.0000092, 0.0000064, 0.0000226]
  - name: left_shoulder_roll_link
    joint: {name: left_shoulder_roll_joint, parent: left_shoulder_pitch_link, position: [0, 0.038, -0.013831], rpy: [-0.27925, 0, 0],
            axis: [1, 0, 0], range: [-1.5882, 2.2515], motor: m5020, slot: 16, default: 0.25, action_scale: 0.1}
    mass: 0.643
    com: [-0.000227, 0.00727, -0.063243]
    inertia: [0.0006177, 0.0006912, 0.0003894, -0.000001, 0.0000087, -0.0000053]
    shapes:
      - {name: left_upper_arm, start: [0, 0.005, 0], end: [0.01, 0.008, -0.17], radius: 0.035, tone: light}
  - name: left_shoulder_yaw_link
    joint: {name: left_shoulder_yaw_joint, parent: left_shoulder_roll_link, position: [0, 0.00624, -0.1032], rpy: [0, 0, 0],
            axis: [0, 0, 1], range: [-2.618, 2.618], motor: m5020, slot: 17, default: 0, action_scale: 0.1}
    mass: 0.734
    com: [0.010773, -0.002949, -0.072009]
    inertia: [0.0009988, 0.0010605, 0.0004354, 0.0000079, 0.0001412, -0.0000286]
  - name: left_elbow_link
    joint: {name: left_elbow_joint, parent: left_shoulder_yaw_link, position: [0.015783, 0, -0.080518], rpy: [0, 0, 0],
            axis: [0, 1, 0], range: [-1.0472, 2.0944], motor: m5020, slot: 18, default: 0.9, action_scale: 0.1}
    mass: 0.6
    com: [0.064956, 0.004454, -0.010062]
    inertia: [0.0002891, 0.0004152, 0.0004197, 0.0000653, 0.0000172, -0.0000056]
    shapes:
      - {name: left_forearm, start: [0, 0, -0.01], end: [0.1, 0, -0.01], radius: 0.032, tone: light}
  - name: left_wrist_roll_rubber_hand
    joint: {name: left_wrist_roll_joint, parent: left_elbow_link, position: [0.1, 0.001888, -0.01], rpy: [0, 0, 0],
            axis: [1, 0, 0], range: [-1.97222, 1.97222], motor: m5020, slot: 19, default: 0, action_scale: 0.1}
    mass: 0.356929
    com: [0.107947, 0.001635, 0.002022]
    inertia: [0.00019613, 0.0020028, 0.00194181, -0.0000042, -0.00003951, 0.0000025]
    shapes:
      - {name: left_hand, start: [0.03, 0, 0], end: [0.13, 0, 0], radius: 0.03, tone: dark}
  - name: right_shoulder_pitch_link
    joint: {name: right_shoulder_pitch_joint, parent: torso_link, position: [0.003956, -0.10021, 0.24778], rpy: [-0.27931, 0.000055, 0.000192],
            axis: [0, 1, 0], range: [-3.0892, 2.6704], motor: m5020, slot: 22, default: 0.2, action_scale: 0.2}
    mass: 0.718
    com: [0, -0.035892, -0.011628]
    inertia: [0.0004291, 0.000453, 0.000423, 0.0000092, 0.0000064, -0.0000226]
  - name: right_shoulder_roll_link
    joint: {name: right_shoulder_roll_joint, parent: right_shoulder_pitch_link, position: [0, -0.038, -0.013831], rpy: [0.27925, 0, 0],
            axis: [1, 0, 0], range: [-2.2515, 1.5882], motor: m5020, slot: 23, default: -0.25, action_scale: 0.1}
    mass: 0.643
    com: [-0.000227, -0.00727, -0.063243]
    inertia: [0.0006177, 0.0006912, 0.0003894, 0.000001, 0.0000087, 0.0000053]
    shapes:
      - {name: right_upper_arm, start: [0, -0.005, 0], end: [0.01, -0.008, -0.17], radius: 0.035, tone: light}
  - name: right_shoulder_yaw_link
    joint: {name: right_shoulder_yaw_joint, parent: right_shoulder_roll_link, position: [0, -0.00624, -0.1032], rpy: [0, 0, 0],
            axis: [0, 0, 1], range: [-2.618, 2.618], motor: m5020, slot: 24, default: 0, action_scale: 0.1}
    mass: 0.734
    com: [0.010773, 0.002949, -0.072009]
    inertia: [0.0009988, 0.0010605, 0.0004354, -0.0000079, 0.0001412, 0.0000286]
  - name: right_elbow_link
    joint: {name: right_elbow_joint, parent: right_shoulder_yaw_link, position: [0.015783, 0, -0.080518], rpy: [0, 0, 0],
            axis: [0, 1, 0], range: [-1.0472, 2.0944], motor: m5020, slot: 25, default: 0.9, action_scale: 0.1}
    mass: 0.6
    com: [0.064956, -0.004454, -0.010062]
    inertia: [0.0002891, 0.0004152, 0.0004197, -0.0000653, 0.0000172, 0.0000056]
    shapes:
      - {name: right_forearm, start: [0, 0, -0.01], end: [0.1, 0, -0.01], radius: 0.032, tone: light}
  - name: right_wrist_roll_rubber_hand
    joint: {name: right_wrist_roll_joint, parent: right_elbow_link, position: [0.1, -0.001888, -0.01], rpy: [0, 0, 0],
            axis: [1, 0, 0], range: [-1.97222, 1.97222], motor: m5020, slot: 26, default: 0, action_scale: 0.1}
    mass: 0.356929
    com: [0.107947, -0.001635, 0.002022]
    inertia: [0.00019613, 0.0020028, 0.00194181, 0.0000042, -0.00003951, -0.0000025]
    shapes:
      - {name: right_hand, start: [0.03, 0, 0], end: [0.13, 0, 0], radius: 0.03, tone: dark}
  - name: xl330_link
    joint: {name: xl330_joint, parent: torso_link, position: [0.034481, 0, 0.47786], rpy: [0, 0.039968, 0],
            axis: [0, 0, 1], range: [-0.8727, 0.8727], motor: head_servo, default: 0, action_scale: 0.3}
    mass: 0.047
    com: [0.01384, -0.000511, 0.0098]
    inertia: [0.00001051, 0.00002534, 0.00002346, -0.0000056, 0.0000007, -0.0000006]
  - name: d455_link
    joint: {name: d455_joint, parent: xl330_link, position: [0.0295, 0, 0.013], rpy: [0, 0, 0],
            axis: [0, 1, 0], range: [-1.4835, 0.3491], motor: head_servo, default: -0.148, action_scale: 0.3}
    mass: 0.096
    com: [0.030219, -0.000416, -0.011779]
    inertia: [0.0001232, 0.00010632, 0.00019465, -0.00000003, 0.00003125, -0.00000001]
    shapes:
      - {name: camera, start: [0.025, -0.048, -0.012], end: [0.025, 0.048, -0.012], radius: 0.014, tone: light, seen: false}
