# A value written {a: x, b: y} is x at a million steps and y at b million, with a straight line between.
format: 1
million_steps: 300
annealing: {start: 80, end: 130, pause_above: 0.45, grace: 120}
schedule:
  difficulty: {30: 0.15, 170: 1}  # 0 is a nominal body and ground, 1 the field's
  penalty_scale: {0: 0.5, 50: 1}
  entropy: {70: 0.005, 130: 0.002, 220: 0.002, 280: 0.0005}
  desired_kl: {220: 0.015, 300: 0.005}
  encoder_rate: {100: 1.0e-3, 200: 3.0e-4, 290: 5.0e-5}
  banked_starts: 0
  close_starts: {60: 0.4, 120: 0.25}
  free_kick_starts: {60: 0.2, 120: 0.45}
  full_speed: {50: 4, 130: 6.5}  # m/s; a faster ball earns no more
rewards:
  velocity: 2
  progress: 1
  heading: 1
  gaze: 0.7
  ball_seen: 0.3
  goal_seen: 0.3
  stand: 1
  aim: 250  # once, as are the rest
  goal: 300
  second_touch: -50
