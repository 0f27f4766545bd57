// Keeps a list current, since it may stand open all day.
import { pause, refreshLiveParts } from "./server.js";

for (;;) {
  await pause(document.querySelector("[data-pending]") ? 2 : 20);
  const inUse = document.activeElement.closest("[data-live]");
  // A refresh that fails is tried again on the next round.
  if (!document.hidden && !inUse) await refreshLiveParts(location.href).catch(() => {});
}
