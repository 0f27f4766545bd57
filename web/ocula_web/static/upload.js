// The upload form: sort photographs into trays by eye, let a person move them, and send them.
import { chosenFiles, droppedFiles } from "./dropped.js";
import { csrfHeader } from "./server.js";

const form = document.querySelector("#upload");
const [alert, status, progress, send] = ["[role=alert]", "[role=status]", "progress", ".primary"].map((selector) =>
  form.querySelector(selector),
);
const trays = Object.fromEntries([...form.querySelectorAll(".tray")].map((tray) => [tray.dataset.side, tray]));
const photographs = new Map(); // from a tray's list item to its path and file
let sorting = Promise.resolve();
let idempotencyKey; // the same for a retry, so that a lost reply makes no second screening

function complain(message) {
  alert.textContent = message;
  alert.hidden = !message;
}

/** Only the chosen program's questions are shown and sent. */
function showIntake() {
  for (const questions of form.querySelectorAll(".intake")) {
    questions.hidden = questions.disabled = questions.dataset.program !== form.elements.program.value;
  }
}

function changed() {
  showIntake();
  idempotencyKey = crypto.randomUUID();
  for (const [side, tray] of Object.entries(trays)) {
    const count = tray.querySelectorAll("li").length;
    const unsorted = side === "images";
    tray.querySelector(".count").textContent = count ? `${count} ${unsorted ? "without a side" : "added"}` : "";
    tray.classList.toggle("waiting", unsorted && count > 0);
  }
}

async function sidesOf(files, side) {
  const stated = side === "images" ? null : side;
  const body = JSON.stringify({ names: files.map(({ path }) => path), stated });
  try {
    const response = await fetch("/sides", { method: "POST", headers: { ...csrfHeader, "Content-Type": "application/json" }, body });
    if (response.ok) return await response.json();
  } catch {
    // Handled below, as a refusal is.
  }
  complain("The names could not be checked. Give each photograph its side yourself.");
  return [];
}

async function add(files, side) {
  complain("");
  const sides = await sidesOf(files, side);
  files.forEach((photograph, index) => {
    const item = document.querySelector("#thumbnail").content.firstElementChild.cloneNode(true);
    item.querySelector("img").src = URL.createObjectURL(photograph.file);
    item.querySelector("img").onerror = ({ target }) => (target.alt = "No preview");
    item.querySelector(".name").textContent = photograph.path;
    photographs.set(item, photograph);
    trays[sides[index] ?? "images"].querySelector("ul").append(item);
  });
  if (side !== "images" && sides.includes(null)) {
    complain(`Some names do not agree with the ${side} eye. Those photographs wait above: choose their side.`);
  }
  changed();
}

function post(body) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest(); // fetch cannot report an upload's progress
    request.open("POST", "/screenings");
    request.responseType = "json";
    for (const header of Object.entries({ ...csrfHeader, "Idempotency-Key": idempotencyKey })) request.setRequestHeader(...header);
    request.upload.onprogress = ({ loaded, total }) => (progress.value = loaded / total);
    request.onerror = () => reject(new Error("The connection was lost. The photographs are still here: send them again."));
    request.onload = () =>
      request.status === 201
        ? resolve(request.response.location)
        : reject(new Error(request.response?.detail ?? `The server answered ${request.status}. Send the photographs again.`));
    request.send(body);
  });
}

/** A change made while the photographs are on their way would look saved, and not be. */
function freeze(frozen) {
  for (const control of form.elements) control.disabled = frozen;
  if (!frozen) showIntake();
}

function collect() {
  const { maxFiles, maxMib } = form.dataset;
  const bytes = [...photographs.values()].reduce((sum, { file }) => sum + file.size, 0);
  if (!photographs.size) throw new Error("Add the photographs first.");
  if (photographs.size > maxFiles) throw new Error(`A screening takes at most ${maxFiles} files.`);
  if (bytes > maxMib * 2 ** 20) throw new Error(`A screening takes at most ${maxMib} MiB.`);
  const body = new FormData(form);
  for (const [item, { path, file }] of photographs) body.append(item.closest(".tray").dataset.side, file, path);
  return body;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  send.disabled = true;
  try {
    await sorting;
    const body = collect();
    complain("");
    freeze(true);
    progress.hidden = false;
    status.textContent = "Sending…";
    const report = await post(body);
    photographs.clear();
    location.assign(report);
  } catch (error) {
    complain(error.message);
    freeze(false);
    progress.hidden = true;
    status.textContent = "";
  }
});

form.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return changed();
  const files = chosenFiles(target.files);
  sorting = sorting.then(() => add(files, target.closest(".tray").dataset.side));
  target.value = "";
});

form.addEventListener("click", ({ target }) => {
  const item = target.closest(".moves button")?.closest("li");
  if (!item) return;
  const next = item.nextElementSibling?.querySelector(`[value=${target.value}]`);
  if (target.value === "remove") {
    URL.revokeObjectURL(item.querySelector("img").src);
    photographs.delete(item);
    item.remove();
  } else {
    trays[target.value].querySelector("ul").append(item);
  }
  (next ?? send).focus({ preventScroll: true });
  complain("");
  changed();
});

// The whole page takes a drop; otherwise a near miss would make the browser open the file instead.
const trayAt = (target) => target.closest?.(".tray") ?? trays.images;
const highlight = (over) => Object.values(trays).forEach((tray) => tray.classList.toggle("over", tray === over));
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  highlight(trayAt(event.target));
});
document.addEventListener("dragleave", () => highlight(null));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  highlight(null);
  if (send.disabled) return;
  const files = droppedFiles(event.dataTransfer);
  sorting = sorting
    .then(async () => add(await files, trayAt(event.target).dataset.side))
    .catch(() => complain("Those files could not be opened, so none of them was added."));
});
addEventListener("pageshow", showIntake); // a browser may restore an earlier choice
showIntake();
addEventListener("beforeunload", (event) => photographs.size && event.preventDefault());
