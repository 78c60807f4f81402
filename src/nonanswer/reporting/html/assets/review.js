// Confirming and relabelling: the dialog, what a review changes in the page, and saving.

const dialog = one("#relabel");
const choices = one("form", dialog);
const bar = one("#corrections");

function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`;
}

const isUnsure = (row) => row.unsure && Boolean(labelOf(row).clarity) && !outcomeOf(row);
const isMoved = (row) => labelOf(row).clarity !== labelOf(row, row.built).clarity;

function drawRow(row) {
  const [label, outcome] = [labelOf(row), outcomeOf(row)];
  const write = (selector, text) => (one(selector, row.element).textContent = text);
  write(".label b", label.name);
  write(".meaning", label.meaning);
  write(".review", outcome && `${outcome[0].toUpperCase()}${outcome.slice(1)} by a person.`);
  write(".original", outcome === "corrected" ? `The model said: ${data.labels[row.model].name}.` : "");
  one(".unsure", row.element)?.toggleAttribute("hidden", !isUnsure(row));
  row.mark.title = `${row.number}. ${row.turn.speaker}: ${label.name}`;
  const quoted = all(`#findings [data-row="${row.number}"]`);
  for (const place of [row.element, row.mark, ...quoted]) one(".sign", place).dataset.clarity = label.clarity ?? "";
  for (const place of quoted.filter((each) => each.matches(".quoted"))) {
    one(".label b", place).textContent = label.evasion || label.name;
    one(".how", place).textContent = outcome || (isUnsure(row) ? "unsure" : "");
  }
  drawConfirm(row);
}

function drawConfirm(row) {
  one(".confirm", row.element)?.toggleAttribute("hidden", !labelOf(row).clarity || Boolean(outcomeOf(row)));
}

// Findings are not worked out here, so each that rests on a changed label says that it is out of date.
function drawFindings() {
  const changed = rows.filter((row) => labelOf(row) !== labelOf(row, row.built));
  for (const finding of all("#findings .finding")) {
    const { topic, asker } = finding.dataset;
    const numbers = all("[data-row]", finding).map((place) => place.dataset.row);
    const restsOn = (row) => numbers.includes(row.number) || row.topic === topic || row.asker === asker;
    finding.classList.toggle("changed", changed.some(restsOn));
  }
}

// Counts follow a review at once. Intervals are not worked out here, so one that is out of date is hidden.
function drawRates(speaker) {
  const line = all("#rates tbody tr").find((candidate) => candidate.dataset.speaker === speaker);
  const spoken = rows.filter((row) => row.turn.speaker === speaker);
  const theirs = spoken.filter((row) => labelOf(row).clarity);
  line.classList.toggle("changed", spoken.some(isMoved));
  one(".left-out", line)?.toggleAttribute("hidden", spoken.some((row) => isMoved(row) && !labelOf(row, row.built).clarity));
  if (!one(".counted", line)) return;
  const reviewed = theirs.map(outcomeOf).filter(Boolean);
  const checked = reviewed.filter((outcome) => outcome === "checked").length;
  one(".counted", line).textContent = [
    `${plural(theirs.length, "question")} labelled`,
    checked && `${checked} checked`,
    reviewed.length > checked && `${reviewed.length - checked} corrected by a person`,
  ].filter(Boolean).join(", ");
  for (const cell of all("td", line)) {
    const count = theirs.filter((row) => labelOf(row).clarity === cell.dataset.clarity).length;
    one(".fraction", cell).textContent = `${count} of ${theirs.length}`;
    one(".rate", cell).textContent = theirs.length ? percent(count / theirs.length) : "–";
    one(".bar", cell).setAttribute("width", `${(100 * count) / (theirs.length || 1)}%`);
  }
}

const countChanges = () => rows.filter((row) => isChanged(row) || needsSaving(row)).length + strays.length;
const countUnsaved = () => [...rows, ...strays].filter(needsSaving).length;

function drawBar() {
  const [changes, unsaved] = [countChanges(), countUnsaved()];
  const reviews = rows.filter((row) => row.built.label || row.built.status).length;
  const kept = canStore ? "kept only in this browser" : "lost when this page closes";
  const elsewhere = strays.length ? ` That includes ${strays.length} to questions that have changed or gone.` : "";
  bar.hidden = !changes && !reviews;
  bar.classList.toggle("changed", changes > 0);
  bar.classList.toggle("unsaved", unsaved > 0);
  one("#discard").hidden = !changes;
  one("p", bar).textContent = unsaved
    ? `Not saved: ${plural(unsaved, "change")}, ${kept}.${elsewhere}`
    : changes
      ? `Saved: ${plural(changes, "change")}, in your downloads. Rerun with --corrections ${data.filename} to build them in.`
      : `This page was built with ${plural(reviews, "decision")} by a person. Nothing is unsaved.`;
}

// Do something to the edits, and draw whatever it changes.
function update(action) {
  const before = rows.map(reviewOf);
  action();
  const affected = rows.filter((row, index) => !areSame(reviewOf(row), before[index]));
  affected.forEach(drawRow);
  new Set(affected.map((row) => row.turn.speaker)).forEach(drawRates);
  if (affected.length) drawFindings();
  drawBar();
}

function confirmLabel(row) {
  if (!labelOf(row).clarity || outcomeOf(row)) return;
  row.element.focus({ preventScroll: true }); // Its button is about to go.
  update(() => review(row, row.model));
}

function relabel(row) {
  if (!one(".relabel", row.element)) return;
  const reply = one(".reply", row.element.closest(".turn"))?.cloneNode(true);
  const { label, status } = reviewOf(row);
  const chosen = Object.hasOwn(data.rejections, status) ? status : label;
  one("#relabel-title").textContent = `${row.number}. ${row.question}`;
  one("#relabel-reply").replaceChildren(reply ?? "");
  one("#relabel-model").textContent = data.labels[row.model].clarity ? `The model said: ${data.labels[row.model].name}.` : "";
  const current = all("input", choices).find((choice) => choice.value === chosen);
  current.checked = true;
  choices.onsubmit = ({ submitter }) => {
    const choice = choices.elements.label.value;
    if (submitter.value === "apply" && choice !== chosen) update(() => review(row, choice));
  };
  dialog.showModal();
  current.focus();
  const passages = all("mark", dialog);
  const own = passages.find((mark) => mark.dataset.for?.split(", ").includes(row.number)) ?? passages[0];
  one("#relabel-reply").scrollTop = 0;
  own?.scrollIntoView({ block: "center" });
}

function save() {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([correctionsCsv()], { type: "text/csv;charset=utf-8" }));
  link.download = data.filename;
  link.click();
  update(markSaved);
}

one("#turns").addEventListener("click", ({ target }) => {
  if (target.matches(".relabel")) relabel(rowOf(target));
  if (target.matches(".confirm")) confirmLabel(rowOf(target));
});

dialog.addEventListener("keydown", ({ key }) => {
  const choice = all("input", choices).find((input) => input.dataset.key === key);
  choice?.click();
  choice?.focus();
});

one("#save").addEventListener("click", save);

one("#discard").addEventListener("click", () => {
  if (confirm(`Discard ${plural(countChanges(), "change")} made in this report?`)) update(discardEdits);
});

addEventListener("storage", () => update(recallEdits)); // The same report, open in another tab.
addEventListener("beforeunload", (event) => {
  if (!canStore && countUnsaved()) event.preventDefault();
});
rows.forEach(drawConfirm);
update(recallEdits);
