export { release, type ReleaseOptions } from './release/release.ts'
