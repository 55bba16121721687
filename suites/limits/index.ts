// Every dimension that a store might bound, taken past the limits that SQL types, drivers and pages commonly have.

import { type Check, check } from '../../src/harness/check.ts'
import { samplesFor } from '../support/samples.ts'
import { COUNTS } from './counts.ts'
import { grow } from './growth.ts'
import { Inspection } from './inspection.ts'
import { SIZES } from './sizes.ts'
import { moveTo, READING_ZONE, WRITING_ZONE } from './time-zones.ts'
import { VALUES } from './values.ts'

const DIMENSIONS = { ...COUNTS, ...SIZES, ...VALUES }

export const limits: Check[] = Object.entries(DIMENSIONS).flatMap(([name, dimension]) =>
  check(`limits/${name}`, {
    title: `${name.replaceAll('-', ' ')}: everything comes back exactly, unless it is clearly refused where no rule promises it`,
    rules: dimension.rules,
    needs: dimension.needs ?? ['one-encoding'],
    async run(context) {
      const { hint, travels } = dimension
      const samples = await samplesFor(context)
      const plans = dimension
        .plans(samples, context)
        .map(({ members, batches = [samples.turn(1)], ...rest }, index) => ({
          header: samples.header({ id: `s${index}`, ...members }),
          batches,
          ...rest,
        }))
      const inspection = new Inspection(context, dimension, hint)

      if (travels) moveTo(context, WRITING_ZONE)
      const grown = await grow(context, plans, dimension, hint, (growth, reading) => inspection.ofRead(growth, reading))

      if (travels) moveTo(context, READING_ZONE)
      await inspection.ofAll(grown)
    },
  }),
)
