// What happened in a session, apart from any format. One story can be written as a log of every version.

export interface Story {
  id: string
  createdAt: number
  cwd?: string
  agentPreset?: string
  /** Present in a fork: what it copied from its parent. */
  inherited?: Scene[]
  /** Present in a subagent's session. */
  subagent?: { parent: string; label: string; descriptor: boolean }
  scenes: Scene[]
  /** In v0, write the shapes of the earliest releases, which the first edge normalizes. */
  early?: boolean
  /** Stop inside the last turn, as a crash would. */
  unfinished?: boolean
}

export type Scene =
  | Turn
  | { kind: 'note'; type: string }
  | { kind: 'title'; text: string; generated: boolean }
  | { kind: 'command' }
  | { kind: 'compaction'; nodes: number; summary: string; fails: boolean }
  | { kind: 'delivery' }
  | { kind: 'child'; id: string; createdAt: number; label: string }
  /** A turn that an old release left open when the next prompt arrived. Later formats close it. */
  | { kind: 'restart' }

export interface Turn {
  kind: 'turn'
  prompt: string
  attachment?: 'image' | 'offloaded-image' | 'file'
  /** Who adds a message of context after the prompt. */
  context?: string
  steps: Step[]
  end: 'completed' | 'max-tokens' | 'aborted' | 'error'
}

export interface Step {
  /** A new system prompt. Without one, the last stays. */
  system?: string
  /** Text streamed by attempts that failed and were retried. */
  failures: string[][]
  reasoning: string[]
  text: string[]
  calls: ToolCall[]
  /** The stream stopped before its end, so its calls were never made. */
  interrupted?: boolean
  /** How v0 and v1 store the deltas. */
  packing: 'rows' | 'events' | 'mixed'
}

export interface ToolCall {
  name: string
  /** Fragments of the arguments. */
  args: string[]
  output: string
  outcome: 'ok' | 'error' | 'pruned' | 'dispatches' | 'never-started'
}
