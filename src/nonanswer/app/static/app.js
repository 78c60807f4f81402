// Forms and links work without a page load, one at a time and in order, so that no key is lost or applied twice.
// The server is the only store: the page says "Saved" only in the server's words, after its commit.

const TAB = (sessionStorage.tab ??= crypto.randomUUID());
const POLL_MS = 600;
const NO_ANSWER = "nonanswer is not answering. Start it again, and open the new address that it prints.";

const status = document.querySelector("#status");
const AT_REST = status.textContent;
const typedAhead = [];
const unsent = new Map();
let tasks = Promise.resolve();
let pending = 0;

function say(message, state = "saved") {
  status.textContent = message;
  status.dataset.state = state;
}

function enqueue(task) {
  pending += 1;
  document.body.ariaBusy = "true";
  tasks = tasks
    .then(task)
    .catch((error) => {
      typedAhead.length = 0; // Those keys were meant for rows that never came up.
      say(error.message, "failed");
    })
    .finally(() => {
      pending -= 1;
      while (!pending && typedAhead.length) replay(typedAhead.shift());
      document.body.ariaBusy = String(pending > 0);
    });
}

// Pages

async function fetchPage(url) {
  const response = await fetch(url).catch(() => Promise.reject(new Error(NO_ANSWER)));
  const text = await response.text();
  if (!response.headers.get("content-type")?.includes("html")) throw new Error(text);
  return new DOMParser().parseFromString(text, "text/html");
}

const isText = (field) => field?.matches("textarea, input:not([type=checkbox], [type=file], [type=hidden])");
const drafts = () =>
  [...document.querySelectorAll("form[method=post] :is(input, textarea)")].filter(
    (field) => isText(field) && field.value !== field.defaultValue,
  );

// Show a page. What was typed into any form but `sent` is kept, and is there when its field next appears.
async function show(url, { push = false, sent = null } = {}) {
  const page = await fetchPage(url);
  for (const field of document.querySelectorAll("form[method=post] [id]")) unsent.delete(field.id);
  for (const field of drafts()) if (field.id && field.form !== sent) unsent.set(field.id, field.value);
  const opened = [...document.querySelectorAll("details[id][open]")].filter((each) => !each.contains(sent));
  const focused = document.activeElement.closest("form[method=get] select");
  if (new URL(url, location).pathname !== location.pathname) scrollTo(0, 0);
  document.querySelector("#page").replaceWith(page.querySelector("#page"));
  document.title = page.title;
  history[push ? "pushState" : "replaceState"](null, "", url);
  for (const [id, value] of unsent) Object.assign(document.getElementById(id) ?? {}, { value });
  for (const details of opened) document.getElementById(details.id)?.toggleAttribute("open", true);
  settle();
  if (focused) document.getElementById(focused.id)?.focus();
}

function focusWords() {
  (document.querySelector(".reading[tabindex]") ?? document.querySelector("main")).focus({ preventScroll: true });
}

function settle() {
  // An address such as "the first unchecked row" becomes that of the row, so that a refresh stays on it.
  history.replaceState(null, "", document.querySelector("#page").dataset.address);
  focusWords();
  document.querySelector("[data-focus]")?.focus();
  document.querySelector("[data-reveal]")?.scrollIntoView({ block: "nearest" });
}

// A part marked data-poll is replaced until the server sends it without that mark.
async function poll() {
  const url = location.href;
  if (!pending && document.querySelector("[data-poll]")) {
    const page = await fetchPage(url).catch((error) => say(error.message, "failed"));
    for (const part of page && !pending && url === location.href ? document.querySelectorAll("[data-poll]") : []) {
      const fresh = page.getElementById(part.id);
      if (fresh && !fresh.isEqualNode(part)) part.replaceWith(fresh);
    }
  }
  setTimeout(poll, POLL_MS);
}

// Changes

async function post(url, body) {
  const isExport = url.startsWith("/export");
  say(isExport ? "Exporting…" : "Saving…", "working");
  const response = await fetch(url, { method: "POST", body, headers: { "X-Tab": TAB } }).catch(() =>
    Promise.reject(new Error(`Not saved. ${NO_ANSWER}`)),
  );
  const isOurs = response.headers.get("content-type")?.includes("json");
  const reply = isOurs ? await response.json() : { message: await response.text() };
  if (response.status === 409) await show(location.href);
  if (!response.ok) throw new Error(`Not ${isExport ? "exported" : "saved"}. ${reply.message}`);
  return reply;
}

async function send(form, body) {
  const reply = await post(form.getAttribute("action"), body);
  if (reply.download) Object.assign(document.createElement("a"), { href: reply.download, download: "" }).click();
  const isElsewhere = reply.go && new URL(reply.go, location).pathname !== location.pathname;
  await show(reply.go || location.href, { sent: form, push: isElsewhere }).catch((error) => {
    throw new Error(`${reply.message} ${error.message}`);
  });
  say(reply.message);
}

