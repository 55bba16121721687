/** A setting that an integration test cannot do without: its absence fails the test instead of skipping it. */
export function required(name: keyof typeof meanings) {
  const value = process.env[name]
  if (!value) throw new Error(`Set ${name} to ${meanings[name]}. .ci/run shows how.`)
  return value
}

const meanings = {
  DSH_UPSTREAM_CORPUS: "the folder with DSH's own fixtures and their verdicts.json",
  DSH_UPSTREAM_RELEASE: "the folder with DSH's edge manifests and schema snapshots",
  DSH_RECORDED_ANSWERS: "the folder with the recorded answers of DSH's v4 catalog and provider",
  DSH_NODE24: 'a Node 24 executable',
  DSH_POSTGRES_URL: 'the URL of a PostgreSQL server that tests may write to',
}
