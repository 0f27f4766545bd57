// The report page: the result arriving by itself, the filmstrips, and the signer's form.
import { csrfHeader, pause, refreshLiveParts } from "./server.js";

const address = `/screenings/${document.querySelector("#state").dataset.screening}`;
const form = document.querySelector("#sign");
let proposals = 0;

function showPhotograph(chosen) {
  for (const button of chosen.parentElement.children) {
    button.setAttribute("aria-pressed", button === chosen);
    document.getElementById(button.getAttribute("aria-controls")).hidden = button !== chosen;
  }
}

const modelAnswer = (eye) => JSON.parse(document.querySelector(`[data-adopt=${eye}]`)?.content.textContent ?? "{}");

function offerModelAnswers() {
  for (const button of document.querySelectorAll(".adopt")) {
    button.hidden = !Object.keys(modelAnswer(button.closest("[data-eye]").dataset.eye)).length;
  }
}

function fill(eye, values) {
  for (const [name, value] of Object.entries(values)) {
    const control = form.elements[`${eye}.${name}`];
    if (control.type === "checkbox") control.checked = value;
    else control.value = value ?? "";
    if (value && control.closest) control.closest("details").open = true;
  }
  propose();
}

async function propose() {
  const mine = ++proposals;
  const proposal = document.querySelector("#proposal");
  try {
    const response = await fetch(`${address}/proposal`, { method: "POST", headers: csrfHeader, body: new URLSearchParams(new FormData(form)) });
    if (!response.ok) throw new Error(response.statusText);
    const html = await response.text();
    if (mine === proposals) proposal.innerHTML = html;
  } catch {
    if (mine === proposals) proposal.textContent = "The next step could not be fetched. Check that you are connected and signed in.";
  }
}

document.addEventListener("click", ({ target }) => {
  const eye = target.closest("[data-eye]")?.dataset.eye;
  if (target.closest(".filmstrip button")) showPhotograph(target.closest("button"));
  if (target.matches(".adopt")) fill(eye, modelAnswer(eye));
  if (target.matches(".copy")) fill(eye, JSON.parse(target.value));
});

if (form) {
  form.addEventListener("change", propose);
  // Enter in a text field must not sign.
  form.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault());
  if (form.querySelector(":checked[type=radio]")) propose();
}
history.replaceState(null, "", address); // after a refused form, a reload shows the report and sends nothing
offerModelAnswers();

while (document.querySelector("#state[data-pending]")) {
  try {
    await fetch(`${address}/pending`);
    await refreshLiveParts(address);
    offerModelAnswers();
    await pause(0.2);
  } catch {
    await pause(3); // the server may be restarting
  }
}
