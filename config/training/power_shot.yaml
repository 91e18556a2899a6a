format: 1
starts_from: shoot
first_noise: 0.4
million_steps: 40
prior: {kick_share: {0: 0, 5: 0.6}}
schedule:
  difficulty: 1
  penalty_scale: 0.7
  entropy: {5: 0.002, 32: -0.002}
  desired_kl: {30: 0.015, 40: 0.004}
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
  impact: -6
  aim: 1000  # once, as are the rest
  goal: 300
  second_touch: -50
  fall: -400
