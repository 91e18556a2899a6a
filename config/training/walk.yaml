format: 1
starts_from: shoot
million_steps: 50
schedule:
  difficulty: 1
  penalty_scale: 1
  entropy: {0: 0.004, 40: 0.0005}
  desired_kl: {30: 0.015, 50: 0.005}
  banked_starts: 0.6  # share of episodes that take over from the shooter
rewards:
  velocity: 2
  progress: 1
  heading: 1.5
  stand: 1.2
  fidget: -1
  slouch: -2
  head_still: -1
