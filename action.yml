name: ifubot
description: Merge upstream into a fork, gate the pull request, obey comment commands, and tag the landing
branding: {icon: git-merge, color: red}

inputs:
  command:
    description: merge, check, comment or landed
    required: true
  token:
    description: A GitHub App's installation token, or a PAT
    required: true
  repo:
    description: "The fork, as OWNER/NAME. Default: this repository"
  branches:
    description: "merge: the fork's branches, separated by spaces or commas. Default: the one that the policy names"
  upstream-repo:
    description: "merge: upstream, as OWNER/NAME or a URL. Default: the policy's"
  upstream:
    description: "merge: upstream's branch or commit. Default: the policy's"
  date:
    description: "merge: take upstream as it was at the end of this day in UTC (YYYY-MM-DD). Default: its tip"
  supersede:
    description: "merge: true to replace the open IFU, carrying people's work over"
  pull-request:
    description: "check, landed: the pull request's number. Default: the event's"
  python:
    description: A Python of version 3.11 or newer
    default: python3
  artifact:
    description: The name of the report's artifact; empty for none
    default: ifubot-report

outputs:
  status:
    description: failed, refused, needs-person, ready, landed, paused, up-to-date or skipped
    value: ${{ steps.run.outputs.status }}
  branch:
    description: The pull request's branch
    value: ${{ steps.run.outputs.branch }}
  pull-request:
    description: The pull request's number
    value: ${{ steps.run.outputs.pull-request }}
  pull-request-url:
    description: The pull request's address
    value: ${{ steps.run.outputs.pull-request-url }}
  resolved:
    description: The number of conflicted files that are settled
    value: ${{ steps.run.outputs.resolved }}
  suggested:
    description: The number of conflicted files that have a suggestion for every hunk left
    value: ${{ steps.run.outputs.suggested }}
  open:
    description: The number of conflicted files that a person must decide
    value: ${{ steps.run.outputs.open }}
  blocking:
    description: The number of blocking findings and failed patches
    value: ${{ steps.run.outputs.blocking }}
  report:
    description: The directory that holds a folder of report files for each branch; empty if there is none
    value: ${{ steps.run.outputs.report }}

runs:
  using: composite
  # Both scripts run outside the workspace, so that nothing checked out there can be imported.
  steps:
    - name: Install ifubot
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/ifubot-venv"
        "$RUNNER_TEMP/ifubot-venv/bin/pip" install --quiet --disable-pip-version-check --only-binary :all: \
          --constraint "$GITHUB_ACTION_PATH/action-constraints.txt" "$GITHUB_ACTION_PATH"

    - name: Run ifubot
      id: run
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        IFUBOT_CACHE: ${{ runner.temp }}/ifubot-cache
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_BRANCHES: ${{ inputs.branches }}
        INPUT_UPSTREAM_REPO: ${{ inputs.upstream-repo }}
        INPUT_UPSTREAM: ${{ inputs.upstream }}
        INPUT_DATE: ${{ inputs.date }}
        INPUT_SUPERSEDE: ${{ inputs.supersede }}
        INPUT_PULL_REQUEST: ${{ inputs.pull-request }}
      run: |
        "$RUNNER_TEMP/ifubot-venv/bin/ifubot" action

    - name: Upload the report
      if: ${{ !cancelled() && steps.run.outputs.report && inputs.artifact }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.run.outputs.report }}
        overwrite: true
