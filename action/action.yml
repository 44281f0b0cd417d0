name: agent-team
description: Has a team of models work on an issue or review a pull request, or publishes what they made.

inputs:
  command:
    description: >-
      work (make a commit of an issue), publish (open its pull request; give it a job of its own),
      or review (annotate a pull request).
    required: true
  issue:
    description: For work and publish, the issue's number.
    default: ""
  range:
    description: For review, BASE..HEAD. Check out the base, with its history.
    default: ""
  roster:
    description: A team.json to use as the home's. Without one, the bundled members are used.
    default: ""
  flags:
    description: More flags for team run or team review, such as --budget 10. They are split at blanks.
    default: ""
  folder:
    description: Where work leaves its commit and its report, and publish finds them. It must be outside the checkout.
    default: ""
  token:
    description: For work, a token that can only read. For publish, one that can write. Review takes none.
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/team.sh"'
      env:
        COMMAND: ${{ inputs.command }}
        ISSUE: ${{ inputs.issue }}
        RANGE: ${{ inputs.range }}
        ROSTER: ${{ inputs.roster }}
        FLAGS: ${{ inputs.flags }}
        FOLDER: ${{ inputs.folder }}
        GH_TOKEN: ${{ inputs.token }}
