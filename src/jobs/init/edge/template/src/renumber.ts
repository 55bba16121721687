// `init edge` writes a copy of that file here, so that an edge does not depend on this package to run.

export * from '../../../../../formats/renumber.ts'
