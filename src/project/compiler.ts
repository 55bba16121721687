// Compiles a user's module for the loader. Its own compiler keeps line numbers, which failures quote, but takes every
// decorator for a legacy one. So esbuild first lowers the standard ones, as it does in DSH's own tools.

import { createRequire } from 'node:module'
import { dirname } from 'node:path'
import type { createJiti, TransformOptions, TransformResult } from 'jiti'
import { projectsOf } from './tsconfig.ts'

/** Not a package's scope or a tag in a comment. Any other text that matches only costs time. */
const DECORATOR = /@(?<![\w'"`/]@|^\s*(?:\/\*)?\* *@)(?!link\b)[\p{L}_$(]|\baccessor\s+[\p{L}_$#['"]/mu

export function createCompiler(create: typeof createJiti, id: string): (module: TransformOptions) => TransformResult {
  const plain = create(id)
  const lowering = create(id, {
    transform: (module) => ({ code: plain.transform({ ...module, source: lowered(module), ts: false }) }),
  })
  return (module) => {
    const { source, filename = id } = module
    if (!DECORATOR.test(source) || hasLegacyDecorators(filename)) return { code: plain.transform(module) }
    // Both keep their results by the text of the source, and must not take each other's.
    return { code: lowering.transform({ ...module, source: `${source}\n// standard decorators` }) }
  }
}

function hasLegacyDecorators(file: string): boolean {
  return (
    /\.[cm]?tsx?$/.test(file) && projectsOf(dirname(file))[0]?.config.compilerOptions?.experimentalDecorators === true
  )
}

function lowered({ source, filename, ts }: TransformOptions): string {
  const { transformSync } = createRequire(import.meta.url)('esbuild') as typeof import('esbuild')
  return transformSync(source, {
    loader: ts ? 'ts' : 'js',
    sourcefile: filename,
    target: 'es2022',
    sourcemap: 'inline',
  }).code
}
