// Searching for whole words and quoted phrases, and marking the hits.

const LETTER = "[\\p{L}\\p{N}\\p{M}]";
const QUESTIONS = ".question";
const AROUND = ".people b, .context blockquote, .reply";

// Accents and the style of apostrophes do not matter. Each character keeps its place, so that hits can be marked.
const fold = (text) =>
  text.replace(/[^\0-\x7f]/g, (character) => {
    const plain = character.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’]/, "'");
    return plain.length === 1 ? plain : character;
  });

function wordPattern(word) {
  const letters = [...word.replace(/\*+$/, "")].map((letter) => `${letter.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")}\\p{M}*`);
  return letters.join("") + (word.endsWith("*") ? `${LETTER}*` : "");
}

// A pattern for each word, and for each phrase in quotation marks. A phrase does not cross a gap in a reply.
function parseQuery(query) {
  const terms = fold(query.normalize("NFC")).replace(/[“”„]/g, '"').match(/"[^"]*"?|[^\s"]+/g) ?? [];
  return terms
    .map((term) => term.split(/[\s"]+/).map((word) => word.replace(/[,.;:?!]+$/, "")).filter((word) => /[^*]/.test(word)))
    .filter((words) => words.length)
    .map((words) => new RegExp(`(?<!${LETTER})${words.map(wordPattern).join('[\\s,.;:?!"“”()—–-]+')}(?!${LETTER})`, "giu"));
}

function mentions(row, patterns, questionsOnly) {
  if (!patterns.length) return true;
  row.text ??= fold(row.question);
  row.turn.text ??= fold(row.turn.spoken.map((part) => part.textContent).join(" | "));
  const texts = questionsOnly ? [row.text] : [row.text, row.turn.text];
  return patterns.every((pattern) => texts.some((text) => text.search(pattern) >= 0));
}

function markText(element, patterns) {
  const text = fold(element.textContent);
  const isHit = new Uint8Array(text.length);
  for (const pattern of patterns) {
    for (const { index, 0: hit } of text.matchAll(pattern)) isHit.fill(1, index, index + hit.length);
  }
  if (!isHit.includes(1)) return false;
  // A hit may cross the edge of the evidence, so each piece of text is cut on its own.
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  let offset = 0;
  for (const node of nodes) {
    const runs = isHit.subarray(offset, (offset += node.length)).join("").matchAll(/0+|1+/g);
    node.replaceWith(...[...runs].map(({ index, 0: run }) => {
      const words = node.data.slice(index, index + run.length);
      return run[0] === "0" ? words : Object.assign(document.createElement("span"), { className: "hit", textContent: words });
    }));
  }
  return true;
}

// A fold opens if it has the card's only hits, and closes again when the search changes.
function markHits(card, patterns, questionsOnly) {
  for (const hit of all(".hit", card)) hit.replaceWith(hit.textContent);
  card.normalize();
  for (const opened of all("details.found", card)) {
    opened.open = false;
    opened.classList.remove("found");
  }
  if (!patterns.length) return;
  const places = all(questionsOnly ? QUESTIONS : `${QUESTIONS}, .passage, ${AROUND}`, card);
  const folds = places.filter((place) => markText(place, patterns)).map((place) => place.closest("details:not([open])"));
  for (const closed of folds.includes(null) ? [] : folds) {
    closed.open = true;
    closed.classList.add("found");
  }
}

for (const turn of turns) turn.spoken = all(AROUND, turn.element);
