// An adapter for a Cordis plugin. It mounts the reference provider's plugin: put yours in its place.

import { Context } from '@deepseek-ai/cordis'
import SessionStore from '@deepseek-ai/dsh-session'
import { referencePlugin } from 'dsh-session-conformance'
import { cordisAdapter } from 'dsh-session-conformance/adapters'

export default cordisAdapter({
  name: 'my-plugin',
  // The log format that the provider writes.
  formatVersion: 4,
  Context,
  plugin: referencePlugin,
  // `root` is a directory that does not exist yet. For any other kind of storage, add createStorage.
  config: ({ root }) => ({ root }),
  // Mounted before the plugin. The session store unlocks the checks on live events.
  services: [SessionStore],
})
