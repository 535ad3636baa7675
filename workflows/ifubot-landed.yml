# Tags a landed IFU and files its tracking issues. Safe to run again by hand. ifubot-merge.yml describes the token.
name: ifubot landed

on:
  # Unlike pull_request, this runs the default branch's workflow. Never add a step that runs the merged code.
  pull_request_target: # zizmor: ignore[dangerous-triggers]
    types: [closed]
  workflow_dispatch:
    inputs:
      pull_request:
        description: The number of the merged IFU pull request
        type: string
        required: true

permissions: {}

jobs:
  landed:
    name: Tag and file issues
    if: >-
      inputs.pull_request
      || github.event.pull_request.merged && contains(github.event.pull_request.head.ref, '_IFU_')
    runs-on: ubuntu-latest
    timeout-minutes: 55 # an App's token lasts an hour
    concurrency:
      group: ifubot-landed-${{ inputs.pull_request || github.event.pull_request.number }}
      cancel-in-progress: false
    steps:
      - name: Get the App's token
        id: app
        if: vars.IFUBOT_CLIENT_ID
        uses: actions/create-github-app-token@1b10c78c7865c340bc4f6099eb2f838309f1e8c3 # v3.1.1
        with:
          client-id: ${{ vars.IFUBOT_CLIENT_ID }}
          private-key: ${{ secrets.IFUBOT_PRIVATE_KEY }}
          permission-contents: write
          permission-issues: write
          permission-pull-requests: write
          permission-workflows: write
          permission-organization-projects: ${{ github.event.organization && 'write' || '' }}

      - name: Finish the landing
        id: ifubot
        uses: OWNER/ifubot@SHA
        with:
          command: landed
          token: ${{ steps.app.outputs.token || secrets.IFUBOT_TOKEN }}
          pull-request: ${{ inputs.pull_request }}
