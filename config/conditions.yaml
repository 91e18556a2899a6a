# What varies between simulated trials. [a, b] is drawn uniformly once per trial; a single spread s means -s to s.
depth_noise:  # applied to every frame, under all conditions
  relative: 0.01  # standard deviation, as a share of distance
  absolute: 0.005  # m, added to that
  salt_and_pepper: 0.01  # share of pixels
  stripe: 0.005  # share of rows dropped
  edge_drag: 0.01  # share of pixels that take their left neighbour's depth
  rectangle_chance: 0.1
  rectangle_size: [0.10, 0.25]  # share of each side
  ball_occlusion_chance: 0.2
  ball_occlusion_radius: [2, 10]  # px
  ball_occlusion_share: [0.45, 0.85]  # of the pixels in that patch
  border_chance: 0.15
  border_width: [2, 12]  # px along one edge in which something is close to the lens

nominal:
  camera_latency: [0.06, 0.06]  # s
  camera_position: 0.0  # m
  camera_rotation: 0.0  # rad
  camera_intrinsics: 0.0  # px
  far_dropout_chance: 0.0  # that the camera has no data for the sky and for whatever is beyond far_dropout_range
  far_dropout_range: [6, 12]  # m
  command_latency: [0.0, 0.0]  # s
  joint_offset: 0.0  # rad
  torso_com: 0.0  # m
  torso_mass: 0.0  # kg
  gains: [1.0, 1.0]  # factor on each kp and kd
  head_lag: [1.0, 1.0]  # factor on the servo's lag
  head_speed: [1.0, 1.0]  # factor on its speed
  friction: [0.8, 0.8]
  ground_softness: [0.02, 0.02]  # s, the contact's time constant
  slope: 0.0  # rad at most, in any direction
  unevenness: 0.0  # m from trough to crest
  ball_mass: [0.43, 0.43]  # kg
  ball_radius: [0.11, 0.11]  # m
  restitution: [0.6, 0.6]
  rolling_drag: [0.6, 0.6]  # m/s^2
  push_interval: [3, 15]  # s
  push_sideways: 0.0  # m/s along each level axis
  push_vertical: 0.0  # m/s
  push_spin: 0.0  # rad/s about each axis
  net_density: [0.0, 0.0]  # share of the net's pixels that return its depth
  scenery: false  # walls, bystanders, benches and posts round the pitch

field:
  camera_latency: [0.03, 0.11]
  camera_position: 0.03
  camera_rotation: 0.06
  camera_intrinsics: 0.5
  far_dropout_chance: 0.5
  far_dropout_range: [6, 12]
  command_latency: [0.0, 0.02]
  joint_offset: 0.02
  torso_com: 0.05
  torso_mass: 5.0
  gains: [0.8, 1.2]
  head_lag: [0.6, 1.8]
  head_speed: [0.7, 1.6]
  friction: [0.5, 1.2]
  ground_softness: [0.015, 0.035]
  slope: 0.035
  unevenness: 0.01
  ball_mass: [0.36, 0.56]
  ball_radius: [0.10, 0.11]
  restitution: [0.4, 0.7]
  rolling_drag: [0.3, 1.3]
  push_interval: [3, 15]
  push_sideways: 1.0
  push_vertical: 0.2
  push_spin: 0.78
  net_density: [0.0, 0.7]
  scenery: true
