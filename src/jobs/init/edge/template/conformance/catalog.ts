// The reference catalog with this edge on top, for the gate and for refresh.

import { extendCatalog, referenceCatalog } from 'dsh-session-conformance'
import * as edge from '../src/index.ts'

export default extendCatalog(referenceCatalog(4), edge)
