# An issue that gets the label "team" becomes a pull request. Only people with triage access can add a label.
name: team on an issue

on:
  issues:
    types: [labeled]

permissions: {}

# A second label waits for the first, and then finds its branch.
concurrency: team-${{ github.event.issue.number }}-${{ github.event.label.name }}

jobs:
  # The members run here, so this job's token can only read.
  work:
    if: github.event.label.name == 'team'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      issues: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: npm install --global @anthropic-ai/claude-code
      - uses: OWNER/agent-team/action@main
        with:
          command: work
          issue: ${{ github.event.issue.number }}
          flags: --budget 10 --max-time 45m
          folder: ${{ runner.temp }}/result
          token: ${{ github.token }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      # Also after a failure, so that what was paid for is kept. Enterprise Server needs v3, here and to download.
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: result
          path: ${{ runner.temp }}/result

  # No member and none of their code runs here.
  publish:
    needs: work
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: result
          path: ${{ runner.temp }}/result
      - uses: OWNER/agent-team/action@main
        with:
          command: publish
          issue: ${{ github.event.issue.number }}
          folder: ${{ runner.temp }}/result
          token: ${{ github.token }}
