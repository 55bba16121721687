// The page's stylesheet. Colour is never the only sign of a status.

export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --ink: #1b2028; --muted: #5a6472; --line: #dde1e7; --link: #0b5cc4;
  --green: #17753a; --red: #c4232f; --amber: #8a5d00; --grey: #636c79;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1217; --card: #171c24; --ink: #e3e8ef; --muted: #9aa5b4; --line: #2c3440; --link: #74b3ff;
    --green: #4cc272; --red: #ff7b7f; --amber: #e0ae42; --grey: #929cab;
  }
}
.passed { --tone: var(--green) }
.failed, .error, .fault { --tone: var(--red) }
.expected, .warning, .not-judged { --tone: var(--amber) }
.skipped, .note { --tone: var(--grey) }

* { box-sizing: border-box }
html { scroll-padding-top: calc(var(--controls, 4rem) + .5rem) }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
main { max-width: 72rem; margin: auto; padding: 2rem 1.25rem 4rem }
h1 { margin: 0; font-size: 1.5rem; display: flex; gap: .75rem; align-items: center }
h1 .tag { font-size: 1rem; width: auto; padding: .2rem .8rem; background: var(--tone); color: var(--card) }
h2 { margin: 0 0 .5rem; font-size: 1rem }
p { margin: .25rem 0 }
header p, small, dt, th, figcaption, output, .gist { color: var(--muted) }
header .counts { color: var(--ink); font-weight: 600 }
header .bar { height: .6rem; margin: 1rem 0 .5rem }
code, kbd, dd, .legend b, [data-group] { font-family: var(--mono); font-size: .85rem }
:focus-visible { outline: 2px solid var(--link); outline-offset: -2px }

.tag {
  flex: none; display: inline-block; width: 4.9rem; border-radius: .3rem; text-align: center; white-space: nowrap;
  font-size: .7rem; font-weight: 700; line-height: 1.9; text-transform: uppercase;
  color: var(--tone); background: color-mix(in srgb, var(--tone) 12%, transparent);
}
.bar, .strip { display: flex; gap: 1px; height: .4rem; border-radius: .2rem; overflow: hidden }
.bar i { flex-basis: 4px; background: var(--tone) }
.bar .skipped { opacity: .4 }

.panels { display: flex; flex-wrap: wrap; gap: 1rem; margin: 1.5rem 0 2rem }
.panel, #results { background: var(--card); border: 1px solid var(--line); border-radius: .5rem }
.panel { flex: 1 1 20rem; min-width: 0; padding: 1rem 1.25rem }
.first { border-left: 4px solid var(--link) }
.first ol { margin: 0; padding-left: 1.25rem }
.first li + li { margin-top: .5rem }
.table { overflow-x: auto }
a { color: var(--link) }
h2 small { font-weight: 400 }
.wide { flex-basis: 100% }
table { width: 100%; border-collapse: collapse }
th, td { padding: .35rem .6rem; text-align: left; vertical-align: baseline; overflow-wrap: break-word }
th { font-size: .8rem; font-weight: 500 }
td { border-top: 1px solid var(--line) }
.panel:not(.causes) tr > :first-child { position: sticky; left: 0; background: var(--card) }
tr > :first-child { padding-left: 0 }
.causes summary { padding-left: 0; color: var(--link) }
.number { text-align: right; font-variant-numeric: tabular-nums }
.suites table { table-layout: fixed }
.suites td { vertical-align: middle }
.suites td div { display: flex; flex-wrap: wrap; gap: 0 .6rem; align-items: center }
.suites .bar { flex: 0 0 6rem }
.causes td:first-child { width: 5.5rem }
.causes td:nth-child(2) { width: 68%; overflow-wrap: anywhere }
.causes td:nth-child(3) { color: var(--muted); font-size: .85rem; overflow-wrap: anywhere }
small.failed { color: var(--tone); font-weight: 600 }
[data-group] { padding: 0; border: 0; background: none; color: var(--link); text-align: left; cursor: pointer }
[data-group]:hover { text-decoration: underline }

