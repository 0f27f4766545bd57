// The upload form's trays: photographs by eye, which a person can move singly or many at once.
import { csrfHeader } from "./server.js";

export const form = document.querySelector("#upload");
export const trays = Object.fromEntries([...form.querySelectorAll(".tray")].map((tray) => [tray.dataset.side, tray]));
export const sideOf = (item) => item.closest(".tray").dataset.side;

export function complain(message) {
  const alert = form.querySelector("[role=alert]");
  alert.textContent = message;
  alert.hidden = !message;
}

function count() {
  for (const [side, tray] of Object.entries(trays)) {
    const items = tray.querySelectorAll(side === "images" ? "li:not(.sorts-itself)" : "li").length;
    const unsorted = side === "images";
    tray.querySelector(".count").textContent = items ? `${items} ${unsorted ? "without a side" : "added"}` : "";
    tray.classList.toggle("waiting", unsorted && items > 0);
  }
  form.querySelector(".many").hidden = trays.images.querySelectorAll("li").length < 2;
  form.dispatchEvent(new Event("sorted"));
}

export function move(items, side) {
  for (const item of items) {
    item.querySelector(".pick").checked = false;
    if (side !== "remove") trays[side].querySelector("ul").append(item);
    else {
      URL.revokeObjectURL(item.querySelector("img").src);
      item.remove();
    }
  }
  count();
}

async function sidesOf(files, side) {
  const stated = side === "images" ? null : side;
  const body = JSON.stringify({ names: files.map(({ path }) => path), stated });
  try {
    const response = await fetch("/sides", { method: "POST", headers: { ...csrfHeader, "Content-Type": "application/json" }, body });
    if (response.ok) return await response.json();
  } catch {
    // They wait without a side, and the server names it once each file has been sent.
  }
  return [];
}

/** A list item for each file, in the tray that its name and the drop agree on. */
export async function place(files, side) {
  const sides = await sidesOf(files, side);
  const items = files.map(({ path, file }, index) => {
    const item = document.querySelector("#thumbnail").content.firstElementChild.cloneNode(true);
    item.querySelector("img").src = URL.createObjectURL(file);
    item.querySelector("img").onerror = ({ target }) => (target.alt = "No preview");
    item.querySelector(".name").textContent = path;
    trays[sides[index] ?? "images"].querySelector("ul").append(item);
    return item;
  });
  const disagree = side !== "images" && sides.includes(null);
  complain(disagree ? `Some names do not agree with the ${side} eye. Those photographs wait above: choose their side.` : "");
  count();
  return items;
}

function moveByHand(items, side) {
  const next = items.at(-1)?.nextElementSibling?.querySelector(`[value=${side}]`);
  for (const item of items) item.dataset.placed = "by hand";
  move(items, side);
  (next ?? form.querySelector(".primary")).focus({ preventScroll: true });
  complain("");
}

const ticked = () => [...form.querySelectorAll("li:has(.pick:checked)")];

form.addEventListener("click", ({ target }) => {
  if (!target.matches(".moves button")) return;
  const chosen = target.closest("li") ? [target.closest("li")] : ticked();
  moveByHand(chosen.length ? chosen : [...trays.images.querySelectorAll("li")], target.value);
});

form.addEventListener("keydown", (event) => {
  const side = { r: "right", l: "left" }[event.key.toLowerCase()];
  if (!side || event.ctrlKey || event.metaKey || event.altKey || !event.target.closest(".tray")) return;
  moveByHand(ticked().length ? ticked() : [event.target.closest("li")].filter(Boolean), side);
});
