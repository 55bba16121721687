// The credentials that secretlint's rules pass over, and those that are known only by the name beside them.

import type { Span } from './spans.ts'

const SECRET_NAME = String.raw`(?:passw(?:or)?d|passphrase|[_.-](?:pass|pwd|auth|pin)|secret|token|(?:api|access|private|secret|signing|encryption|account|master|license|auth)[_-]?key(?:_base)?|credentials?|密码|密钥|口令)`
const MEMBER_NAME = new RegExp(`(?:${SECRET_NAME}|^(?:pass|pin|auth)|authorization|cookie)$`, 'i')
/** In quotes, which JSON may have escaped, or up to white space. A call, a variable or a type is none. */
const VALUE = String.raw`(?:\\{0,7}"(?<double>[^"\n]{0,4096}[^"\\\n])\\{0,7}"|'(?<single>[^'\n]{1,4096})'|\\{0,7}["']?(?![=>]|\$[{(A-Z]|\{\{|[\w.]{1,99}\(|(?:string|number|boolean|str|null|undefined|true|false|none)\b)(?<bare>(?:[^\s"'\x60\\]|\\(?![\\nrt"])){1,4096}))`
/** Where a word starts, also after an escaped line break. */
const START = String.raw`(?:(?<![\w-])|(?<=\\[nrt]))`
const PRIVATE_KEY = String.raw`[A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----`

/** The credential is the named group that matched, or else the whole match. */
const PATTERNS = [
  new RegExp(String.raw`${SECRET_NAME}\\{0,7}["']?[ \t]{0,40}(?::=|[=:：])[ \t]{0,40}${VALUE}`, 'dgi'),
  new RegExp(String.raw`(?:_KEY(?:=|: )|; ?(?:Pwd|PWD|pwd)=(?!/))${VALUE}`, 'dg'),
  new RegExp(
    String.raw`(?:--[\w-]{0,40}${SECRET_NAME}|password is|\blogin \S{1,99}\s{1,9}password|\b(?:setx?|setenv|ENV) (?=\w{1,40}_)\w{0,40}${SECRET_NAME}) ${VALUE}`,
    'dgi',
  ),
  new RegExp(String.raw`${SECRET_NAME}\\{0,7}["']?,?\s{0,40}\\{0,7}["']?\bvalue\\{0,7}["']?: ?${VALUE}`, 'dgi'),
  new RegExp(String.raw`<[\w-]{0,40}${SECRET_NAME}>(?<value>[^<\n]{1,4096})</`, 'dgi'),
  new RegExp(String.raw`\b(?:sshpass -p ?|mysql\w{0,9} (?:[^\n|;&]{0,200} )?-p)${VALUE}`, 'dg'),
  /(?:密码|密钥|口令)[是为] ?(?<value>[!-~]{4,4096})/dg,
  /(?:\bBearer|Authorization\\{0,7}["']?: ?\\{0,7}["']?(?:Basic|Token)) +(?<value>(?![a-z]{1,15}(?![\w+/=~-]))[\w.+/=~-]{6,})/dg,
  /\b(?:[bB]earer|BEARER) +(?<value>[\w.+/=~-]{16,})/dg,
  /\bcookie: (?<value>[\w-]{1,99}=[^\n"'\\]+)/dgi,
  /:\/\/[^\s:/@"]{0,256}:(?<value>[^\s/"]{1,512})@/dg,
  /\s(?:-u|--user)[ =]\\{0,7}["']?[\w.@-]{1,99}:(?<value>(?!\d+\s)[^\s"'\\]+)/dg,
  new RegExp(String.raw`${START}(?:[sr]k[-_]|hf_|glpat-|gh[opsur]_|github_pat_|AIza)[\w-]{20}[\w-]*`, 'dg'),
  new RegExp(String.raw`${START}eyJ[\w-]+\.[\w-]+\.[\w-]+`, 'dg'),
  new RegExp(String.raw`-----BEGIN ${PRIVATE_KEY}(?:[^]{0,16384}?-----END ${PRIVATE_KEY}|[\w+/=\s\\]*)`, 'dg'),
]

/** Whether a member of this name holds a credential. */
export function isSecretName(name: string): boolean {
  return MEMBER_NAME.test(name)
}

/** They may overlap. */
export function credentialsIn(text: string): Span[] {
  const spans: Span[] = []
  for (const pattern of PATTERNS) {
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [start, end] = Object.values(match.indices!.groups ?? {}).find(Boolean) ?? match.indices![0]!
      spans.push({ start, end, text: text.slice(start, end) })
    }
  }
  return spans
}
