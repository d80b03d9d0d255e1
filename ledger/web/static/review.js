// Sends each form without leaving the page, takes dropped files, and lets a test be pointed to in the paper.
"use strict";

const byId = (id) => document.getElementById(id);
const GONE = "The review has ended, or could not finish that. If `ledger review` is still running, try again.";
let busy = false;
let pointedAt = null; // the button of the test that is being looked for

function complain(message) {
  const line = document.createElement("p");
  line.textContent = message;
  byId("problems").replaceChildren(line);
  byId("problems").focus();
}

function showWork(text) {
  byId("working").hidden = !text;
  byId("working").firstElementChild.textContent = text && `${text}…`;
}

// What the server is busy with, or "" if it is idle.
async function doing() {
  return (await (await fetch("progress")).json()).doing;
}

// Puts a new page in the place of the old, at the same scroll, with the pictures that are loaded already.
function swap(html) {
  const next = new DOMParser().parseFromString(html, "text/html");
  const scrolls = ["side", "paper"].map((id) => [id, byId(id)?.scrollTop ?? 0]);
  const loaded = new Map([...document.images].map((image) => [image.getAttribute("src"), image]));
  for (const image of [...next.images]) image.replaceWith(loaded.get(image.getAttribute("src")) ?? image);
  document.title = next.title;
  byId("page").replaceWith(next.getElementById("page"));
  for (const [id, top] of scrolls) byId(id)?.scrollTo({ top });
}

// After a step, the keyboard goes to what needs attention next.
function refocus(wasAnAnswer) {
  const problem = byId("problems").children.length ? byId("problems") : null;
  const question = wasAnAnswer ? document.querySelector(".finding.question") : null;
  (problem ?? question ?? byId("verdict")).focus();
}

async function whileBusy(work) {
  busy = true;
  document.body.setAttribute("aria-busy", "true");
  const watch = setInterval(async () => {
    const text = await doing().catch(() => "");
    if (busy) showWork(text || "Sending the files");
  }, 300);
  try {
    await work();
  } catch {
    complain(GONE);
  } finally {
    busy = false;
    clearInterval(watch);
    showWork("");
    document.body.removeAttribute("aria-busy");
  }
}

async function send(fields) {
  if (busy) return complain("Wait for the last step to finish, and then try again.");
  stopPointing();
  fields.set("seen", byId("problems").dataset.seen);
  await whileBusy(async () => {
    const response = await fetch(".", { method: "POST", body: fields });
    if (!response.ok) throw new Error(response.statusText);
    swap(await response.text());
    refocus(["answer", "point"].includes(fields.get("do")));
  });
}

function fieldsOf(entries) {
  const fields = new FormData();
  for (const [name, value] of entries) fields.append(name, value);
  return fields;
}

function add(files) {
  const { most, tooLarge } = byId("adding").dataset;
  if (files.reduce((total, file) => total + file.size, 0) > Number(most)) return complain(tooLarge);
  if (files.length) send(fieldsOf([["do", "add"], ...files.map((file) => ["files", file])]));
}

// Pointing: every result, paragraph, table and page can be clicked, or reached by the Tab key.

const targets = () => document.querySelectorAll("#paper [data-marks]:not(.line), #paper [data-place]");

function startPointing(button) {
  pointedAt = button;
  document.body.classList.add("pointing");
  byId("pointing").hidden = false;
  byId("pointing").firstElementChild.textContent = `Click where the paper reports ${button.dataset.name}, or Tab to it and press Enter.`;
  for (const target of targets()) target.tabIndex = 0;
  byId("paper").focus();
}

function stopPointing() {
  document.body.classList.remove("pointing");
  byId("pointing").hidden = true;
  if (pointedAt) {
    for (const target of targets()) target.tabIndex = -1;
  }
  pointedAt = null;
}

function cancelPointing() {
  const button = pointedAt;
  stopPointing();
  button?.focus();
}

// Asks which of several results is meant. It gives that one's key, or "" if the dialog is cancelled.
function choose(results) {
  const dialog = byId("choosing");
  const buttons = results.map(([key, numbers]) => {
    const button = document.createElement("button");
    button.value = key;
    button.textContent = numbers;
    return button;
  });
  dialog.querySelector("div").replaceChildren(...buttons);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

async function pointTo(element) {
  const test = pointedAt.dataset.point;
  const resultsByMark = JSON.parse(byId("places").textContent);
  const marks = element.closest("[data-marks]")?.dataset.marks.split(" ") ?? [];
  const results = [...new Map(marks.flatMap((mark) => resultsByMark[mark] ?? []))];
  const around = element.closest("[data-place]");
  if (!around) return;
  let key = ""; // it stays blank for a place that has no results
  if (results.length === 1) [[key]] = results;
  if (results.length > 1) key = await choose(results);
  const place = `${around.closest("article").dataset.file}, ${around.dataset.place}`;
  if (key || !results.length) send(fieldsOf(Object.entries({ do: "point", test, key, place })));
}

document.addEventListener("submit", (event) => {
  if (event.target.method === "dialog") return;
  event.preventDefault();
  send(new FormData(event.target, event.submitter));
});

document.addEventListener("change", (event) => {
  if (event.target.id !== "files") return;
  add([...event.target.files]);
  event.target.value = "";
});

document.addEventListener("click", (event) => {
  if (event.target.dataset.point !== undefined) return startPointing(event.target);
  if (event.target.closest("#pointing button")) return cancelPointing();
  if (pointedAt && event.target.closest("article")) {
    event.preventDefault();
    pointTo(event.target);
  }
});

document.addEventListener("keydown", (event) => {
  if (!pointedAt || byId("choosing").open) return;
  if (event.key === "Escape") cancelPointing();
  if (event.key === "Enter" && event.target.closest("article")) {
    event.preventDefault();
    pointTo(event.target);
  }
});

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});

document.addEventListener("dragleave", (event) => {
  if (!event.relatedTarget) document.body.classList.remove("dragging");
});

document.addEventListener("drop", (event) => {
  document.body.classList.remove("dragging");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const hasAFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
  if (hasAFolder) return complain("That is a folder. Drop its files, or a zip of it.");
  add([...event.dataTransfer.files]);
});

// A page that was reloaded in the middle of a step waits for its end.
doing().then((text) => {
  if (!text || busy) return;
  whileBusy(async () => {
    while (await doing()) await new Promise((resolve) => setTimeout(resolve, 300));
    swap(await (await fetch(".")).text());
  });
});
