// What went wrong, in plain words, beside the part of the form that can mend it.

import { $ } from "./elements.js";
import { INPUTS, capitalised } from "./wording.js";

export class Problem extends Error {
  // `place` is the id of the element that it is shown in.
  constructor(message, place = "sending") {
    super(message);
    this.place = place;
  }
}

export const PLACES = { text: "essay", document: "essay", transcript: "speech", audio: "speech" };
export const wrongKey = () =>
  new Problem(
    $("key").value.trim()
      ? "That key was not accepted. Check it for a missing letter, or ask whoever runs this server for a new one."
      : "This server needs an API key. Paste yours here, or ask whoever runs it for one.",
    "key-field",
  );

export function refusal({ status, headers }, { field, detail = "" }) {
  const cause = detail.replace(`${field}: `, "");
  if (status === 401) return wrongKey();
  if (status === 408) return new Problem("Sending took too long. Check your connection, and try again.");
  if (status === 429 || headers.has("Retry-After"))
    return new Problem("The server is busy. Try again in a few seconds.");
  if (status === 503 && detail)
    return new Problem(`The server is not set up for this. Tell whoever runs it: ${detail}`);
  if (field === "model") return new Problem("That model can't read these inputs. Choose another under Options.");
  if (field === "priors")
    return new Problem("This server rules out the languages that you named. Name others, or allow any.", "languages");
  if (field === "languages") {
    const known = cause.split("choose from ")[1];
    const message = known
      ? `For these inputs it knows only ${known}. Untick the others.`
      : "Write only names of languages, with commas between.";
    return new Problem(message, "languages");
  }
  if (cause.startsWith("no input is left"))
    return new Problem("This server can't answer from that alone. Add another input.");
  // The server's words on a text or a file are plain, but for the field's name.
  if (field in PLACES)
    return new Problem(
      `${capitalised(/^(is|has|holds) /.test(cause) ? `${INPUTS[field]} ${cause}` : cause)}.`,
      PLACES[field],
    );
  if (status === 413)
    return new Problem("That is more than the server takes at once. Send a shorter text or a smaller file.");
  return new Problem(
    `The server could not answer (status ${status}). Try again, and if it goes on, tell whoever runs it.`,
  );
}

export function showProblem(error) {
  if (!(error instanceof Problem)) console.error(error);
  const { message, place } =
    error instanceof Problem ? error : new Problem("Something went wrong on this page. Try again.");
  const holder = $(place);
  if (holder instanceof HTMLDetailsElement) holder.open = true;
  if (holder instanceof HTMLLabelElement) holder.after($("error"));
  else holder.append($("error"));
  $("error").textContent = message;
  $("error").hidden = false;
  holder.control?.focus();
  $("error").scrollIntoView({ block: "nearest" });
}

export function clearProblem() {
  $("error").hidden = true;
}

// An event handler that shows what its action throws.
export const guarded = (action) => async (event) => {
  clearProblem();
  try {
    await action(event);
  } catch (error) {
    showProblem(error);
  }
};