.controls {
  position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: .5rem; align-items: center;
  padding: .5rem 0; background: var(--page);
}
#search, .chip, #more, #group, .copy { padding: .4rem .75rem; border: 1px solid var(--line); border-radius: .4rem; background: var(--card); color: inherit; font: inherit }
#search { flex: 1 1 18rem; min-width: 0 }
.chip { cursor: pointer; white-space: nowrap }
.chip input { margin: 0 .4rem 0 0; accent-color: var(--tone) }
output { min-width: 7.5rem; text-align: right; font-size: .85rem }
#more { display: block; margin: 1rem auto; cursor: pointer }
#more[hidden] { display: none }
#group, .copy { cursor: pointer; color: var(--link) }
.copy { padding: 0 .5rem; font: .8rem/1.6 system-ui, sans-serif; white-space: nowrap }

#results { overflow: hidden }
details { margin-top: -1px; border-top: 1px solid var(--line) }
summary { display: flex; gap: .75rem; align-items: baseline; padding: .45rem .9rem; cursor: pointer }
summary::after { content: '\\203A'; color: var(--muted) }
[open] > summary::after { rotate: 90deg }
summary:hover { background: var(--page) }
.line { flex: 1; min-width: 0; display: flex; flex-wrap: wrap; gap: 0 .75rem; align-items: baseline }
.line b { font-size: .85rem; font-weight: 600 }
.gist { flex: 1 1 28rem; min-width: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; font-size: .85rem }
.body { padding: 0 1rem .75rem 6.55rem }
.finding { margin: .4rem 0 .75rem; padding: .1rem .9rem; border-left: 3px solid var(--tone) }
.finding > p, dd { white-space: pre-wrap }
.finding > p b { color: var(--tone) }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1rem; align-items: baseline; margin: .4rem 0 }
dt { min-width: 4rem; font-size: .85rem }
dd { margin: 0; min-width: 0 }
.prose { font-family: inherit; font-size: .9rem }
kbd { padding: .1rem .4rem; border-radius: .25rem; background: var(--page); user-select: all }

dd details { border: 0 }
dd summary { padding: 0; color: var(--link) }
.steps { margin: 0; padding-left: 2.5rem }
.steps ::marker { color: var(--muted) }
.steps b { display: inline-block; min-width: 5.5rem }
.fault { background: color-mix(in srgb, var(--tone) 12%, transparent) }
mark { padding: 0 .4rem; border-radius: .25rem; background: var(--tone); color: var(--card); font-weight: 600 }
figure { margin: .5rem 0 .75rem }
figcaption { font-size: .85rem }
.strip { gap: 0; height: 1.6rem; margin: .25rem 0 }
.strip i { background: var(--green) }
.strip i:nth-child(even) { opacity: .55 }
.strip i.failed { min-width: 3px; opacity: 1; background: repeating-linear-gradient(135deg, var(--tone) 0 5px, var(--card) 5px 6px) }
.legend { display: flex; flex-wrap: wrap; gap: 0 1.25rem; max-height: 8rem; margin: 0; padding: 0; overflow-y: auto; list-style: none; font-size: .85rem; color: var(--muted) }
.legend .failed { color: var(--tone) }

@media (max-width: 42rem) {
  html { scroll-padding-top: .5rem }
  main { padding-inline: .75rem }
  h1 { font-size: 1.15rem }
  .controls { position: static }
  .gist { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3; white-space: normal }
  dl { grid-template-columns: fit-content(6rem) 1fr; column-gap: .6rem }
  dt { overflow-wrap: normal }
  .body { padding-left: .9rem }
  .panel:not(.causes, .suites) td { white-space: nowrap }
  .panel:not(.causes, .suites) td:first-child { min-width: 7.5rem; white-space: normal; overflow-wrap: anywhere }
  .causes thead, .causes td:nth-child(3) { display: none }
  .causes tr { display: flex; flex-wrap: wrap; justify-content: space-between; border-top: 1px solid var(--line) }
  .causes td { border: 0 }
  .causes td:nth-child(2) { order: 1; width: 100%; padding: 0 0 .5rem }
}
`
