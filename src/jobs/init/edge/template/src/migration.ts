// The edge itself. All state of one migration lives inside createStage.

import { deliveryVersion, migrateEvent } from './events.ts'
import { migrateHeader, targetHeaderValidator } from './header.ts'
import {
  FROM,
  type Migration,
  NAME,
  restoreSource,
  type SessionEvent,
  sourceEventTypes,
  TO,
  unsupported,
} from './previous.ts'
import { renumbering } from './renumber.ts'

export const migration: Migration = {
  name: NAME,
  fromVersion: FROM,
  toVersion: TO,
  migrateHeader,
  validateTargetHeader: targetHeaderValidator,

  createStage({ sourceHeader, sourceInheritedEventCount }) {
    const source: SessionEvent[] = []
    const seqs = renumbering()
    const stage: ReturnType<Migration['createStage']> = {
      transformEvent(event, context) {
        if (deliveryVersion(event) === TO) throw unsupported(`a delivery marker already claims format v${TO}`)
        source.push(event)
        for (const heir of seqs.replace(event, [migrateEvent(event)].flat())) context.emitEvent(heir)
      },

      transformRun(run, context) {
        for (const event of run.expand()) stage.transformEvent(event, context)
      },

      finish() {
        const cut = sourceHeader.isSeeded ? source.findLastIndex(isSeedMarker) : 0
        if (cut < 0) throw new Error('a seeded log has no seed marker')
        if ((sourceInheritedEventCount ?? cut) !== cut)
          throw new Error('the inherited cut disagrees with the seed marker')
        // A catalog runs only its last restorer, so what the old format refused has to be refused here.
        restoreSource({ header: sourceHeader, inheritedEventCount: cut, events: source }, sourceEventTypes)
        return sourceHeader.isSeeded ? seqs.seqOf(cut) : 0
      },
    }
    return stage
  },
}

function isSeedMarker({ type, data }: SessionEvent): boolean {
  return type === 'session/end-seed' && Object(data).inherited === true
}
