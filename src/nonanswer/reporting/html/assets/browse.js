// Reading: filters, order, the strip, and copying a quote.

const filters = one("#filters");

// Case, accents and the style of quotation marks do not matter to a search.
const fold = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’]/g, "'").replace(/[“”"]/g, "").toLowerCase();

function mentions(row, words) {
  const spoken = () => all(".people b, .context blockquote, .reply", row.turn.element);
  row.turn.text ??= fold(spoken().map((part) => part.textContent).join(" "));
  row.text ??= fold(row.question);
  return words.every((word) => row.text.includes(word) || row.turn.text.includes(word));
}

function isOfKind(row, kind) {
  const label = labelOf(row);
  const kinds = { "": true, unsure: row.unsure, corrected: row.correction, unlabelled: !label };
  return kinds[kind] ?? [label?.clarity, label?.evasion].includes(kind);
}

// Unsure rows first, then by confidence. Rows without one follow, and rows without a label come last.
const certainty = (row) => (labelOf(row) ? (row.unsure ? 0 : 2) + (row.confidence ?? 1) : 4);

function arrange(parent, items, before = null) {
  const wanted = items.map((item) => item.element);
  const members = new Set(wanted);
  const present = [...parent.children].filter((child) => members.has(child));
  if (wanted.every((element, index) => element === present[index])) return;
  for (const element of wanted) parent.insertBefore(element, before);
}

function applyFilters() {
  const { search, show, speaker, source, order } = filters.elements;
  const words = fold(search.value).split(/\s+/).filter(Boolean);
  const rank = order.value ? certainty : () => 0;
  for (const turn of turns) {
    const wanted = ["", turn.speaker].includes(speaker.value) && ["", turn.source].includes(source.value);
    for (const row of turn.rows) {
      row.element.hidden = !(wanted && isOfKind(row, show.value) && (!words.length || mentions(row, words)));
      row.mark.classList.toggle("faint", row.element.hidden);
    }
    const visible = turn.rows.filter((row) => !row.element.hidden);
    turn.element.hidden = !visible.length;
    turn.rank = Math.min(4, ...visible.map(rank));
    arrange(turn.element, [...turn.rows].sort((a, b) => rank(a) - rank(b)), one(".whole", turn.element));
  }
  arrange(one("#turns"), order.value ? [...turns].sort((a, b) => a.rank - b.rank) : turns);
  const shown = rows.filter((row) => !row.element.hidden).length;
  one("#showing").textContent = shown < rows.length ? `Showing ${shown} of ${plural(rows.length, "question")}.` : "";
}

function citation(row) {
  const asker = one(".asker", row.turn.element)?.textContent ?? "Question";
  const quote = one(".passage", row.element) ?? one(".reply", row.turn.element);
  return [
    row.question && `${asker}: ${row.question}`,
    `${row.turn.speaker}: “${quote.textContent}”`,
    row.place && `Source: ${row.place}`,
  ].filter(Boolean).join("\n");
}

async function copy(button) {
  const text = citation(rowOf(button));
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    prompt("The browser kept this page from the clipboard. Copy the quote from here:", text.replaceAll("\n", " "));
    return;
  }
  button.textContent = one("#announcement").textContent = "Copied";
  setTimeout(() => {
    button.textContent = "Copy quote";
    one("#announcement").textContent = "";
  }, 1500);
}

// A strip is one stop for the Tab key, and the arrow keys move along it.
for (const strip of all(".strip")) {
  const links = all("a", strip);
  for (const link of links.slice(1)) link.tabIndex = -1;
  strip.addEventListener("keydown", (event) => {
    const at = links.indexOf(event.target);
    const next = links[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: links.length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  });
  strip.addEventListener("click", ({ target }) => {
    const link = target.closest("a");
    if (!link || !one(link.hash).hidden) return;
    filters.reset();
    applyFilters();
  });
}

filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
one("#turns").addEventListener("click", ({ target }) => {
  if (target.matches(".copy")) copy(target);
});
document.body.classList.add("live");
