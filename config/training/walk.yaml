format: 1
starts_from: shoot
takes_over_from: [shoot, dribble, power_shot]
first_noise: 0.4
million_steps: 105
schedule:
  difficulty: 1
  penalty_scale: 1
  entropy: {20: 0.001, 55: -0.002, 75: -0.002, 76: 0.001, 95: -0.002}
  desired_kl: {58: 0.015, 75: 0.004, 76: 0.015, 95: 0.015, 105: 0.004}
  banked_starts: 0.6  # share of episodes that take over from another skill
rewards:
  velocity: 2
  progress: {75: 1, 76: 4}
  heading: 1
  turning: 2
  stand: 1.2
  fidget: -1
  slouch: -2
  stagger: -5
  strain: -2.0e-4
  head_still: -2
  fall: -500  # once
