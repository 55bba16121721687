// The adapter module through which any process can load any provider of this folder by its name.

import type { Adapter } from '../../src/contract/adapter.ts'
import { conformingProviders } from './conforming/index.ts'
import { mutants } from './index.ts'
import { soundLeases } from './leases.ts'
import { riskyProviders } from './risky.ts'

export default function adapterNamed(name: string): Adapter | Promise<Adapter> {
  const provider = [...mutants, ...conformingProviders, ...soundLeases, ...riskyProviders].find(
    (candidate) => candidate.name === name,
  )
  if (!provider) throw new Error(`There is no mutant or conforming provider named ${name}.`)
  return provider.adapter()
}
