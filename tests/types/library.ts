// What the library's types promise. Nothing here runs: `npm run typecheck` judges it.

import { expectTypeOf } from 'vitest'
import { flag, type OptionRules, text } from '../../src/base/options.ts'
import type * as library from '../../src/index.ts'

type DetailsOf<Job extends (options: never) => Promise<library.Report>> = Awaited<
  ReturnType<Job>
>['results'][number]['details']
type Audited = DetailsOf<typeof library.audit>

expectTypeOf<Audited['resumes']>().toEqualTypeOf<boolean | null>()
// @ts-expect-error A misspelt member does not compile.
expectTypeOf<Audited['opnes']>()
expectTypeOf<Audited>().toEqualTypeOf<library.AuditDetails>()
expectTypeOf<DetailsOf<typeof library.migrate>>().toEqualTypeOf<library.MigrateDetails>()
expectTypeOf<DetailsOf<typeof library.gate>>().toEqualTypeOf<library.GateDetails>()
expectTypeOf<DetailsOf<typeof library.record>>().toEqualTypeOf<library.GateDetails>()
expectTypeOf<DetailsOf<typeof library.refresh>>().toEqualTypeOf<library.GateDetails>()
expectTypeOf<DetailsOf<typeof library.checkEdge>>().toEqualTypeOf<library.EdgeDetails>()
expectTypeOf<DetailsOf<typeof library.release>>().toEqualTypeOf<library.ReleaseDetails>()
expectTypeOf<DetailsOf<typeof library.runSuites>>().toEqualTypeOf<library.RunDetails>()
expectTypeOf<DetailsOf<typeof library.listChecks>>().toEqualTypeOf<library.ListDetails>()
expectTypeOf<DetailsOf<typeof library.verify>>().not.toHaveProperty('opnes')

type Baselined = ReturnType<typeof library.applyBaseline<Audited>>['results'][number]['details']
expectTypeOf<Baselined['resumes']>().toEqualTypeOf<boolean | null | undefined>()
expectTypeOf<Baselined>().not.toHaveProperty('verdict')

expectTypeOf({ a: text }).toExtend<OptionRules<{ a?: string }>>()
expectTypeOf({ a: text }).not.toExtend<OptionRules<{ a?: string; added?: string }>>()
expectTypeOf({ a: text }).not.toExtend<OptionRules<{ a: string }>>()
expectTypeOf({ a: flag }).not.toExtend<OptionRules<{ a?: string }>>()