// A note that is being typed is saved before the page moves on.
async function saveNote() {
  const note = drafts().find((field) => "autosave" in field.dataset);
  if (note) await send(note.form, new FormData(note.form));
}

function go(url, push) {
  enqueue(async () => {
    if (push || status.dataset.state === "failed") say(AT_REST, "");
    await saveNote();
    await show(url, { push });
  });
}

function upload(files) {
  const zone = document.querySelector("#drop");
  enqueue(async () => {
    const messages = [];
    const failures = [];
    for (const file of files) {
      const body = new FormData();
      body.set("file", file);
      try {
        if (file.size > zone.dataset.limit) throw new Error(zone.dataset.tooLarge);
        messages.push((await post(zone.getAttribute("action"), body)).message);
      } catch (error) {
        failures.push(`${file.name}: ${error.message}`);
      }
    }
    await show(location.href);
    if (failures.length) throw new Error(failures.join(" "));
    say(messages.join(" "));
  });
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  const body = new FormData(form, event.submitter);
  if (form.getAttribute("method") === "get") {
    go(`${form.getAttribute("action")}?${new URLSearchParams([...body].filter(([, value]) => value))}`, true);
  } else if (!pending) {
    // Otherwise it is a second click on a page that is about to be replaced.
    enqueue(async () => {
      if (!form.querySelector("[data-autosave]")) await saveNote();
      await send(form, body);
    });
  }
});

document.addEventListener("click", (event) => {
  // The second half of a double click would decide the next row unseen.
  if (event.detail > 1 && event.target.closest(".panel button")) event.preventDefault();
  const link = event.target.closest("a[href^='/']:not([download])");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    go(link.href, link.pathname !== location.pathname || !link.dataset.key);
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("#drop input")) upload([...target.files]);
  else if (target.matches("form[method=get] :is(select, [type=checkbox])")) target.form.requestSubmit();
});

document.addEventListener("input", ({ target }) => {
  if (!("autosave" in target.dataset)) return;
  if (target.value === target.defaultValue) say(AT_REST, "");
  else say("The note is not saved yet. Press Enter to save it.", "working");
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    const zone = document.querySelector("#drop");
    zone?.classList.toggle("over", type === "dragover");
    if (zone && type === "drop") upload([...event.dataTransfer.files]);
  });
}

// Keys. Each is a control's data-key, so what the keyboard does is what the page shows.

function findControl(key) {
  return [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key.split(" ").includes(key));
}

function press(key) {
  const control = findControl(key);
  if (isText(control)) {
    control.focus();
    control.setSelectionRange(control.value.length, control.value.length);
  } else control?.click();
}

function pressInText(field, key) {
  if (key === "Escape") {
    focusWords();
    if ("autosave" in field.dataset) enqueue(saveNote);
  } else if (key === "Enter" && "autosave" in field.dataset) {
    field.form.requestSubmit();
  } else return false;
  return true;
}

function replay({ key, name }) {
  const field = document.activeElement;
  if (!isText(field)) press(name);
  else if (pressInText(field, key));
  else if (key === "Enter" && field.matches("input")) field.form.requestSubmit();
  else if (key.length === 1 || key === "Backspace") {
    field.value = key === "Backspace" ? field.value.slice(0, -1) : field.value + key;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && key === "z" && !isText(target);
  if (event.isComposing || (!isUndo && (event.ctrlKey || event.metaKey || event.altKey))) return;
  const name = isUndo ? "u" : key.length === 1 ? key.toLowerCase() : key;
  const isItsOwn = key.length > 1 && target.matches("a, button, summary, select, input");
  const isOnItsWay = pending && document.querySelector("[data-key]");
  if (isText(target) && !(isOnItsWay && target.closest(".panel"))) {
    if (pressInText(target, key)) event.preventDefault();
  } else if (isOnItsWay) {
    if (key.length > 1 && !/^(Enter|Escape|Backspace|ArrowLeft|ArrowRight)$/.test(key)) return;
    event.preventDefault();
    if (!event.repeat) typedAhead.push({ key: isUndo ? "" : key, name });
  } else if (!isItsOwn && findControl(name)) {
    event.preventDefault();
    // A key that is held down may move through the rows, but not decide them.
    if (!event.repeat || findControl(name).matches("a")) press(name);
  }
});

addEventListener("popstate", () => {
  const url = location.href;
  if (!location.hash) go(url, false);
});
addEventListener("beforeunload", (event) => {
  if (status.dataset.state === "working" || drafts().length) event.preventDefault();
});

settle();
poll();
