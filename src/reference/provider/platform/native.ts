// The platform of the system that this runs on.

import type { FileSystem, Platform } from './platform.ts'
import { posixPlatform } from './posix.ts'
import { windowsPlatform } from './windows.ts'

const PLATFORMS: Partial<Record<NodeJS.Platform, typeof posixPlatform>> = { win32: windowsPlatform }

export function nativePlatform(fs: FileSystem): Platform {
  return (PLATFORMS[process.platform] ?? posixPlatform)(fs)
}
