// The adapter module through which any process can load a mutant or a lawful provider by its name.

import type { Adapter } from '../../src/persistence/adapter.ts'
import { mutants } from './index.ts'
import { lawfulProviders } from './lawful/index.ts'

export default function adapterNamed(name: string): Adapter | Promise<Adapter> {
  const provider = [...mutants, ...lawfulProviders].find((candidate) => candidate.name === name)
  if (!provider) throw new Error(`There is no mutant or lawful provider named ${name}.`)
  return provider.adapter()
}
