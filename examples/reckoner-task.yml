# Copy this to .github/workflows/. It runs `reckoner task` on a GitHub runner, and opens a pull request:
#   - for an issue, when someone who may write to the repository labels it `reckoner`;
#   - for each of a list of repositories, when started by hand.
#
# Variables: RECKONER_PACKAGE, the URL of a tarball from `npm pack`.
# Secrets:   ANTHROPIC_API_KEY, or your model's; RECKONER_TOKEN, a personal or app token that may write contents and
#            pull requests. Without it only this repository is reached, and CI does not start on the pull request.
# Setting:   without RECKONER_TOKEN, "Allow GitHub Actions to create and approve pull requests" must be on, under
#            Settings, Actions, General.
name: Reckoner task

on:
  issues:
    types: [labeled]
  workflow_dispatch:
    inputs:
      prompt:
        description: What to do
        required: true
      repositories:
        description: 'A JSON list, such as ["owner/one", "owner/two"]. Empty means this repository.'
        required: false

permissions:
  contents: write
  pull-requests: write

jobs:
  task:
    if: github.event_name == 'workflow_dispatch' || github.event.label.name == 'reckoner'
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        repository: ${{ fromJSON(inputs.repositories || format('["{0}"]', github.repository)) }}
    concurrency: reckoner-${{ matrix.repository }}-${{ github.event.issue.number || github.run_id }}
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 24

      - name: Install Reckoner, its sandbox and the agent
        env:
          PACKAGE: ${{ vars.RECKONER_PACKAGE }}
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq -y bubblewrap
          # Ubuntu 24.04 denies bubblewrap its user namespace unless told otherwise.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          npm install --global "${PACKAGE:?Set the RECKONER_PACKAGE variable}" @earendil-works/pi-coding-agent@1.11.0

      # Text from the issue reaches the shell only through variables, so it is never read as a command. It is the text
      # that was labelled; --issue would read it again, after its author may have edited it.
      - name: Run the task
        env:
          GH_TOKEN: ${{ secrets.RECKONER_TOKEN || github.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          REPOSITORY: ${{ matrix.repository }}
          TITLE: ${{ inputs.prompt || github.event.issue.title }}
          BODY: ${{ github.event.issue.body }}
          ISSUE: ${{ github.event.issue.number }}
        run: |
          gh auth setup-git
          reckoner add --name target "$GITHUB_SERVER_URL/$REPOSITORY.git"
          # Nor may the log pass it to the runner as a workflow command.
          marker=$(openssl rand -hex 16)
          echo "::stop-commands::$marker"
          trap 'echo "::$marker::"' EXIT
          reckoner task target --prompt="$TITLE"$'\n\n'"$BODY${ISSUE:+$'\n\n'Closes #$ISSUE}" -- pi

      - name: Keep the logs
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: reckoner-logs-${{ strategy.job-index }}
          path: ~/.reckoner/logs
          include-hidden-files: true
