import { join } from 'node:path'
import { expect, test } from 'vitest'
import { loadConfig } from '../../../src/project/config/load.ts'
import { scratch } from '../../support/scratch.ts'

test.each([
  ['conformance.config.ts', "const baseline: string = 'b.json'\nexport default { baseline }"],
  ['conformance.config.mjs', "export default { baseline: 'b.json' }"],
  ['conformance.config.js', "module.exports = { baseline: 'b.json' }"],
  ['conformance.config.json', '\uFEFF{\r\n"baseline": "b.json"\r\n}'],
])('finds %s from a folder below it', async (name, content) => {
  const dir = scratch({ [name]: content, 'a/b/file': '' })
  expect(await loadConfig(join(dir, 'a/b'))).toEqual({ baseline: 'b.json', dir, file: join(dir, name) })
})

test('the nearest config wins, and a named one wins over that', async () => {
  const dir = scratch({
    'conformance.config.json': '{"catalog":"far"}',
    'a/conformance.config.json': '{"catalog":"near"}',
  })
  expect(await loadConfig(join(dir, 'a'))).toMatchObject({ catalog: 'near' })
  expect(await loadConfig(join(dir, 'a'), '../conformance.config.json')).toMatchObject({ catalog: 'far', dir })
})

test('without a config, paths are from the working directory', async () => {
  const dir = scratch()
  expect(await loadConfig(dir)).toEqual({ dir })
})

test.each([
  [{ 'conformance.config.json': '{"adapter":"x"}' }, 'Unrecognized key: "adapter"'],
  [{ 'conformance.config.json': '{"gate":{"paths":[1]}}' }, 'gate.paths[0]: expected string'],
  [{ 'conformance.config.json': '{\n"gate": {paths}}' }, 'at line 2'],
  [{ 'conformance.config.mjs': 'throw new Error("no luck")' }, 'does not load: no luck'],
  [{ 'conformance.config.json': '{}', 'conformance.config.mjs': 'export default {}' }, 'Keep one'],
])('a bad config cannot run (%#)', async (files, message) => {
  await expect(loadConfig(scratch(files))).rejects.toMatchObject({
    name: 'CannotRunError',
    message: expect.stringContaining(message),
  })
})
