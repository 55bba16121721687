// The GitHub workflow that runs `verify` in a checkout.

const PNPM = `      - uses: pnpm/action-setup@v6
      - run: pnpm install --frozen-lockfile`

/** A push is compared with the commit before it, since the branch itself already has the change. */
export function workflowText(usesPnpm: boolean, branch = 'HEAD'): string {
  return `name: session conformance
on:
  pull_request:
  push:
    branches: ${JSON.stringify(branch === 'HEAD' ? ['main', 'master'] : [branch])}
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with: { fetch-depth: 0, submodules: recursive }
      - uses: actions/setup-node@v7
        with: { node-version: 24 }
${usesPnpm ? PNPM : '      - run: npm ci'}
      - run: npx --no-install dsh-conformance verify --against "$BASE" --reporter terminal --reporter github --reporter "markdown=$GITHUB_STEP_SUMMARY"
        env:
          BASE: \${{ github.event.pull_request.base.sha || github.event.before }}
`
}
