// Damages the events of a log, keeping their seqs dense so that the damage reaches the whole-log rules.

const ODD_VALUES = [undefined, null, -0, 0, 1, 2, 3, -1, '', '3', 'x', true, [], [3], [null], {}]
const ODD_TYPES = ['acme/unknown', 'constructor', 'assistant/chunk', 'tool/code-dispatch', 'session/end-seed']

function placesIn(owner): [owner: any, key: string][] {
  return Object.entries(owner)
    .slice(0, Array.isArray(owner) ? 3 : undefined)
    .filter(([key]) => key !== 'stream')
    .flatMap(([key, value]) => [[owner, key], ...(value && typeof value === 'object' ? placesIn(value) : [])] as any)
}

/** `choices` is an endless supply of whole numbers. */
export function damage(sound: any[], choices: Iterator<number>, count: number) {
  const events = structuredClone(sound)
  const pick = <T>(items: readonly T[]) => items[choices.next().value % items.length]!
  const pickEvent = () => {
    const type = pick([...new Set(events.map((event) => event.type))])
    return pick(events.filter((event) => event.type === type))
  }
  const set = (owner, key, value) => {
    if (value !== undefined) owner[key] = structuredClone(value)
    else if (Array.isArray(owner)) owner.splice(Number(key), 1)
    else delete owner[key]
    return `${key} set to ${Object.is(value, -0) ? '-0' : JSON.stringify(value)?.slice(0, 60)}`
  }
  const become = (event, other) => {
    const replacement = { ...structuredClone(other), seq: event.seq }
    for (const key of Object.keys(event)) delete event[key]
    Object.assign(event, replacement)
    return `became a ${event.type}`
  }
  const kinds = [
    (event) => set(...pick(placesIn(event)), pick(ODD_VALUES)),
    (event) => set(...pick(placesIn(event)), pick(ODD_VALUES)),
    (event) => {
      const [owner, key] = pick(placesIn(event))
      const [other] = pick(events.flatMap(placesIn).filter((place) => place[1] === key))
      return set(owner, key, other[key])
    },
    (event) => become(event, pickEvent()),
    (event) => become(event, { type: 'plan/mode', time: 0, data: {} }),
    (event) => set(event, 'type', pick(ODD_TYPES)) + set(event, 'ignorable', pick([true, undefined])),
  ]
  const edits = Array.from({ length: events.length > 0 ? count : 0 }, () => {
    const event = pickEvent()
    return `${JSON.stringify(event.type)} ${JSON.stringify(event.seq)} ${pick(kinds)(event)}`
  })
  return { events, edits }
}
