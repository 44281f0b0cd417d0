# A pull request gets team review's findings as annotations. None of its code runs, and annotations need no token.
name: team review

on: pull_request

permissions:
  contents: read

jobs:
  review:
    # A fork's pull request gets no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # The base, whose .team/team.json is trusted. The change has no say in the roster.
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          fetch-depth: 0
          persist-credentials: false
      - run: npm install --global @anthropic-ai/claude-code
      - uses: OWNER/agent-team/action@main
        with:
          command: review
          range: ${{ github.event.pull_request.base.sha }}..${{ github.event.pull_request.head.sha }}
          flags: --budget 5
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
