# Obeys `/ifubot` comments by people with write access. ifubot-merge.yml describes the token.
name: ifubot comment

on:
  # Anyone can comment. ifubot asks GitHub for the commenter's rights, and never checks out or runs the head.
  issue_comment: # zizmor: ignore[dangerous-triggers]
    types: [created]

permissions: {}

jobs:
  comment:
    name: Obey the comment
    if: >-
      github.event.issue.pull_request && github.event.comment.user.type != 'Bot'
      && contains(github.event.comment.body, '/ifubot')
    runs-on: ubuntu-latest
    timeout-minutes: 55 # an App's token lasts an hour
    # A group holds one waiting run, so a shared one would drop commands. They take turns by a lease on the push.
    concurrency:
      group: ifubot-comment-${{ github.event.comment.id }}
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
          permission-pull-requests: write
          permission-statuses: write
          permission-workflows: write

      - name: Commit and reply
        id: ifubot
        uses: OWNER/ifubot@SHA
        with:
          command: comment
          token: ${{ steps.app.outputs.token || secrets.IFUBOT_TOKEN }}
