// The report's photographs that wait for a side: R or L gives it to those that are ticked, or to the one in focus.
document.addEventListener("keydown", (event) => {
  const side = { r: "right", l: "left" }[event.key.toLowerCase()];
  const tray = event.target.closest("#unassigned");
  if (!side || !tray || event.ctrlKey || event.metaKey || event.altKey) return;
  const within = tray.querySelector(".pick:checked") ? tray.querySelector(".many") : event.target.closest("li");
  within?.querySelector(`button[value=${side}]`)?.click();
});
