# A value written {a: x, b: y} is x at a million steps and y at b million, with a straight line between.
format: 1
million_steps: 485
annealing: {start: 90, end: 130, pause_above: 0.45, grace: 120}
prior: {kick_share: {40: 0, 50: 0.25}}  # kicks join the motion prior once the robot reaches the ball
schedule:
  difficulty: {30: 0.15, 150: 1}  # 0 is a nominal body and ground, 1 the field's
  penalty_scale: {0: 0.4, 50: 1}
  entropy: {30: 0.004, 80: 0.002, 200: 0.001, 210: -0.003, 245: -0.003, 250: 0.001, 290: 0.001, 310: -0.003, 335: -0.003, 340: 0.001, 380: 0.001, 400: -0.003, 425: -0.001, 470: -0.003}
  desired_kl: {395: 0.015, 425: 0.004, 427: 0.012, 460: 0.012, 485: 0.003}
  encoder_rate: {120: 1.0e-3, 250: 3.0e-4, 380: 2.0e-4, 422: 5.0e-5}
  banked_starts: 0
  close_starts: {60: 0.4, 120: 0.25, 425: 0.25, 426: 0.1}
  free_kick_starts: {60: 0.2, 120: 0.55}
  full_speed: {50: 4, 130: 6}  # m/s; a faster ball earns no more
rewards:
  velocity: 2
  progress: 1
  stride: {30: 4, 90: 2.5}
  short_step: {15: 0, 40: -20}
  impact: {425: -2, 430: -15}
  limb_gap: {425: -15, 430: -100}
  heading: 1
  gaze: {80: 0.7, 150: 0.4}
  ball_seen: {80: 0.3, 150: 0.5}
  goal_seen: 0.3
  stand: 1
  aim: {30: 300, 120: 700}  # once, as are the rest
  goal: {60: 300, 150: 600}
  second_touch: -50
  fall: {60: -100, 150: -300}
