// Requests that outlast a dropped connection or an expired sign-in.
import { csrfHeader, pause, renewCsrf } from "./server.js";

const LONGEST_PAUSE = 5;

function attempt(address, body, { headers = {}, progress }) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest(); // fetch cannot report an upload's progress
    request.open("POST", address);
    request.responseType = "json";
    const json = !(body instanceof FormData);
    if (json) request.setRequestHeader("Content-Type", "application/json");
    for (const header of Object.entries({ ...csrfHeader, ...headers })) request.setRequestHeader(...header);
    // A connection that died in silence would otherwise be waited on for many minutes.
    let stalled;
    const alive = () => {
      clearTimeout(stalled);
      stalled = setTimeout(() => request.abort(), 90_000);
    };
    request.upload.onprogress = ({ loaded, total }) => (alive(), progress?.(loaded / total));
    request.onloadend = () => (clearTimeout(stalled), resolve(request));
    alive();
    request.send(json ? JSON.stringify(body) : body);
  });
}

/** Tries until the server answers. `waiting` hears why it cannot: "connection", "sign-in", or null. */
export async function post(address, body, options) {
  for (let seconds = 0.5; ; seconds = Math.min(2 * seconds, LONGEST_PAUSE)) {
    await options.check?.();
    const { status, response } = await attempt(address, body, options);
    if (status === 403 && (await renewCsrf())) continue;
    const cause = status === 401 ? "sign-in" : [0, 502, 503, 504].includes(status) ? "connection" : null;
    options.waiting(cause, response?.detail);
    if (status >= 200 && status < 300) return response;
    if (!cause) throw Object.assign(new Error(response?.detail ?? `The server answered ${status}.`), { status });
    do await pause(seconds);
    while (cause === "sign-in" && !(await renewCsrf()));
  }
}
