// The page's rows, and what a review makes of each. The other scripts follow this one in one module.

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const plural = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

const data = JSON.parse(one("#data").textContent);
const marks = new Map(all(".strip a").map((mark) => [mark.hash, mark]));
const rowsByElement = new Map();

// A review is a person's label, a status such as "not a question", and the time at which it was made.
function builtReview({ built, cells }) {
  const status = ["checked", "corrected"].includes(cells.review_status) ? "" : cells.review_status;
  return { label: built, status, at: cells.reviewed_at };
}

const turns = all(".turn").map((element, index) => {
  const turn = { element, ...element.dataset };
  turn.rows = all(".row", element).map((rowElement, position) => {
    const given = data.turns[index].rows[position];
    const row = {
      ...given,
      turn,
      element: rowElement,
      number: rowElement.id.slice(1),
      place: rowElement.dataset.place,
      mark: marks.get(`#${rowElement.id}`),
      cells: { ...data.turns[index].cells, ...given.cells },
      question: one(".question", rowElement).textContent,
      built: builtReview(given),
      edit: null,
    };
    rowsByElement.set(rowElement, row);
    return row;
  });
  return turn;
});
const rows = turns.flatMap((turn) => turn.rows);

const rowOf = (element) => rowsByElement.get(element.closest(".row"));
const reviewOf = (row) => row.edit?.review ?? row.built;
const areSame = (first, second) => first.label === second.label && first.status === second.status;
const isChanged = (row) => !areSame(reviewOf(row), row.built);

// The label or the status that counts. Only a label has a `clarity`.
function labelOf(row, review = reviewOf(row)) {
  if (row.model === "duplicate") return data.labels.duplicate;
  return data.labels[data.rejections[review.status] ?? (review.label || row.model)];
}

// What a person did about the label: "checked", "corrected", "labelled" where the model gave none, or "".
function outcomeOf(row) {
  const [theirs, models] = [labelOf(row), data.labels[row.model]];
  if (!reviewOf(row).label || !theirs.clarity) return "";
  if (!models.clarity) return "labelled";
  const sameEvasion = !theirs.evasion || !models.evasion || theirs.evasion === models.evasion;
  return theirs.clarity === models.clarity && sameEvasion ? "checked" : "corrected";
}
