// The kinds of difference between two schemas, under DSH's own names.

const WORDING = {
  'root-added': 'was added',
  'root-removed': 'was removed',
  'root-classification-changed': 'joined or left the surface, or is another kind of root',
  'payload-version-added': 'gained a payload version',
  'type-changed': 'has another type',
  'property-removed': 'was removed',
  'property-made-optional': 'became optional',
  'property-made-required': 'became required',
  'optional-property-added': 'was added as optional',
  'required-property-added': 'was added as required',
  'attribution-kind-added': 'was added as an attribution kind',
  'source-policy-changed': 'has another source policy',
  'index-signature-changed': 'has other index signatures',
  'tuple-length-changed': 'has another length',
  'tuple-element-cardinality-changed': 'changed in being optional or a rest element',
  'union-variants-changed': 'has other variants',
}

export interface SchemaChange {
  kind: keyof typeof WORDING
  path: string
  /** Older readers may refuse or misread a log that has it. */
  breaking: boolean
}

/** As DSH has had them: under `bump` a breaking change needs a new version, and under `review` only a record. */
export type ReleasePolicy = 'bump' | 'review'

export function change(kind: SchemaChange['kind'], path = '', breaking = true): SchemaChange {
  return { kind, path, breaking }
}

export function below(step: string, changes: readonly SchemaChange[]): SchemaChange[] {
  return changes.map((each) => ({ ...each, path: step + each.path }))
}

export function isBreaking(changes: readonly SchemaChange[]): boolean {
  return changes.some(({ breaking }) => breaking)
}

export function describeChange({ kind, path, breaking }: SchemaChange): string {
  return `${path} ${WORDING[kind]} (${kind}, ${breaking ? 'breaking' : 'compatible'})`
}
