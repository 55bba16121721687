// A provider in another language. `dsh-conformance run --exec "python3 port.py"` does the same without this file.

import { fileURLToPath } from 'node:url'
import { stdioAdapter } from 'dsh-session-conformance/adapters'

const python = process.platform === 'win32' ? 'python' : 'python3'

export default stdioAdapter({ command: `${python} port.py`, cwd: fileURLToPath(new URL('.', import.meta.url)) })
