// The policy of `--keep-text`: text stays, but for credentials, ids, system prompts and the places of this machine.

import type { Credentials } from './credentials.ts'
import { Locations } from './locations.ts'
import type { TextPolicy } from './redact.ts'
import type { ValuePlace } from './row-rewriter.ts'
import { joined, replaceIn, spreadOver } from './spans.ts'
import type { Tokens } from './tokens.ts'

/** An attachment's id is the digest of its content, and the same on any machine. */
const isLocalId = ({ name, isId }: ValuePlace): boolean => isId === true && name !== 'attachmentId'

export class KeptText implements TextPolicy {
  private readonly tokens: Tokens
  private readonly credentials: Credentials
  private readonly locations: Locations

  constructor(tokens: Tokens, credentials: Credentials, sessionIds: readonly string[]) {
    this.tokens = tokens
    this.credentials = credentials
    this.locations = new Locations(tokens, sessionIds)
  }

  workingDirectory(cwd: string): string {
    return this.locations.addWorkingDirectory(cwd)
  }

  learn(text: string, place: ValuePlace): void {
    if (isLocalId(place)) return void this.tokens.of(text, place.kind)
    this.credentials.learn(text, place.name)
    if (place.name === 'text') this.locations.addHomesIn(text)
    else this.locations.addPathsIn(text)
  }

  text(pieces: string[], place: ValuePlace): string[] {
    const whole = joined(pieces)
    if (isLocalId(place) || place.kind === 'system') return spreadOver(pieces, this.tokens.of(whole, place.kind))
    const safe = replaceIn(pieces, this.credentials.replacementsIn(whole, place.name))
    return replaceIn(safe, this.locations.replacementsIn(joined(safe)))
  }

  number(value: number, name: string): number {
    return this.credentials.number(value, name)
  }
}
