format: 1
starts_from: shoot
first_noise: 0.45
million_steps: 30
prior: {kick_share: {0: 0, 5: 0.6}}
schedule:
  difficulty: 1
  penalty_scale: 0.7
  entropy: {0: 0.002, 20: -0.001}
  desired_kl: {20: 0.015, 30: 0.005}
  encoder_rate: 1.0e-4
  banked_starts: 0
  full_speed: 12  # m/s
rewards:
  velocity: 1
  progress: 1
  heading: 1
  gaze: 0.7
  ball_seen: 0.3
  goal_seen: 0.3
  stand: 1
  aim: 1000  # once, as are the rest
  goal: 150
  second_touch: -50
  fall: -200
