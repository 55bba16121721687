// Serves an adapter over this process's standard input and output.

import { createJSONRPCErrorResponse, JSONRPCServer } from 'json-rpc-2.0'
import { refuseUnknown } from '../../base/members.ts'
import { ADAPTER_MEMBERS } from '../../contract/adapter-members.ts'
import type { Adapter } from '../../contract/adapter.ts'
import { notedTrouble } from '../machine.ts'
import { encodeError } from './errors.ts'
import { onLines } from './lines.ts'
import { methodsOf } from './methods.ts'

const PROVIDER_ERROR = 1

/**
 * Answers requests until standard input ends, then exits without closing anything, as if killed. From this call on,
 * whatever else is printed goes to standard error; pass a promise to cover the provider's import too.
 */
export async function serve(
  adapter: Adapter | Promise<Adapter>,
  extraMethods: Record<string, (params: never) => unknown> = {},
): Promise<void> {
  const write = process.stdout.write.bind(process.stdout)
  process.stdout.write = process.stderr.write.bind(process.stderr)

  // A refusal is an answer like any other, so nothing is logged.
  const server = new JSONRPCServer({ errorListener() {} })
  server.mapErrorToJSONRPCErrorResponse = (id, error) => {
    const { message, ...data } = encodeError(notedTrouble() ?? error)
    return createJSONRPCErrorResponse(id, PROVIDER_ERROR, message, data)
  }
  const served = await adapter
  refuseUnknown(served, ADAPTER_MEMBERS, 'The argument of serve')
  for (const [name, method] of Object.entries({ ...methodsOf(served), ...extraMethods })) {
    server.addMethod(name, (params) => method(params as never))
  }
  onLines(process.stdin, (line) => {
    void server.receiveJSON(line).then((response) => response && write(`${JSON.stringify(response)}\n`))
  })
  process.stdin.on('end', () => process.exit())
}
