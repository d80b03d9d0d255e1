#let doc = json(bytes(sys.inputs.document))
#let tones = (verified: "#1a7f4b", qualified: "#1d5fa8", unsettled: "#b7791f", refused: "#b42318")

// A hash has no place to break a line, so give it some.
#let breakable(words) = words.replace(regex("[0-9a-f]{32}"), half => half.text + "\u{200b}")

#set document(title: doc.title, date: none)
#set page(paper: "a4", margin: 2cm, numbering: "1")
#set text(size: 10.5pt)
#show heading: set block(above: 1.4em, below: 0.8em)

#text(size: 20pt, weight: "bold", doc.title)

#doc.byline

#for part in doc.blocks {
  if part.kind == "heading" {
    heading(level: part.level - 1, part.text)
  } else if part.kind == "paragraph" {
    par(breakable(part.text))
  } else if part.kind == "banner" {
    let tone = rgb(tones.at(part.verdict))
    block(width: 100%, inset: 10pt, fill: tone.lighten(90%), stroke: (left: 3pt + tone))[
      #text(size: 14pt, weight: "bold", part.label) \ #part.text
    ]
  } else if part.kind == "bullets" {
    list(..part.items.map(item => {
      if item.lead != "" { strong(item.lead + ": ") }
      breakable(item.text)
      if item.detail != "" { text(size: 8.5pt, raw(item.detail, block: true)) }
    }))
  } else if part.kind == "figure" {
    block(breakable: false)[#image(bytes(part.svg), format: "svg", width: 90%) #text(size: 9pt, part.caption)]
  } else {
    if part.caption != "" { block(sticky: true, below: 0.6em, text(size: 9.5pt, weight: "bold", part.caption)) }
    set text(size: 8.5pt)
    table(
      columns: part.header.len(),
      inset: (x: 4pt, y: 3.5pt),
      align: (x, y) => if part.numeric.at(x) { right } else { left },
      stroke: (x, y) => (bottom: if y == 0 { 0.8pt } else { 0.3pt + luma(200) }),
      table.header(..part.header.map(strong)),
      ..part.rows.flatten().map(breakable),
    )
  }
}
