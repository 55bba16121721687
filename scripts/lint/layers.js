// The lint rules for the shape of the source. This is JavaScript because the linter loads it with Node alone.

import { dirname, relative, resolve, sep } from 'node:path'

const FORMATS = ['src/base', 'src/formats']
const MODELS = [...FORMATS, 'src/contract', 'src/conversation', 'src/report']
const BYTES = [...FORMATS, 'src/contract', 'src/logs/bytes']
const SERVICES = [...MODELS, 'src/logs', 'src/project']

/** Beside its own files. The longest folder that holds a file is its layer. */
const MAY_IMPORT = {
  'src/base': [],
  'src/formats/kernel': ['src/base'],
  'src/formats': ['src/base'],
  'src/contract': FORMATS,
  'src/conversation': FORMATS,
  'src/report': [...FORMATS, 'reports'],
  'src/generators': [...FORMATS, 'src/contract'],
  'src/project': MODELS,
  'src/logs/bytes': BYTES,
  'src/logs/open': BYTES,
  'src/logs/outputs.ts': BYTES,
  'src/logs/repair-record.ts': BYTES,
  'src/reference': [...BYTES, 'src/logs/open'],
  'src/harness': [...SERVICES, 'suites/index.ts', 'adapters'],
  'src/jobs/gate': [...SERVICES, 'src/harness'],
  'src/jobs/record': [...SERVICES, 'src/jobs/gate'],
  'src/jobs/edge': [...SERVICES, 'src/generators', 'src/jobs/gate'],
  'src/jobs/release': SERVICES,
  'src/jobs/audit': SERVICES,
  'src/jobs/repair/corrections': [...FORMATS, 'src/conversation', 'src/logs/open/layers.ts'],
  'src/jobs/check-session': [...SERVICES, 'src/jobs/audit'],
  'src/jobs/migrate': [...SERVICES, 'src/harness', 'src/reference', 'src/jobs/audit'],
  'src/jobs/repair': [...SERVICES, 'src/reference', 'src/jobs/audit', 'src/jobs/migrate/owner.ts'],
  'src/jobs/verify': [...SERVICES, 'src/harness', 'src/jobs'],
  'src/jobs/init': [...SERVICES, 'src/jobs/gate', 'src/jobs/edge'],
  'src/jobs/codes.ts': [...SERVICES, 'src/harness', 'src/jobs'],
  'src/jobs/options.ts': [...SERVICES, 'src/harness', 'src/jobs'],
  'src/jobs/index.ts': [...SERVICES, 'src/jobs'],
  'src/bindings': [...SERVICES, 'src/harness', 'src/jobs'],
  'src/cli': [...SERVICES, 'src/harness', 'src/jobs'],
  'src/index.ts': [...SERVICES, 'src/harness', 'src/jobs', 'src/reference'],
  // A suite sees a provider only through its adapter, and judges it without the reference's rules for opening.
  suites: [...MODELS, 'src/generators', 'src/harness', 'src/logs/bytes', 'src/project'],
}

const GUARDED = /^(src|suites)\//

const fromRoot = (path) => relative(resolve(import.meta.dirname, '../..'), path).replaceAll(sep, '/')
const holds = (folder, path) => `${path}/`.startsWith(`${folder}/`)

function layerOf(file) {
  const layers = Object.keys(MAY_IMPORT).filter((folder) => holds(folder, file))
  return layers.toSorted((a, b) => b.length - a.length)[0]
}

/** Holds each folder to what it may import. A folder that is not listed may import nothing, and nothing may import it. */
function imports(context) {
  const file = fromRoot(context.filename)
  if (!GUARDED.test(file)) return {}
  const layer = layerOf(file)
  const allowed = layer ? [layer, ...MAY_IMPORT[layer]] : []

  function judge({ source }) {
    if (!source?.value?.startsWith?.('.')) return
    const target = fromRoot(resolve(dirname(context.filename), source.value))
    const isListed = !GUARDED.test(target) || layerOf(target) !== undefined
    if (isListed && allowed.some((folder) => holds(folder, target))) return
    context.report({ node: source, message: `${layer ?? file} may not import ${target}: see scripts/lint/layers.js.` })
  }

  const kinds = [
    'ImportDeclaration',
    'ImportExpression',
    'ExportAllDeclaration',
    'ExportNamedDeclaration',
    'TSImportType',
  ]
  return Object.fromEntries(kinds.map((kind) => [kind, judge]))
}

/** Refuses a finding that is written out, whose code no table has to declare. */
function declaredFindings(context) {
  return {
    ObjectExpression(node) {
      const keys = node.properties.map(({ key, computed }) => key?.value ?? (computed ? undefined : key?.name))
      if (!keys.includes('severity') || !keys.includes('code')) return
      context.report({ node, message: 'Declare the code in a table, and make the finding with findingsOf(table).' })
    },
  }
}

export default {
  meta: { name: 'layers' },
  rules: { imports: { create: imports }, 'declared-findings': { create: declaredFindings } },
}
