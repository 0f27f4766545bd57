// The upload form: send each file as soon as it is added, and then make them a screening, or add them to one.
import { chosenFiles, droppedFiles } from "./dropped.js";
import { post } from "./sending.js";
import { complain, form, move, place, sideOf, trays } from "./trays.js";

const [status, progress, send] = [".sending", "progress", ".primary"].map((selector) => form.querySelector(selector));
const uploads = new Map(); // from a tray's list item to its path, its file and, once sent, the server's answer
const present = () => [...uploads].filter(([item]) => item.isConnected);
const time = form.elements.captured_at;
let sorting = Promise.resolve();
let sending = Promise.resolve();
let idempotencyKey = crypto.randomUUID(); // the same for a retry, so that a lost reply makes no second screening
let timeTyped = false;

/** Only the chosen program's questions are shown and sent. */
function showIntake() {
  for (const questions of form.querySelectorAll(".intake")) {
    questions.hidden = questions.disabled = questions.dataset.program !== form.elements.program.value;
  }
}

function showTime() {
  if (!time || timeTyped) return;
  time.value = present().map(([, { sent }]) => sent?.captured_at).filter(Boolean).sort()[0] ?? "";
  form.querySelector(".from-camera").hidden = !time.value;
}

function showProgress(partOfOne = 0) {
  const all = present();
  const done = all.filter(([, { sent }]) => sent).length;
  progress.hidden = done === all.length;
  progress.value = (done + partOfOne) / (all.length || 1);
  status.textContent = progress.hidden ? "" : `Sent ${done} of ${all.length}…`;
}

function waiting(cause, detail) {
  for (const notice of form.querySelectorAll("[data-waiting]")) notice.hidden = notice.dataset.waiting !== cause;
  form.querySelector("[data-waiting=connection] span").textContent = detail ?? "The server cannot be reached.";
}

/** A file's header, or an archive's names, can tell more than the name that sorted it. */
function learn(item, { eyes, patients, problem }) {
  const [note, sides] = [item.querySelector(".note"), new Set(eyes)];
  const whose = patients.length ? `Names ${patients.join("; ")}.` : "";
  note.textContent = problem ?? `${eyes.length > 1 ? `${eyes.length} photographs. ` : ""}${whose}`;
  note.classList.toggle("fault", Boolean(problem));
  item.classList.toggle("sorts-itself", Boolean(problem) || (sides.size > 1 && !sides.has(null)));
  const side = problem || item.dataset.placed ? sideOf(item) : ((sides.size === 1 && eyes[0]) || "images");
  if (side === "images" && sideOf(item) !== side) complain("A file's own record of the eye disagrees with its name or tray. It waits above.");
  move(side === sideOf(item) ? [] : [item], side);
}

async function sendOne(item) {
  const upload = uploads.get(item);
  if (upload.sent || !item.isConnected) return;
  const body = new FormData();
  body.append("hospital_id", form.dataset.hospital);
  body.append(upload.droppedOn, upload.file, upload.path);
  // A file that was moved or unplugged since fails just as a lost connection does.
  const check = () => upload.file.slice(0, 1).arrayBuffer().catch(() => Promise.reject(new Error("The file can no longer be opened. Add it again.")));
  try {
    upload.sent = await post("/files", body, { waiting, check, progress: showProgress });
    if (item.isConnected) learn(item, upload.sent);
  } catch (error) {
    learn(item, { eyes: [], patients: [], problem: error.message });
  }
  showProgress();
}

function sendAll() {
  for (const [item] of present()) sending = sending.then(() => sendOne(item));
  showProgress();
  return sending;
}

async function add(files, droppedOn) {
  const { maxFiles, maxMib } = form.dataset;
  const all = [...present().map(([, each]) => each), ...files];
  if (all.length > maxFiles) return complain(`A screening takes at most ${maxFiles} files, so these were not added.`);
  if (all.reduce((sum, { file }) => sum + file.size, 0) > maxMib * 2 ** 20) {
    return complain(`A screening takes at most ${maxMib} MiB, so these were not added.`);
  }
  (await place(files, droppedOn)).forEach((item, index) => uploads.set(item, { ...files[index], droppedOn }));
  sendAll();
}

/** A change made while the screening is on its way would look saved, and not be. */
function freeze(frozen) {
  for (const control of form.elements) control.disabled = frozen;
  if (!frozen) showIntake();
}

async function submit(fields) {
  await sendAll();
  if (!present().length) throw new Error("Add the photographs first.");
  const unsent = present().find(([, { sent }]) => !sent);
  if (unsent) throw new Error(`${unsent[1].path} could not be sent. Remove it, or add it again.`);
  const files = present().map(([item, { path, sent }]) => ({ id: sent.id, name: path, eye: sideOf(item) === "images" ? null : sideOf(item) }));
  status.textContent = "Sending…";
  return post(form.getAttribute("action"), { fields, files }, { waiting, headers: { "Idempotency-Key": idempotencyKey } });
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  send.disabled = true;
  try {
    await sorting;
    const fields = Object.fromEntries(new FormData(form));
    if (!timeTyped) delete fields.captured_at; // the server reads the same time, to the second
    complain("");
    freeze(true);
    const { location: report } = await submit(fields).catch((error) => {
      if (error.status !== 410) throw error;
      for (const upload of uploads.values()) delete upload.sent; // the server keeps them for a day
      return submit(fields);
    });
    uploads.clear();
    location.assign(report);
  } catch (error) {
    complain(error.message);
    freeze(false);
    status.textContent = "";
  }
});

form.addEventListener("sorted", () => {
  showTime();
  if (!send.disabled) idempotencyKey = crypto.randomUUID();
});

form.addEventListener("change", ({ target }) => {
  idempotencyKey = crypto.randomUUID();
  if (target === time) timeTyped = Boolean(time.value);
  showIntake();
  if (target.type !== "file") return;
  const files = chosenFiles(target.files);
  sorting = sorting.then(() => add(files, sideOf(target)));
  target.value = "";
});

time?.addEventListener("blur", showTime); // a field that was cleared shows again what will be used

// The whole page takes a drop; otherwise a near miss would make the browser open the file instead.
const trayAt = (target) => target.closest?.("#upload .tray") ?? trays.images;
const highlight = (over) => Object.values(trays).forEach((tray) => tray.classList.toggle("over", tray === over));
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  highlight(trayAt(event.target));
});
document.addEventListener("dragleave", () => highlight(null));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  highlight(null);
  if (send.disabled || !event.dataTransfer.files.length) return;
  const files = droppedFiles(event.dataTransfer);
  form.closest("details")?.setAttribute("open", "");
  form.scrollIntoView({ block: "nearest" });
  sorting = sorting
    .then(async () => add(await files, trayAt(event.target).dataset.side))
    .catch(() => complain("Those files could not be opened, so none of them was added."));
});
addEventListener("pageshow", showIntake); // a browser may restore an earlier choice
showIntake();
addEventListener("beforeunload", (event) => present().length && event.preventDefault());
