// A catalog with target v3 over DSH's published codecs, edges and restorer. The published kernel wants every
// inherited cut before the body and so cannot reach v3; this file joins the stages as DSH's later kernel does.
import {
  inspectSessionFormatVersion,
  SessionFormatEventCollector,
  SessionFormatUnsupportedMigrationError as Unsupported,
} from '@deepseek-ai/dsh-session-format'
import * as toV1 from '@deepseek-ai/dsh-session-format-v0-to-v1'
import * as toV2 from '@deepseek-ai/dsh-session-format-v1-to-v2'
import * as toV3 from '@deepseek-ai/dsh-session-format-v2-to-v3'

const encoder = toV3.releasedV3SessionFormatCodec
const codecs = [
  toV1.releasedV0SessionFormatCodec,
  toV1.releasedV1SessionFormatCodec,
  toV2.releasedV2SessionFormatCodec,
  encoder,
]
const edges = [toV1.sessionFormatV0ToV1, toV2.sessionFormatV1ToV2, toV3.sessionFormatV2ToV3]
const known = new Set([
  ...toV2.RELEASED_V2_EVENT_TYPES.map((type) => type.replace('code-dispatch', 'ptc-dispatch')),
  'deliverables/presented',
  'feedback/message-delete',
  'feedback/message-put',
  'image/offload',
  'subagent/catalog',
  'system/message',
  'workspace/changes',
])

function refusing(subject, work) {
  return (item) => {
    try {
      return work(item)
    } catch (cause) {
      throw cause instanceof Unsupported ? cause : new Unsupported(`${subject} refuses: ${cause.message}`, { cause })
    }
  }
}

function storedVersion(physicalHeader) {
  const version = inspectSessionFormatVersion(physicalHeader)
  if (version > 3) throw new Unsupported(`stored Session uses newer format v${version}; this build writes v3`)
  return version
}

function advance(sourceHeader, edge) {
  return refusing(edge.name, () => {
    const header = edge.migrateHeader(sourceHeader)
    edge.validateTargetHeader(header)
    return header
  })()
}

function joinStages(version, sourceHeader, sourceInheritedEventCount, output, sourceKind = 'decoded') {
  const edge = edges[version]
  if (!edge) return { header: sourceHeader, input: output, finish: (cut) => cut }
  const targetHeader = advance(sourceHeader, edge)
  const stageInput = { sourceHeader, targetHeader, sourceInheritedEventCount, sourceKind }
  const stage = refusing(edge.name, () => edge.createStage(stageInput))()
  const next = joinStages(version + 1, targetHeader, stage.headerInheritedEventCount, output, 'transformed')
  return {
    header: next.header,
    input: {
      emitEvent: refusing(edge.name, (event) => stage.transformEvent(event, next.input)),
      emitRun: refusing(edge.name, (run) => stage.transformRun(run, next.input)),
    },
    finish: () => next.finish(refusing(edge.name, () => stage.finish(next.input))()),
  }
}

const restore = (artifact) => toV3.restoreReleasedV3Artifact(artifact, known)

export const sessionFormatCatalog = {
  currentVersion: 3,
  encodeCurrentHeader: (header, cut) => encoder.encodeHeader(header, cut),
  encodeCurrentEvent: (event) => encoder.encodeEvent(event),

  readHeader(physicalHeader) {
    const versions = { storedVersion: physicalHeader?.version, targetVersion: 3 }
    try {
      const version = storedVersion(physicalHeader)
      const header = edges.slice(version).reduce(advance, codecs[version].decodeHeader(physicalHeader))
      return { status: version === 3 ? 'current' : 'migration-required', ...versions, header }
    } catch (error) {
      return { status: error instanceof Unsupported ? 'unsupported' : 'malformed', ...versions, reason: error.message }
    }
  },

  createRestore(physicalHeader, { recovery, validation }) {
    const version = storedVersion(physicalHeader)
    const decoder = codecs[version].createDecoder(physicalHeader, recovery)
    const output = new SessionFormatEventCollector()
    const { header, input, finish } = joinStages(version, decoder.header, decoder.headerInheritedEventCount, output)
    return {
      header,
      decodeRow: (row) => decoder.decodeRow(row, input),
      finish() {
        const artifact = { header, inheritedEventCount: finish(decoder.finish(input)), events: output.values }
        if (validation === 'current') return restore(artifact)
        return version === 3 ? artifact : refusing('The v3 restorer', restore)(artifact)
      },
    }
  },
}
