// The page's only script. It decides which rows are laid out. All that it is told stands in the address after `#`, so a
// link, a reload and Back each give the same view.

/** Laying out rows is what takes time, so only this many more are shown at once. */
export const PAGE_SIZE = 200

export const SCRIPT = `
const byId = (id) => document.getElementById(id)
const [search, more, matches, list, group] = ['search', 'more', 'matches', 'results', 'group'].map(byId)
const controls = search.parentElement
const filters = [...document.querySelectorAll('.chip input')]
let rows = [...list.children].map((element) => ({ ...element.dataset, element }))
let found = []
let limit

const address = () => new URLSearchParams(location.hash.slice(1))

function remember(changes) {
  const next = address()
  for (const [name, value] of Object.entries(changes)) value ? next.set(name, value) : next.delete(name)
  // Some browsers limit how often this may be called. The view must not depend on it.
  try { history.replaceState(null, '', '#' + next) } catch {}
}

function elementOf(row) {
  row.element ??= document.createRange().createContextualFragment(row.html).firstElementChild
  row.element.hidden = false
  return row.element
}

function show(newLimit = ${PAGE_SIZE}) {
  limit = newLimit
  const words = search.value.toLowerCase().split(/\\s+/).filter(Boolean)
  const statuses = filters.filter((box) => box.checked).map((box) => box.value)
  found = rows.filter((row) =>
    statuses.includes(row.status) &&
    (!group.value || row.groups.split(' ').includes(group.value)) &&
    words.every((word) => row.text.includes(word)))
  const named = address().get('result')
  list.replaceChildren(...found.filter((row, index) => index < limit || row.id === named).map(elementOf))
  matches.value = found.length.toLocaleString('en') + ' of ' + rows.length.toLocaleString('en')
  more.hidden = found.length <= limit
}

function follow() {
  const view = address()
  const button = [...document.querySelectorAll('[data-group]')].find(({ dataset }) => dataset.group === view.get('group'))
  search.value = view.get('search') ?? ''
  for (const box of filters) box.checked = !view.get('hide')?.split(' ').includes(box.value)
  group.value = button?.dataset.group ?? ''
  group.hidden = !button
  group.firstElementChild.textContent = button?.textContent
  show()
  const named = found.find(({ id }) => id === view.get('result'))?.element
  if (!named) return
  named.open = true
  named.scrollIntoView()
  named.firstElementChild.focus()
}

async function copy(button) {
  const command = button.previousElementSibling
  getSelection().selectAllChildren(command)
  try {
    await navigator.clipboard.writeText(command.textContent)
    button.textContent = 'Copied'
  } catch {
    button.textContent = 'Selected: copy it now'
  }
}

function go(view) {
  history.pushState(null, '', '#' + new URLSearchParams(view))
  follow()
  controls.parentElement.scrollIntoView()
  search.focus()
}

const summaries = () => [...list.children].map((row) => row.firstElementChild)

document.addEventListener('input', () => {
  const hide = filters.filter((box) => !box.checked).map((box) => box.value).join(' ')
  remember({ search: search.value, hide, result: '' })
  show()
})
document.addEventListener('click', ({ target }) => {
  const row = target.closest('#results > details > summary')?.parentElement
  if (row) remember({ result: row.open ? '' : rows.find(({ element }) => element === row).id })
  else if (target.dataset.group) go({ group: target.dataset.group })
  else if (group.contains(target)) go({})
  else if (target.hash === location.hash) follow()
  else if (target.matches('.copy')) copy(target)
  else if (target === more) {
    const next = found[limit]
    show(limit + ${PAGE_SIZE})
    next.element.firstElementChild.focus()
  }
})
document.addEventListener('keydown', (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
  const stops = step ? [search, ...summaries()] : []
  if (stops.includes(event.target)) stops[stops.indexOf(event.target) + step]?.focus()
  else if (event.key === '/' && event.target !== search) search.focus()
  else return
  event.preventDefault()
})
addEventListener('hashchange', follow)
new ResizeObserver(() => document.documentElement.style.setProperty('--controls', controls.offsetHeight + 'px')).observe(controls)
follow()

async function unpack(parts) {
  const unpacked = await Promise.all(parts.map(({ textContent }) => {
    const bytes = Uint8Array.from(atob(textContent), (character) => character.charCodeAt(0))
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json()
  }))
  rows = rows.concat(...unpacked)
  follow()
  list.ariaBusy = null
}
const packed = [...document.querySelectorAll('.packed')]
if (packed.length > 0) {
  list.ariaBusy = true
  unpack(packed)
}
`
