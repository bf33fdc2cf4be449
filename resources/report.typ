// The blocks of core/report/blocks.py, as pages. report.html shows the same ones.
#let report = json(bytes(sys.inputs.report))
#let (ink, quiet, rule) = (rgb("#1c2530"), rgb("#5d6977"), 0.5pt + rgb("#d9dee4"))
#let tones = (
  pass: (rgb("#14713d"), rgb("#e6f4eb")),
  fail: (rgb("#b42318"), rgb("#fdebe9")),
  inconclusive: (rgb("#855a00"), rgb("#fdf3d9")),
)

#set document(title: report.kind + ": " + report.title)
#set text(font: "DejaVu Sans", size: 8.3pt, fill: ink, lang: "en", hyphenate: false)
#set par(spacing: 0.9em)
#set page("a4", margin: (x: 15mm, top: 15mm, bottom: 18mm), footer: context text(7pt, quiet)[
  #report.footer #h(1fr) #counter(page).display((now, all) => [Page #now of #all], both: true)
])
#show heading: it => block(
  width: 100%, above: 1.7em, below: 0.7em, inset: (bottom: 4pt), stroke: (bottom: 0.9pt + ink), sticky: true,
  text(10.5pt, it.body),
)
// A name or a hash without spaces may break anywhere, rather than leave the page. Boxes keep it searchable, and the
// outer one keeps their order among right-to-left words. A word of such a script takes spaces of no width instead.
#show regex("[^\\s\\u{200B}\\p{Han}\\p{Hiragana}\\p{Katakana}\\p{Thai}]{34,}"): it => {
  if it.text.contains(regex("[\\u{590}-\\u{8FF}]")) { it.text.clusters().join(sym.zws) }
  else { box(it.text.clusters().map(box).join()) }
}

#let drawn(svg, width) = {
  let (start, ..rest) = svg.split(">")
  let style = "<style>text { font-family: 'DejaVu Sans' }" + sys.inputs.style + "</style>"
  image(bytes(start + ">" + style + rest.join(">")), format: "svg", width: width)
}
#let views(figures, gap) = figures.map(each => box(drawn(each.svg, each.share * 99%))).join(gap)

#let shown(cell) = {
  if cell.svg != "" { drawn(cell.svg, 33mm) }
  if cell.style in tones {
    let (tone, tint) = tones.at(cell.style)
    box(fill: tint, radius: 2pt, inset: (x: 3pt), outset: (y: 2.5pt), text(tone, strong(cell.text)))
  } else if cell.style == "broken" { text(tones.fail.first(), strong(cell.text)) }
  else if cell.style == "quiet" { text(quiet, cell.text) }
  else { cell.text }
  if cell.below != "" { linebreak() + text(0.92em, quiet, cell.below) }
}

#let swatch(colour) = box(width: 0.9em, height: 0.9em, baseline: 0.1em, stroke: rule, fill: rgb(colour))

