// Edits, kept in the browser until they are saved to a file and built into a new page.
//
// All reports on a computer may share one storage, so an edit is kept under its own report, twice: under the
// build, so that it survives a moved file, and under the file's path, so that it survives a rerun.
// Opening a page writes and deletes nothing.

const COLUMNS = [
  "id", "source", "location", "asker", "speaker", "question", "context", "answer", "clarity", "evasion",
  "corrected_clarity", "corrected_evasion", "review_status", "review_note", "reviewed_by", "reviewed_at", "source_hash",
];
const SCOPES = [data.build, location.pathname].map((scope) => `nonanswer ${JSON.stringify(scope)} `);
let canStore = true;

// Edits whose rows this page lacks, as after a change to the transcript. They are saved with the others,
// and the rerun finds their rows.
let strays = [];

const keyOf = ({ cells }) => JSON.stringify([cells.source, cells.source_hash, cells.speaker, cells.id]);
const keys = new Set(rows.map(keyOf));

function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    canStore = false;
  }
}

const stored = (key) => withStorage((storage) => JSON.parse(storage.getItem(key)));

function readEdit(key) {
  const [own, inherited] = SCOPES.map((scope) => stored(scope + key));
  // Another build's Discard is about its own edits.
  const edit = own && (!inherited?.review || own.time >= inherited.time) ? own : inherited;
  return edit?.review ? edit : null;
}

// Pages of version 0.1 kept a label under the row alone.
function readOldEdit(row) {
  const old = stored(JSON.stringify(["nonanswer", row.cells.source, row.cells.id]));
  if (!old || SCOPES.some((scope) => stored(scope + keyOf(row)))) return null;
  return { review: { label: old.label, status: "", at: "" }, base: { label: old.built, status: "" } };
}

function writeEdit(item, edit) {
  item.edit = edit.review ? edit : null;
  // Enough to find the row again. Replies would soon fill the storage.
  const { context, answer, ...cells } = item.cells;
  const text = JSON.stringify({ ...edit, cells, time: Date.now() });
  for (const scope of SCOPES) withStorage((storage) => storage.setItem(scope + keyOf(item), text));
}

// A review that the page was built with stands, unless the edit is later or was made on top of it.
function supersedes(edit, built) {
  const builtAt = Date.parse(built.at);
  if (builtAt) return Date.parse(edit.review.at) > builtAt;
  return !(built.label || built.status) || areSame(edit.base, built);
}

const needsSaving = ({ edit, built }) => Boolean(edit && !edit.saved && (edit.undoesSave || !areSame(edit.review, built)));

function recallEdits() {
  for (const row of rows) {
    const edit = readEdit(keyOf(row)) ?? readOldEdit(row);
    if (canStore) row.edit = edit && supersedes(edit, row.built) ? edit : null;
  }
  const others = (withStorage(Object.keys) ?? [])
    .filter((key) => key.startsWith(SCOPES[1]))
    .map((key) => key.slice(SCOPES[1].length))
    .filter((key) => !keys.has(key));
  strays = others.map(readEdit).filter(Boolean).map((edit) => ({ edit, cells: edit.cells, built: edit.base }));
  strays = strays.filter(needsSaving);
}

// `choice` is a label, a status such as "wrong reply", or "" to take a review back.
function review(row, choice) {
  const rejects = Object.hasOwn(data.rejections, choice);
  const status = rejects ? choice : row.built.status === "added" ? "added" : "";
  // Later than the review that it replaces, even if another computer's clock ran ahead.
  const at = new Date(Math.max(Date.now(), (Date.parse(reviewOf(row).at) || 0) + 1)).toISOString();
  const undoesSave = Boolean(row.edit?.saved || row.edit?.undoesSave);
  writeEdit(row, { review: { label: rejects ? "" : choice, status, at }, base: row.built, undoesSave });
}

function discardEdits() {
  for (const item of [...rows, ...strays]) if (item.edit) writeEdit(item, {});
  strays = [];
}

function markSaved() {
  for (const item of [...rows, ...strays]) if (item.edit) writeEdit(item, { ...item.edit, saved: true });
}

function toRecord(item) {
  const { label, status, at } = reviewOf(item);
  const { clarity = "", evasion = "" } = data.labels[label] ?? {};
  const cells = { ...item.cells, corrected_clarity: clarity, corrected_evasion: evasion };
  if (item.edit) {
    const outcome = item.model ? outcomeOf(item).replace("labelled", "corrected") : "";
    Object.assign(cells, { review_status: status || outcome, reviewed_by: "", reviewed_at: at });
  }
  return COLUMNS.map((column) => cells[column] ?? "");
}

// Every review, those that the page was built with too. One that was taken back has only its time.
function correctionsCsv() {
  const isReviewed = (item) => Object.values(reviewOf(item)).some(Boolean) || item.cells.review_note;
  const records = [COLUMNS, ...[...rows, ...strays].filter(isReviewed).map(toRecord)];
  const field = (cell) => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  return `\ufeff${records.map((cells) => `${cells.map(field).join(",")}\r\n`).join("")}`;
}
