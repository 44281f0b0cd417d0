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
    description: For review, BASE..HEAD. Check out the base, with its history; its .team/team.json is then trusted.
    default: ""
  roster:
    description: A team.json to use as the home's. Without one, the bundled members are used.
    default: ""
  flags:
    description: More flags for team run or team review, such as --budget 10. They are split at blanks and lines.
    default: ""
  folder:
    description: >-
      Where work leaves its commit and its report, and publish finds them. It must be outside the checkout.
      Work that does not pass is left there as change.patch.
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
        AGENT_TEAM_INPUT_COMMAND: ${{ inputs.command }}
        AGENT_TEAM_INPUT_ISSUE: ${{ inputs.issue }}
        AGENT_TEAM_INPUT_RANGE: ${{ inputs.range }}
        AGENT_TEAM_INPUT_ROSTER: ${{ inputs.roster }}
        AGENT_TEAM_INPUT_FLAGS: ${{ inputs.flags }}
        AGENT_TEAM_INPUT_FOLDER: ${{ inputs.folder }}
        AGENT_TEAM_INPUT_TOKEN: ${{ inputs.token }}
