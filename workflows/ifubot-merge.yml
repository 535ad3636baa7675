# Merges upstream and opens or updates the IFU pull request. A draft that is left for a person is a success.
#
# The four ifubot workflows need one of these, since a job's own token starts no CI and cannot push workflow files:
# - A GitHub App: the variable IFUBOT_CLIENT_ID and the secret IFUBOT_PRIVATE_KEY. It needs write access to contents,
#   workflows, pull requests, issues and commit statuses; in an organization also to projects, and read access to members.
# - A PAT: the secret IFUBOT_TOKEN, with the scopes repo, workflow and, for a board, project.
#
# To merge into several branches, list them in the variable IFUBOT_BRANCHES. Each has its own policy.
name: ifubot merge

on:
  schedule:
    - cron: "17 9 1,15 * *" # off the hour, when GitHub delays runs most
  workflow_dispatch:
    inputs:
      ifu_target_repo:
        description: "The fork. Default: this repository"
        type: string
      ifu_target_branch:
        description: "The fork's branches. Default: the scheduled ones"
        type: string
      ifu_source_repo:
        description: "Upstream. Default: the policy's"
        type: string
      ifu_source_branch:
        description: "Upstream's branch. Default: the policy's"
        type: string
      date:
        description: "Take upstream as it was on this day (YYYY-MM-DD). Default: now"
        type: string
      supersede:
        description: Replace the open IFU, carrying people's work over
        type: boolean

permissions: {}

concurrency:
  group: ifubot-merge
  cancel-in-progress: false

jobs:
  merge:
    name: Merge upstream
    runs-on: ubuntu-latest
    timeout-minutes: 55 # an App's token lasts an hour
    steps:
      - name: Get the App's token
        id: app
        if: vars.IFUBOT_CLIENT_ID
        uses: actions/create-github-app-token@1b10c78c7865c340bc4f6099eb2f838309f1e8c3 # v3.1.1
        with:
          client-id: ${{ vars.IFUBOT_CLIENT_ID }}
          private-key: ${{ secrets.IFUBOT_PRIVATE_KEY }}
          permission-contents: write
          permission-pull-requests: write
          permission-workflows: write
          permission-members: ${{ github.event.organization && 'read' || '' }} # to ask teams for a review

      - name: Merge and publish
        id: ifubot
        uses: OWNER/ifubot@SHA
        with:
          command: merge
          token: ${{ steps.app.outputs.token || secrets.IFUBOT_TOKEN }}
          repo: ${{ inputs.ifu_target_repo }}
          branches: ${{ inputs.ifu_target_branch || vars.IFUBOT_BRANCHES }}
          upstream-repo: ${{ inputs.ifu_source_repo }}
          upstream: ${{ inputs.ifu_source_branch }}
          date: ${{ inputs.date }}
          supersede: ${{ inputs.supersede }}
