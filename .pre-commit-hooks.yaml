- id: redraft-check
  name: redraft check
  description: Judge files with your checks and a critic, without rewriting them. Name the graph first in args.
  entry: redraft check
  args: [reflect]
  language: python
  types: [markdown]
  # One process judges the files side by side, so that they share one rate limiter.
  require_serial: true
