# A value written {a: x, b: y} is x at a million steps and y at b million, with a straight line between.
format: 1
million_steps: 250
annealing: {start: 80, end: 130, pause_above: 0.45, grace: 120}
prior: {kick_share: {40: 0, 50: 0.25}}  # kicks join the motion prior once the robot reaches the ball
schedule:
  difficulty: {30: 0.15, 170: 1}  # 0 is a nominal body and ground, 1 the field's
  penalty_scale: {0: 0.5, 50: 1}
  entropy: {70: 0.005, 102: 0.0034, 108: 0.001, 150: 0.001, 155: -0.0015, 165: -0.0015, 170: -0.003}
  desired_kl: {220: 0.015, 250: 0.004}
  encoder_rate: {100: 1.0e-3, 190: 3.0e-4, 247: 5.0e-5}
  banked_starts: 0
  close_starts: {60: 0.4, 120: 0.25, 150: 0.25, 155: 0.35}
  free_kick_starts: {60: 0.2, 120: 0.45}
  full_speed: {50: 4, 130: 6.5, 150: 6.5, 155: 6}  # m/s; a faster ball earns no more
rewards:
  velocity: 2
  progress: 1
  heading: 1
  gaze: {150: 0.7, 155: 0.4}
  ball_seen: {150: 0.3, 155: 0.5}
  goal_seen: {150: 0.3, 155: 0.6}
  stand: 1
  aim: {150: 250, 155: 700}  # once, as are the rest
  goal: {150: 300, 155: 500}
  second_touch: -50
  fall: {150: -100, 155: -300}
