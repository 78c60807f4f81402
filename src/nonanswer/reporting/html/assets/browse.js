// Reading: filters, order, the keys, the strip, and copying a quote.

const filters = one("#filters");
const list = one("#turns");
const MARKED_AT_ONCE = 50; // Further cards get their hits marked as they come into view.
let query = { patterns: [], questionsOnly: false };

function isOfKind(row, kind) {
  if (!kind) return true;
  const [label, outcome] = [labelOf(row), outcomeOf(row)];
  const kinds = {
    unanswered: label.clarity && label.clarity !== "Clear Reply",
    unsure: isUnsure(row),
    unchecked: label.clarity && !outcome,
    checked: outcome === "checked",
    corrected: outcome && outcome !== "checked",
    unlabelled: !label.clarity,
  };
  return Boolean(kind in kinds ? kinds[kind] : [label.clarity, label.evasion].includes(kind));
}

// A person's label is certain. In either order, rows without a confidence follow, and those without a label come last.
function rank(row, order) {
  if (!labelOf(row).clarity) return 4;
  const certainty = outcomeOf(row) ? 1 : row.confidence === null ? null : row.confidence * 0.999 - isUnsure(row);
  if (certainty === null) return isUnsure(row) && order === "doubt" ? 0 : 3;
  return order === "doubt" ? certainty : -certainty;
}

// In order of certainty each question stands alone, in a copy of its turn's card.
function ownCard(row) {
  if (row.turn.rows.length === 1) return row.turn.element;
  if (!row.card) {
    row.card = row.turn.element.cloneNode();
    row.card.append(...all(":scope > :not(.row)", row.turn.element).map((part) => part.cloneNode(true)));
  }
  return row.card;
}

function arrange(order) {
  const ranks = new Map(rows.map((row) => [row, order ? rank(row, order) : 0]));
  const cards = new Set();
  for (const row of [...rows].sort((a, b) => ranks.get(a) - ranks.get(b))) {
    const card = order ? ownCard(row) : row.turn.element;
    if (row.element.parentNode !== card) card.insertBefore(row.element, one(".whole", card));
    cards.add(card);
  }
  const present = [...list.children];
  if (present.length !== cards.size || [...cards].some((card, index) => card !== present[index])) {
    list.replaceChildren(...cards);
  }
  return [...cards];
}

function refreshHits(card) {
  if (card.markedFor !== query && (card.markedFor || query.patterns.length)) markHits(card, query.patterns, query.questionsOnly);
  card.markedFor = query.patterns.length ? query : null;
}

const arrivals = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) if (isIntersecting) refreshHits(target);
}, { rootMargin: "100%" });

// For example: Showing 3 of 40 questions. Search: “tax”. Show: Unsure.
function describeFilters(shown) {
  const chosen = [...filters.elements].filter((field) => field.value.trim() && (field.id !== "scope" || query.patterns.length));
  const parts = chosen.map((field) => {
    const value = field.selectedOptions?.[0].text ?? `“${field.value.trim()}”`;
    return `${field.labels[0].firstChild.data.trim()}: ${value}.`;
  });
  return parts.length ? `Showing ${shown} of ${plural(rows.length, "question")}. ${parts.join(" ")}` : "";
}

function applyFilters() {
  const { search, scope, show, speaker, asker, topic, source, order } = filters.elements;
  query = { patterns: parseQuery(search.value), questionsOnly: Boolean(scope.value) };
  for (const row of rows) {
    const pairs = [[speaker, row.turn.speaker], [source, row.turn.source], [asker, row.asker], [topic, row.topic]];
    const wanted = pairs.every(([field, value]) => !field.value || field.value === value) && isOfKind(row, show.value);
    row.element.hidden = !(wanted && mentions(row, query.patterns, query.questionsOnly));
    row.mark.classList.toggle("faint", row.element.hidden);
  }
  const cards = arrange(order.value);
  for (const card of cards) card.hidden = !one(".row:not([hidden])", card);
  arrivals.disconnect();
  const visible = cards.filter((card) => !card.hidden);
  visible.slice(0, MARKED_AT_ONCE).forEach(refreshHits);
  for (const card of visible) if (query.patterns.length || card.markedFor) arrivals.observe(card);
  const description = describeFilters(rows.filter((row) => !row.element.hidden).length);
  one("#showing").textContent = description;
  one("#filtered").textContent = description && `${description} The findings and the rates are for all the questions.`;
}

function citation(row) {
  const card = row.element.closest(".turn");
  const quote = one(".passage", row.element) ?? one(".reply", card);
  return [
    row.question && `${one(".asker", card)?.textContent ?? "Question"}: ${row.question}`,
    `${one(".answerer", card).textContent}: “${quote.textContent}”`,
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

// From the question in focus, or else to the first one in view.
function move(row, step) {
  const shown = all(".row:not([hidden])", list);
  const next = row ? shown[shown.indexOf(row.element) + step] : shown.find((each) => each.getBoundingClientRect().bottom > 0);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "center" });
}

addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  const isCommand = event.ctrlKey || event.metaKey;
  const isTyping = event.target.matches("input, select");
  if (dialog.open || event.altKey || (isCommand ? key !== "s" : isTyping)) return;
  const row = rowOf(event.target);
  const action = {
    j: () => move(row, 1),
    k: () => move(row, -1),
    c: row && (() => confirmLabel(row)),
    r: row && (() => relabel(row)),
    s: !bar.hidden && save,
  }[key];
  if (!action) return;
  event.preventDefault();
  action();
});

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
}

// A link to a question that the filters hide clears them.
addEventListener("click", ({ target }) => {
  const link = target.closest('a[href^="#q"]');
  if (!link || !one(link.hash).hidden) return;
  filters.reset();
  applyFilters();
});

addEventListener("beforeprint", () => all(".turn:not([hidden])").forEach(refreshHits));
filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
list.addEventListener("click", ({ target }) => {
  if (target.matches(".copy")) copy(target);
});
document.body.classList.add("live");
