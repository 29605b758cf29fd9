// Calls the backend.

/** A call that failed. Its status is 0 if the backend did not answer. */
export class CallError extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const PATIENCE_MS = 60_000;
const api = new URL("api/", import.meta.url);
// The page is at ../ or at ../NAME, seen from this file.
const campaign = decodeURIComponent(
  location.pathname.slice(new URL("..", import.meta.url).pathname.length),
);

/** Sent with each call. `owner` is whom the page was opened for. */
export const identity = { campaign, owner: "" };

/** Told when a call finds that the session has ended. */
export const signedOut = new EventTarget();

/** @param {string} name @param {object} [fields] @returns {Promise<any>} */
export async function call(name, fields = {}) {
  const response = await fetch(new URL(name, api), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...identity, ...fields }),
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => null);
  // A proxy's own page is no reply of ours, whatever its status.
  const body = await response?.json().catch(() => null);
  if (!response || !body) throw new CallError(0, "The backend does not answer.");
  if (response.ok) return body;
  if (response.status === 401 && name !== "sign-in") signedOut.dispatchEvent(new Event("ended"));
  throw new CallError(
    response.status,
    body.error ?? `The backend answers with HTTP ${response.status}.`,
  );
}
