// The page's only script. The rows are all in the page already; it decides which of them are laid out.

/** Laying out rows is what takes time, so only this many more are shown at once. */
export const PAGE_SIZE = 200

export const SCRIPT = `
const [search, more, matches, list] = ['search', 'more', 'matches', 'results'].map((id) => document.getElementById(id))
const filters = [...document.querySelectorAll('.chip input')]
const rows = [...list.children]
let texts
let limit

function show(newLimit) {
  limit = newLimit
  const words = search.value.toLowerCase().split(/\\s+/).filter(Boolean)
  const statuses = filters.filter((box) => box.checked).map((box) => box.value)
  if (words.length > 0) texts ??= rows.map((row) => row.textContent.toLowerCase())
  let found = 0
  rows.forEach((row, index) => {
    const isMatch = statuses.includes(row.dataset.status) && words.every((word) => texts[index].includes(word))
    const hidden = !isMatch || ++found > limit
    if (row.hidden !== hidden) row.hidden = hidden
  })
  matches.value = found.toLocaleString('en') + ' of ' + rows.length.toLocaleString('en')
  more.hidden = found <= limit
}

const summaries = () => rows.filter((row) => !row.hidden).map((row) => row.firstElementChild)

document.addEventListener('input', () => show(${PAGE_SIZE}))
more.addEventListener('click', () => {
  const next = limit
  show(limit + ${PAGE_SIZE})
  summaries()[next].focus()
})
document.addEventListener('click', ({ target }) => {
  if (target.dataset.search === undefined) return
  search.value = target.dataset.search
  for (const box of filters) box.checked = true
  show(${PAGE_SIZE})
  search.closest('section').scrollIntoView()
  search.focus()
})
document.addEventListener('keydown', (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
  const stops = step ? [search, ...summaries()] : []
  if (stops.includes(event.target)) stops[stops.indexOf(event.target) + step]?.focus()
  else if (event.key === '/' && event.target !== search) search.focus()
  else return
  event.preventDefault()
})
show(${PAGE_SIZE})
`
