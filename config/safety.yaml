# Thresholds of the checks. docs/safety.md gives the reaction to each; `safety:=FILE` names an edited copy.
format: 1

timeouts:  # s, from monotonic arrival times
  state: 0.08  # the robot or the bridge is silent, or the robot's tick stands still
  target: 0.08  # the policy leaves this many seconds' worth of beats unanswered
  command: 0.09  # the bridge has no fresh command; above `target`, so that the watchdog names the cause first
  depth: 0.3  # four frames; also how long one frame may repeat, or frames may be empty
  pad: 0.4  # pad drivers repeat at 20 Hz
  node: 0.7  # three heartbeats

body:
  tilt: 1.0  # rad of the pelvis from upright; Unitree's own cut-off
  quaternion_error: 0.1  # departure of the attitude's norm from 1
  gyro: 35  # rad/s; the IMU's full scale, so anything more is corrupt
  position_margin: 0.3  # rad past a joint's range; a landing bends the ankles a little past theirs
  speed_share: 1.5  # of a motor's rated speed; striking the ball back-drives a joint
  torque_share: 1.25  # of a motor's rated torque, at any instant
  stall_share: 0.75  # of a motor's rated torque, for `stall_time` on end
  stall_time: 1.5  # s
  knees: [left_knee_joint, right_knee_joint]
  knee_load: 4  # N m of extension, both knees together, that show the feet to be down; hanging reads about -2

head:
  error: 0.15  # rad from its target, while a servo moves less than `movement`, for `time`
  movement: 0.005  # rad; three encoder steps
  time: 0.6  # s

heat:  # deg C; Unitree's controllers give up at 85 (casing) and 120 (winding)
  casing: {warning: 65, soft_stop: 75, hard_stop: 85}
  winding: {warning: 90, soft_stop: 105, hard_stop: 120}

battery:  # share of a full charge
  low: 0.2  # no new skill; Unitree's own cut-off
  empty: 0.1

depth:
  least_valid: 0.05  # share of pixels beyond the near limit; a head that looks up in a hall sees little

control:
  least_rate: 40  # Hz of beats answered before the next one; a gait is reported to diverge at 38
  rate_window: 2  # s
  largest_action: 100  # of the actor's raw output
  stand_time: 3  # s of the ramp to the default pose

operator:
  confirmation: 10  # s for which "the robot is supported" holds
  settle: 0.25  # s for which a pad that has just appeared can only stop the robot
  stuck: 15  # s of one unchanging deflection
  dead_zone: 0.1  # of a stick's travel
  walk_speed: [0.6, 0.3, 0.8]  # at full deflection: forward m/s, sideways m/s, turning rad/s
  ball_speed: 1.0  # m/s at full deflection
