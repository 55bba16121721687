// The copies of DSH that may use a home. Only their manifests are read: none of their code is started.

import { homedir } from 'node:os'
import { delimiter, dirname, join, resolve } from 'node:path'
import { fs } from '../base/builtins.ts'
import { dshHome } from '../base/dsh-home.ts'
import { ancestors } from '../base/paths.ts'
import { type DshRelease, isRelease } from '../base/target.ts'
import { isAtLeast } from '../formats/releases.ts'
import { findInstalledPackage, readPackage } from './packages.ts'

const DSH = '@deepseek-ai/dsh'
const DESKTOP_MANIFEST = 'Applications/DeepSeek Harness.app/Contents/Info.plist'

const PLACES = {
  home: 'last started on this home',
  project: 'installed in this project',
  path: 'on the PATH',
  global: 'installed globally',
  desktop: 'the desktop app',
  npx: 'in the cache of npx',
}

export interface Installation {
  /** Absent when it is known to be in use, but not which release it is. */
  release?: DshRelease
  place: keyof typeof PLACES
}

/** The one that most likely serves the store at `root` comes first. Each release is given once. */
export function findInstallations(root: string, cwd: string): Installation[] {
  const { PATH = '', npm_config_prefix: prefix, npm_config_cache: cache, LOCALAPPDATA } = process.env
  const profiles = [...ancestors(root), resolve(cwd, dshHome())]
    .filter((home, index, all) => index === all.length - 1 || fs.existsSync(join(home, 'sessions')))
    .map((home) => join(home, 'profiles'))
    .find((folder) => fs.existsSync(folder))
  const bins = PATH.split(delimiter).filter((bin) => bin && fs.existsSync(join(bin, 'dsh')))
  const prefixes = [prefix ?? [], dirname(process.execPath), dirname(dirname(process.execPath))].flat()
  const npx = join(cache ?? (LOCALAPPDATA ? join(LOCALAPPDATA, 'npm-cache') : join(homedir(), '.npm')), '_npx')
  const cached = (tried(() => fs.readdirSync(npx)) ?? []).flatMap((name) => releaseBelow(join(npx, name)) ?? [])
  const releases: Record<Installation['place'], unknown[]> = {
    home: [profiles && releaseBelow(profiles)],
    project: [tried(() => findInstalledPackage(DSH, cwd)?.manifest.version)],
    // On Windows the command is a script beside node_modules. Elsewhere it is a link to lib/bin.js.
    path: bins.map(
      (bin) => releaseBelow(bin) ?? tried(() => releaseAt(join(fs.realpathSync(join(bin, 'dsh')), '../..'))),
    ),
    global: prefixes.map((each) => releaseBelow(each) ?? releaseBelow(join(each, 'lib'))),
    desktop: [homedir(), '/'].map((top) => desktopRelease(join(top, DESKTOP_MANIFEST))),
    npx: cached.sort((a, b) => (isAtLeast(a, b) ? -1 : 1)),
  }
  const found = (Object.keys(PLACES) as Installation['place'][])
    .flatMap((place) => releases[place].filter(isRelease).map((release): Installation => ({ release, place })))
    .filter(({ release }, index, all) => all.findIndex((other) => other.release === release) === index)
  const isDesktopUnread = profiles && fs.existsSync(join(profiles, 'desktop')) && !releases.desktop.some(isRelease)
  return isDesktopUnread ? [...found, { place: 'desktop' }] : found
}

export function describeInstallations(found: readonly Installation[]): string {
  const each = found.map(({ release = 'of an unknown release', place }) => `DSH ${release}, ${PLACES[place]}`)
  return each.join('; ') || 'no installed DSH'
}

function releaseBelow(folder: string): DshRelease | undefined {
  return tried(() => releaseAt(join(folder, 'node_modules', DSH)))
}

function releaseAt(directory: string): DshRelease | undefined {
  const { name = DSH, version } = readPackage(directory).manifest
  return name === DSH && isRelease(version) ? version : undefined
}

function desktopRelease(manifest: string): string | undefined {
  const text = tried(() => fs.readFileSync(manifest, 'utf8')) ?? ''
  return /<key>CFBundleShortVersionString<\/key>\s*<string>([^<]*)/.exec(text)?.[1]
}

function tried<Value>(look: () => Value): Value | undefined {
  try {
    return look()
  } catch {
    // Most places hold nothing, and a link that DSH left may lead nowhere.
    return undefined
  }
}
