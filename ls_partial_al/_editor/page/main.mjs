// Starts the page: signs in if need be, then opens the workplace.
import { CallError, call, identity, signedOut } from "./api.mjs";
import { byId } from "./dom.mjs";
import { showGuidelines } from "./guidelines.mjs";
import { Workplace } from "./workplace.mjs";

const RETRY_MS = 2000;
const form = /** @type {HTMLFormElement} */ (byId("sign-in"));
/** @type {Workplace | null} */
let workplace = null;

function showSignIn() {
  if (!form.hidden) return;
  const unsent = workplace?.outbox.answers.length;
  const kept = unsent ? " Your unsent answers are kept, and are sent when you sign in." : "";
  byId("trouble").textContent = workplace ? `You are signed out.${kept}` : "";
  workplace?.close();
  document.body.classList.remove("signed-in");
  form.hidden = false;
  byId("email").focus();
}

async function start() {
  try {
    const { title, instructions, email, owner, schema } = await call("session");
    identity.owner = owner;
    document.title = title;
    byId("title").textContent = title;
    byId("person").textContent = email;
    byId("trouble").textContent = "";
    showGuidelines(instructions);
    document.body.classList.add("signed-in", schema.task);
    workplace = new Workplace(schema, owner);
    await workplace.open(Number(new URLSearchParams(location.search).get("task")) || null);
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    if (error.status === 401) return;
    if (error.status === 403) showSignIn();
    else setTimeout(start, RETRY_MS);
    byId("trouble").textContent = error.message;
  }
}

signedOut.addEventListener("ended", showSignIn);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  byId("trouble").textContent = "";
  call("sign-in", Object.fromEntries(new FormData(form))).then(
    () => location.reload(),
    (error) => {
      byId("trouble").textContent = error.message;
    },
  );
});
byId("sign-out").addEventListener("click", async () => {
  await workplace?.outbox.flush();
  call("sign-out").then(showSignIn, (error) => {
    byId("trouble").textContent = `You are still signed in. ${error.message}`;
  });
});
byId("close-help").addEventListener("click", () =>
  /** @type {HTMLDialogElement} */ (byId("help")).close(),
);
byId("to-guidelines").addEventListener("click", () => byId("guidelines-title").scrollIntoView());
start();
