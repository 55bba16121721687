// The rules that can fail a provider. docs/contract.md says what each one demands.

/** Each family's numbers, by what they bind: every provider, those with DSH's file layout, or a projection cache. */
const FAMILIES: Record<string, { ALL?: number[]; FILE?: number[]; CACHE?: number[] }> = {
  MNT: { ALL: [1, 7], FILE: [4, 5] },
  API: { ALL: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 15, 16] },
  HND: { ALL: [1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 17, 18] },
  REV: { ALL: [1, 2, 3, 4] },
  VAL: { ALL: [1, 2, 3, 5], FILE: [4, 8] },
  LIV: { ALL: [1, 2, 3, 4] },
  STO: { ALL: [1, 2, 3, 4, 5, 6, 7] },
  PAR: { ALL: [1, 2] },
  ERR: { ALL: [1, 2, 3, 8], FILE: [5, 6] },
  LAY: { FILE: [1, 2, 3, 4, 5, 6] },
  GEN: { FILE: [1, 2, 3, 4, 5, 6, 7, 8, 9] },
  MIX: { FILE: [1] },
  HDR: { FILE: [1, 2, 3, 4, 5, 6] },
  ROW: { FILE: [1, 2] },
  ZST: { FILE: [1, 2, 3, 4] },
  DMG: { FILE: [1, 2, 4, 5, 6, 7, 11, 12] },
  REP: { ALL: [1, 2], FILE: [3, 4, 6, 7] },
  ENT: { FILE: [1, 2, 3, 4, 11] },
  WRT: { FILE: [1, 2, 3, 4] },
  PUB: { FILE: [1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 14] },
  RAC: { FILE: [1, 2, 3, 6] },
  CAN: { ALL: [1, 2], FILE: [3, 4] },
  MEM: { FILE: [1] },
  LCK: { FILE: [1, 2, 3, 4] },
  ROF: { FILE: [1, 2, 3] },
  PRJ: { CACHE: [3, 4, 5, 6, 7] },
}

export const RULE_LEVELS: ReadonlyMap<string, string> = new Map(
  Object.entries(FAMILIES).flatMap(([family, levels]) =>
    Object.entries(levels).flatMap(([level, numbers]) => numbers.map((n) => [`${family}-${n}`, level] as const)),
  ),
)

/** Rules that no check cites, each with the reason. */
export const UNCHECKABLE_RULES: Readonly<Record<string, string>> = {
  'REV-4': 'this binds the caller, so a provider cannot break it',
}
