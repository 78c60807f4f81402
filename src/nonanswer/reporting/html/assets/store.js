// The page's rows, and the reader's corrections to them. The other scripts follow this one in one module.

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

const data = JSON.parse(one("#data").textContent);
const marks = new Map(all(".strip a").map((mark) => [mark.hash, mark]));

const turns = all(".turn").map((element, index) => {
  const turn = { element, ...element.dataset };
  turn.rows = all(".row", element).map((rowElement, position) => {
    const row = data.turns[index].rows[position];
    return {
      ...row,
      ...rowElement.dataset,
      turn,
      element: rowElement,
      mark: marks.get(`#${rowElement.id}`),
      cells: { ...data.turns[index].cells, ...row.cells },
      question: one(".question", rowElement).textContent,
      correction: row.built,
    };
  });
  return turn;
});
const rows = turns.flatMap((turn) => turn.rows);
const labelled = rows.filter((row) => row.label in data.labels);

const rowOf = (element) => rows.find((row) => row.element.contains(element));
// A row that the model did not label has no label, though a correction that it came with is saved again.
const labelOf = (row) => data.labels[row.label] && data.labels[row.correction || row.label];
const isChanged = (row) => row.correction !== row.built;

// An edit follows its row into a rebuilt page, unless that page was built with another correction.
// A row has one entry: the label chosen last, and the correction that its page was built with.
const storageKey = (row) => JSON.stringify(["nonanswer", row.cells.source, row.cells.id]);
let canStore = true;

function withStorage(action) {
  try {
    return action();
  } catch {
    canStore = false;
  }
}

const stored = (row) => withStorage(() => JSON.parse(localStorage.getItem(storageKey(row))));

function recall(row) {
  const edit = stored(row);
  if (edit?.built === row.built && (edit.label === "" || Object.hasOwn(data.labels, edit.label))) {
    row.correction = edit.label;
  }
}

function correct(row, label) {
  row.correction = label;
  withStorage(() => localStorage.setItem(storageKey(row), JSON.stringify({ built: row.built, label })));
}

// An edit that this page was built with is done. Any other stays: it may be unsaved work in a newer page.
for (const row of labelled) {
  if (stored(row)?.label === row.built) withStorage(() => localStorage.removeItem(storageKey(row)));
}

function correctionsCsv() {
  const columns = ["id", "source", "location", "asker", "speaker", "question", "context", "answer", "clarity", "evasion"];
  const records = rows.filter((row) => row.correction).map((row) => {
    const { clarity, evasion } = data.labels[row.correction];
    return [...columns.map((column) => row.cells[column]), clarity, evasion];
  });
  const field = (cell) => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const lines = [[...columns, "corrected_clarity", "corrected_evasion"], ...records];
  return `\ufeff${lines.map((cells) => `${cells.map(field).join(",")}\r\n`).join("")}`;
}
