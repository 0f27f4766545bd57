// Talking to the server from a page.

export const csrfHeader = { "X-CSRF-Token": document.querySelector("meta[name=csrf]").content };

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/** Replace the parts marked data-live with their current state, leaving any form as it was typed. */
export async function refreshLiveParts(address) {
  const response = await fetch(address);
  if (response.status === 401) location.reload();
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && !fresh.isEqualNode(part)) part.replaceWith(fresh);
  }
}

/** After a new sign-in, perhaps in another tab. True if the token has changed. */
export async function renewCsrf() {
  const response = await fetch("/csrf").catch(() => null);
  const token = response?.ok && (await response.json());
  if (!token || token === csrfHeader["X-CSRF-Token"]) return false;
  csrfHeader["X-CSRF-Token"] = token;
  for (const field of document.querySelectorAll("input[name=csrf]")) field.value = token;
  return true;
}
