# The short run on which ablations are compared: davis train shoot --recipe THIS_FILE --ablation NAME
format: 1
starts_from: walk
first_noise: 0.6
million_steps: 16
worlds: 4096
annealing: {start: 7, end: 12, pause_above: 0.45, grace: 10}
prior: {kick_share: {2: 0, 5: 0.25}}
schedule:
  difficulty: {8: 0.15, 16: 0.3}
  penalty_scale: {0: 0.4, 12: 0.7}
  entropy: {4: 0.002, 11: -0.003}
  desired_kl: {14: 0.03, 16: 0.012}
  encoder_rate: {11: 1.0e-3, 16: 3.0e-4}
  banked_starts: 0
  close_starts: {5: 0.4, 11: 0.15}
  free_kick_starts: 0
  full_speed: {6: 3, 13: 4}
rewards:
  velocity: 2
  progress: 1
  stride: {3: 3.5, 10: 2.5}
  impact: -2
  limb_gap: -15
  heading: 1
  gaze: 0.7
  ball_seen: 0.3
  goal_seen: 0.3
  stand: 1
  aim: {2: 400, 9: 700}
  goal: {4: 300, 11: 600}
  second_touch: -50
  fall: {5: -100, 13: -300}
