// Facts read from TypeScript as text, so that a checkout or an old commit needs neither a build nor an install.

const STRING_OR_COMMENT = /('(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|`(?:[^`\\]|\\[^])*`)|\/\/.*|\/\*[^]*?(?:\*\/|$)/g
const STRING = /^(['"`])([^'"`\\$]*)\1$/

export function withoutComments(source: string): string {
  return source.replace(STRING_OR_COMMENT, (_comment, string?: string) => string ?? ' ')
}

/** The items between the commas of a list. */
export function listItems(text: string): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean)
}

/** The source from just after `export const <name> =`, with any type annotation passed over. */
export function initializerOf(name: string, source: string): string | undefined {
  return new RegExp(`\\bexport\\s+const\\s+${name}\\s*(?::[^=]+)?=\\s*([^]*)`).exec(withoutComments(source))?.[1]
}

/** Parentheses and `as` are looked through. */
export function numberLiteral(initializer: string): number | undefined {
  const digits = /^[(\s]*(\d+)(?:[) ]| as \w+)*(?:[;\r\n]|$)/.exec(initializer)?.[1]
  return digits === undefined ? undefined : Number(digits)
}

/** The members of a `new Set` of one array of string literals. */
export function setLiteral(initializer: string): string[] | undefined {
  const list = /^[(\s]*new\s+Set\s*(?:<[^>]*>)?\s*\(\s*\[([^\]]*)\](?:\s+as\s+const)?[\s,]*\)(?!\s*\.)/.exec(
    initializer,
  )?.[1]
  const names = list === undefined ? undefined : listItems(list).map((item) => STRING.exec(item)?.[2])
  return names?.every((name) => name !== undefined) ? names : undefined
}

/** The quoted keys of every declaration of an interface, without those of the types within it. */
export function interfaceKeys(name: string, source: string): string[] {
  if (!source.includes(`interface ${name}`)) return []
  const bodies = withoutComments(source).split(new RegExp(`^\\s*(?:export\\s+)?interface\\s+${name}\\s*\\{`, 'm'))
  return bodies.slice(1).flatMap((body) => {
    const keys: string[] = []
    let depth = 0
    for (const [token, , text, colon] of body.matchAll(/(['"])((?:(?!\1).)*)\1(\??\s*:)?|[{}]/g)) {
      if (token === '{') depth++
      else if (token === '}' && --depth < 0) break
      else if (colon && depth === 0) keys.push(text!)
    }
    return keys
  })
}