#let layouts = (
  heading: it => {
    heading(it.text)
    if it.note != "" { block(sticky: true, text(0.9em, quiet, it.note)) }
  },
  paragraph: it => if it.quiet { block(above: 1.4em, sticky: true, text(0.9em, quiet, it.text)) } else { par(it.text) },
  bullets: it => list(..it.lines),
  banner: it => {
    let (tone, tint) = tones.at(it.tone)
    block(width: 100%, fill: tint, stroke: (left: 4pt + tone), inset: 10pt, grid(
      columns: (auto, 1fr), gutter: 14pt, align: horizon, text(15pt, tone, strong(it.title)), {
        set text(9pt)
        par(it.text)
        if it.warning != "" { par(text(tones.fail.first(), strong(it.warning))) }
        if it.points != () { list(..it.points) }
      },
    ))
  },
  facts: it => block(above: 1.2em, below: 1.3em, grid(
    columns: it.entries.map(_ => auto).intersperse(1fr) + (1fr,),
    ..it.entries.map(((name, value)) => pad(right: 6pt)[
      #text(quiet, name) \ #text(if it.large { 11.5pt } else { 1em }, strong(value))
    ]).intersperse([]),
  )),
  terms: it => block(above: 1.2em, grid(
    columns: (auto, 1fr), column-gutter: 10pt, row-gutter: 6pt,
    ..it.entries.map(((name, value)) => (text(quiet, name), value)).flatten(),
  )),
  lists: it => block(above: 2.2em, breakable: false, sticky: true, grid(
    columns: it.columns.map(_ => 1fr), gutter: 16pt, ..it.columns.map(((title, entries)) => {
      heading(title)
      grid(columns: (auto, 1fr), gutter: 5pt, align: (left, right),
        ..entries.map(((name, value)) => (text(quiet, name), value)).flatten())
    }),
  )),
  figures: it => {
    let rows = ()
    for each in it.figures {
      if rows == () or rows.last().map(figure => figure.share).sum() + each.share > 1 { rows.push(()) }
      rows.at(-1).push(each)
    }
    for (place, row) in rows.enumerate(start: 1) {
      align(center, block(sticky: place == rows.len(), views(row, none)))
    }
    let key = it.key.map(((name, colour)) => box(swatch(colour) + h(0.4em) + name))
    par(text(0.9em, quiet, (..key, it.caption).join(h(1.4em))))
  },
  table: it => {
    let prose = it.columns.any(column => column.kind == "prose")
    let width(column) = if column.kind == "prose" { 1fr } else { auto }
    // Without prose to take the spare width, empty columns share it.
    let spread(cells, filler) = if prose { cells } else { cells.intersperse(filler) }
    let columns = spread(it.columns.map(width), 1fr)
    let side(column) = if column.kind == "number" { right } else { left }
    set text(7.2pt)
    table(
      columns: columns, stroke: (_, _) => (bottom: rule), align: spread(it.columns.map(side), left).map(x => x + horizon),
      inset: spread(it.columns.map(_ => (x: if prose { 5pt } else { 2.5pt }, y: 4pt)), 0pt),
      table.header(..spread(it.columns.map(column => table.cell(align: side(column) + top, {
        strong(column.title)
        if column.unit != "" { linebreak() + text(quiet, column.unit) }
      })), [])),
      ..it.rows.map(row => {
        spread(row.cells.map(cell => table.cell(breakable: false, shown(cell))), [])
        if row.comment != "" { ([], table.cell(colspan: columns.len() - 1, align: left, text(quiet, row.comment))) }
      }).flatten(),
    )
  },
  card: it => block(width: 100%, breakable: false, stroke: (top: rule), inset: (top: 7pt), above: 0.8em, {
    grid(
      columns: (1fr, auto), text(9.5pt, strong(it.title)) + h(0.7em) + text(quiet, it.size),
      if it.verdict != none { align(right, shown(it.verdict)) },
    )
    if it.reason != "" { par(it.reason) }
    if it.figures != () { align(center, views(it.figures, h(0.9%))) }
  }),
  signature: it => block(above: 2.4em, breakable: false, grid(
    columns: it.lines.map(_ => 1fr), column-gutter: 16pt, inset: (y: 4pt), align: bottom,
    stroke: (_, y) => if y == 0 { (bottom: 0.6pt + ink) },
    ..it.lines.map(((_, value)) => strong(value)), ..it.lines.map(((name, _)) => text(quiet, name)),
  )),
)

#grid(
  columns: (1fr, auto), gutter: 16pt, align: (bottom, bottom + right),
  [#text(quiet, upper(report.kind)) \ #text(17pt, strong(report.title))], {
    if report.logo != "" { block(below: 0.6em, drawn(report.logo, 39mm)) }
    if report.company != "" { block(width: 60mm, below: 0.6em, strong(report.company)) }
    text(quiet, report.issued.join("\n"))
  },
)
#v(0.5em)
#for each in report.blocks { layouts.at(each.type)(each) }
