// The open turn as the edge to v4 follows it: only a numbered start opens a turn, and only its own end closes a step.

import { OpenTurn } from '../v2/open-turn.ts'

export class NumberedTurn extends OpenTurn {
  protected override follow(type: string, turn: unknown): void {
    if (type === 'turn/start' && typeof turn === 'number') this.open = { turn }
    else if (type === 'turn/end') this.open = undefined
    else if (type === 'step/start' || type === 'step/end') this.hasOpenStep = type === 'step/start'
  }
}
