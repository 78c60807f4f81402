// Relabelling: the dialog, what a correction changes in the page, and saving.

const dialog = one("#relabel");
const choices = one("form", dialog);

const plural = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`;
}

function drawRow(row) {
  const label = labelOf(row);
  for (const place of [row.element, row.mark]) one(".sign", place).dataset.clarity = label.clarity;
  one(".label b", row.element).textContent = label.name;
  one(".meaning", row.element).textContent = label.meaning;
  one(".original", row.element).hidden = !row.correction;
  row.mark.title = `${row.mark.textContent}. ${row.turn.speaker}: ${label.name}`;
}

// Counts follow a correction at once. Intervals are not worked out here, so one that is out of date is hidden.
function drawRates(speaker) {
  const line = all("#rates tbody tr").find((candidate) => candidate.dataset.speaker === speaker);
  const theirs = labelled.filter((row) => row.turn.speaker === speaker);
  const corrected = theirs.filter((row) => row.correction).length;
  const moved = (row) => labelOf(row).clarity !== data.labels[row.built || row.label].clarity;
  line.classList.toggle("changed", theirs.some(moved));
  one(".corrected", line).textContent = corrected ? `, ${corrected} corrected by a person` : "";
  for (const cell of all("td", line)) {
    const count = theirs.filter((row) => labelOf(row).clarity === cell.dataset.clarity).length;
    one(".count", cell).textContent = count;
    one(".rate", cell).textContent = percent(count / theirs.length);
    one(".bar", cell).setAttribute("width", `${(100 * count) / theirs.length}%`);
  }
}

function draw(affected) {
  affected.forEach(drawRow);
  new Set(affected.map((row) => row.turn.speaker)).forEach(drawRates);
  const changes = labelled.filter(isChanged).length;
  const corrections = rows.filter((row) => row.correction).length;
  const kept = canStore ? "kept only in this browser" : "lost when this page closes";
  const bar = one("#corrections");
  bar.hidden = !changes && !corrections;
  bar.classList.toggle("changed", changes > 0);
  one("#discard").hidden = !changes;
  one("p", bar).textContent = changes
    ? `${plural(changes, "change")}, ${kept}. Save, then rerun with --corrections ${data.filename}`
    : `This page was built with ${plural(corrections, "correction")}.`;
}

function relabel(row) {
  one("#relabel-title").textContent = row.question;
  one("#relabel-model").textContent = `The model said: ${data.labels[row.label].name}.`;
  const current = all("input", choices).find((choice) => choice.value === row.correction);
  current.checked = true;
  choices.onsubmit = (event) => {
    if (event.submitter.value !== "apply") return;
    correct(row, choices.elements.label.value);
    draw([row]);
  };
  dialog.showModal();
  current.focus();
}

function recallAll() {
  const before = labelled.map((row) => row.correction);
  labelled.forEach(recall);
  draw(labelled.filter((row, index) => row.correction !== before[index]));
}

one("#turns").addEventListener("click", ({ target }) => {
  if (target.matches(".relabel")) relabel(rowOf(target));
});

one("#save").addEventListener("click", () => {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([correctionsCsv()], { type: "text/csv;charset=utf-8" }));
  link.download = data.filename;
  link.click();
});

one("#discard").addEventListener("click", () => {
  const changed = labelled.filter(isChanged);
  if (!confirm(`Discard ${plural(changed.length, "change")} made in this browser?`)) return;
  for (const row of changed) correct(row, row.built);
  draw(changed);
});

addEventListener("storage", recallAll); // The same page, open in another tab.
addEventListener("beforeunload", (event) => {
  if (!canStore && labelled.some(isChanged)) event.preventDefault();
});
recallAll();
