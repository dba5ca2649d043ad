# Copy this to .github/workflows/ in your copy of the project, and set the three values under env.
name: graceful-drain

on:
  pull_request:
  schedule:
    - cron: "17 6 * * *"
  workflow_dispatch:

env:
  STACK: prod
  AWS_REGION: eu-west-1
  # It needs the statements Every and Doctor of docs/security.md, and must trust GitHub's OIDC provider.
  DOCTOR_ROLE: arn:aws:iam::111122223333:role/graceful-drain-doctor

permissions:
  contents: read

jobs:
  # A pull request gets no AWS credentials, and the rehearsal needs none.
  rehearse:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build --tag graceful-drain .
      - name: Rehearse a scale-in of each environment
        run: docker run --rm --privileged --volume "$PWD:/stack" graceful-drain rehearse --stack "$STACK" --strict --report rehearsal.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: rehearsal
          path: rehearsal.html

  doctor:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "17"
          cache: maven
      # The first run builds the command line, and should do so before there are credentials.
      - run: scripts/graceful-drain --version
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ env.DOCTOR_ROLE }}
          aws-region: ${{ env.AWS_REGION }}
      - name: Check that the next scale-in will drain
        run: scripts/graceful-drain doctor --stack "$STACK"
