# Posts the status ifubot/check on every pull request. Require that status, not this job, and add no branch or path
# filter: a pull request without the status could never land. ifubot-merge.yml describes the token.
name: ifubot check

on:
  # This trigger keeps a pull request from supplying the workflow that judges it. It is safe only because the head is
  # read as git objects: never add a step that checks it out or runs it.
  pull_request_target: # zizmor: ignore[dangerous-triggers]
    types: [opened, reopened, synchronize, edited]

permissions: {}

jobs:
  check:
    name: Run the gate
    if: github.event.action != 'edited' || github.event.changes.base
    runs-on: ubuntu-latest
    timeout-minutes: 55 # an App's token lasts an hour
    concurrency:
      group: ifubot-check-${{ github.event.pull_request.number }}
      cancel-in-progress: false
    steps:
      - name: Get the App's token
        id: app
        if: vars.IFUBOT_CLIENT_ID
        uses: actions/create-github-app-token@1b10c78c7865c340bc4f6099eb2f838309f1e8c3 # v3.1.1
        with:
          client-id: ${{ vars.IFUBOT_CLIENT_ID }}
          private-key: ${{ secrets.IFUBOT_PRIVATE_KEY }}
          permission-contents: write # GitHub demands it for marking a draft ready
          permission-pull-requests: write
          permission-statuses: write

      - name: Check the head
        id: ifubot
        uses: OWNER/ifubot@SHA
        with:
          command: check
          token: ${{ steps.app.outputs.token || secrets.IFUBOT_TOKEN }}
