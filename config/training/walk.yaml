format: 1
starts_from: shoot
takes_over_from: [shoot, dribble]
first_noise: 0.5
million_steps: 43
schedule:
  difficulty: 1
  penalty_scale: 1
  entropy: {0: 0.001, 25: -0.001}
  desired_kl: {35: 0.015, 43: 0.005}
  banked_starts: 0.6  # share of episodes that take over from another skill
rewards:
  velocity: 2
  progress: 1
  heading: 1
  turning: 2
  stand: 1.2
  stride: 7
  short_step: -15
  fidget: -1
  slouch: -2
  stagger: -3
  strain: -2.0e-4
  head_still: -1
  fall: -300  # once
