name: checkyourself
description: Blocks a change that makes a web app less safe to ship. Old findings never block.
branding:
  icon: shield
  color: green

# inputs (generated)
inputs:
  path:
    description: "The project's folder in the workspace."
    required: false
    default: "."
  base:
    description: "A branch, tag or commit to compare with, in place of the event's own base."
    required: false
    default: ""
  fail-on:
    description: "The mildest new finding that blocks. By default the config's `fail_on`, or P1. One of: P0, P1, P2, P3, never."
    required: false
    default: ""
  min-score:
    description: "Also block a change that lowers the score and leaves it below this. From 0 to 100."
    required: false
    default: ""
  deep:
    description: "Add the supply-chain hygiene rules."
    required: false
    default: "false"
  advisories:
    description: "Also check dependencies against this OSV export, a zip or a folder."
    required: false
    default: ""
  comment:
    description: "Keep one comment on the pull request, and suggest checked fixes on its lines."
    required: false
    default: "true"
  check-run:
    description: "Also post a check run, with every annotation. It needs `checks: write`."
    required: false
    default: "false"
  sarif-file:
    description: "Write SARIF to this file in the workspace."
    required: false
    default: ""
  json-file:
    description: "Write the JSON result to this file in the workspace."
    required: false
    default: ""
  junit:
    description: "A JUnit report, as evidence that the tests pass. Takes a pattern, such as `reports/**/*.xml`. One to a line."
    required: false
    default: ""
  token:
    description: "The token for fetching the base, reading labels and publishing."
    required: false
    default: "${{ github.token }}"
# /inputs

outputs:
  verdict:
    description: "pass, block, or error when it could not run."
  score:
    description: "The score of the head, from 0 to 100."
  base-score:
    description: "The score of the base. Empty for an event with no base."
  regressions:
    description: "How many findings block."
  sarif-file:
    description: "The SARIF file, relative to the workspace. Empty if none was written."
  json-file:
    description: "The JSON file, relative to the workspace. Empty if none was written."

runs:
  using: docker
  image: Dockerfile
  env:
    CHECKYOURSELF_ASSUME_YES: "1"
