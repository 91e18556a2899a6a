# The goal, the ball and the start positions. The origin is the goal line's centre; the pitch lies at negative x.
goal: {width: 2.4, height: 1.8, depth: 1.0, post_radius: 0.05}  # m, between the posts and under the bar
penalty:
  spot: 1.5  # m from the goal line
  distance: [2.0, 3.5]  # m from the ball to the robot
  half_angle: 1.7453  # rad either side of straight behind the ball
free_kick:
  start: 5.0  # m from the goal line to the robot
  ahead: [0.0, 4.0]  # m from the robot to the ball
  half_width: 3.0  # m
  clearance: 0.45  # m; the ball is never nearer to the robot
rules:
  time_limit: 20.0  # s to score in
  one_kick: 0.2  # s; touches this soon after the first belong to it
  stay_upright: 3.0  # s after the kick
  fall_height: 0.5  # m; a lower pelvis has fallen
  fall_tilt: 0.8  # rad; so has one that leans further
