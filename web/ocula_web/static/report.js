// The report page: the result arriving by itself, the filmstrips, and the signer's form.
import { csrfHeader, pause, refreshLiveParts } from "./server.js";

const address = `/screenings/${document.querySelector("#state").dataset.screening}`;
const form = document.querySelector("#sign");
let proposals = 0;
let written = false; // whether the form holds anything that leaving would lose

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

/** An answer that arrives while the signer is down in the form has not been seen. */
function noteArrivals() {
  for (const { dataset } of document.querySelectorAll("[data-answered]")) {
    const seen = form?.elements[`seen.${dataset.answered}`];
    if (!seen || seen.value) continue;
    if (written || form.getBoundingClientRect().top < innerHeight / 2) seen.nextElementSibling.hidden = false;
    else seen.value = "yes";
  }
}

/** Only disease is graded, so the grades wait for that finding, and are not sent without it. */
function showGrades() {
  for (const grade of form.querySelectorAll(".grade")) {
    const finding = form.elements[`${grade.closest("[data-eye]").dataset.eye}.finding`].value;
    grade.hidden = grade.disabled = ["", "normal", "cannot-determine"].includes(finding);
  }
}

function fill(eye, values) {
  for (const [name, value] of Object.entries(values)) {
    const control = form.elements[`${eye}.${name}`];
    if (!control) continue; // such as the age, which the server fills in
    if (control.type === "checkbox") control.checked = value;
    else control.value = value ?? "";
    if (value && control.closest) control.closest("details").open = true;
  }
  propose();
}

async function propose() {
  written = true;
  showGrades();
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
  if (target.matches(".show-enhanced")) {
    const view = target.closest("figure").querySelector(".enhanced");
    view.setAttribute("href", view.dataset.href); // it is made only when asked for
  }
  if (target.matches(".open-late")) {
    document.querySelector("#late").open = true;
    document.querySelector("#late").scrollIntoView();
    document.querySelector("#late input").focus();
  }
  if (target.matches(".seen")) {
    form.elements[`seen.${eye}`].value = "yes";
    target.parentElement.hidden = true;
  }
  if (target.matches(".adopt")) fill(eye, modelAnswer(eye));
  if (target.matches(".copy")) fill(eye, JSON.parse(target.value));
});

if (form) {
  form.addEventListener("change", propose);
  form.addEventListener("input", ({ target }) => {
    written = true;
    if (target.type === "text" && target.closest("[data-eye]")) propose(); // an acuity counts as it is typed
  });
  form.addEventListener("submit", () => (written = false));
  addEventListener("beforeunload", (event) => written && event.preventDefault());
  // Enter in a text field must not sign.
  form.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault());
  showGrades();
  if (form.querySelector(":checked[type=radio]")) propose();
}
history.replaceState(null, "", address); // after a refused form, a reload shows the report and sends nothing
offerModelAnswers();

while (document.querySelector("#state[data-pending]")) {
  try {
    await fetch(`${address}/pending`);
    await refreshLiveParts(address);
    offerModelAnswers();
    noteArrivals();
    await pause(0.2);
  } catch {
    await pause(3); // the server may be restarting
  }
}
