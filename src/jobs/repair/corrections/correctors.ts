// The function of each correction. `remedies.ts` says which findings lead to it.

import { inPlace } from './edit.ts'
import { citeHumans, clampSplice, retired, retireRetry } from './edits/bookkeeping.ts'
import { close, copyArguments, renameCalls } from './edits/calls.ts'
import { replaceHalves } from './edits/halves.ts'
import { addRole, addStream, flatten, giveId, nameSource, relabel } from './edits/messages.ts'
import { carryMember, carrySource, dropMember, markIgnorable, raiseDescriptor } from './edits/older-formats.ts'
import {
  giveHead,
  moveIntoStep,
  queueMessages,
  recastTombstones,
  renameCheckpoints,
  retirePrunes,
} from './edits/placement.ts'
import type { Correctors } from './round.ts'

export const CORRECTORS: Correctors = {
  raiseDescriptor: inPlace(raiseDescriptor),
  markIgnorable: inPlace(markIgnorable),
  carrySource: inPlace(carrySource),
  carryMember: inPlace(carryMember),
  dropMember: inPlace(dropMember),
  giveHead,
  moveIntoStep,
  queueMessage: queueMessages,
  giveId: inPlace(giveId),
  addRole: inPlace(addRole),
  nameSource: inPlace(nameSource),
  relabel: inPlace(relabel),
  addStream: inPlace(addStream),
  renameCalls,
  copyArguments: inPlace(copyArguments),
  close,
  recastTombstone: recastTombstones,
  retirePrune: retirePrunes,
  retireRetry: inPlace(retireRetry),
  retireTitleRequest: inPlace(retired),
  citeHumans: inPlace(citeHumans),
  renameCheckpoint: renameCheckpoints,
  clampSplice: inPlace(clampSplice),
  flatten: inPlace(flatten),
  replaceHalves: inPlace(replaceHalves),
}
