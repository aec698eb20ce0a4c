// Requests to the server. Each has a time limit, and ends in a reply or a Problem.

import { $ } from "./elements.js";
import { Problem, refusal, wrongKey } from "./problems.js";

const USUAL_SECONDS = 60;

// One description of a question, which is both sent and shown as curl.
export function describe({ audio, ...fields }) {
  const filled = Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
  const route = audio ? "audio" : !filled.transcript ? "essay" : filled.text ? "fusion" : "speech";
  return { path: `predict/${route}`, fields: filled, file: audio, fileField: "audio" };
}

export const formValue = (value) => (typeof value === "string" ? value : JSON.stringify(value));

export function post({ path, fields = {}, file, fileField }, { signal, moreSeconds } = {}) {
  const key = $("key").value.trim();
  if (/[^ -~]/.test(key)) throw wrongKey(); // no header can hold it
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  let body = JSON.stringify(fields);
  if (file) {
    body = new FormData();
    body.append(fileField, file);
    // As files, because a form turns a field's line ends into CRLF, which would shift the passages' offsets.
    for (const [name, value] of Object.entries(fields)) body.append(name, new Blob([formValue(value)]));
  } else {
    headers["Content-Type"] = "application/json";
  }
  return ask(path, { method: "POST", headers, body, signal }, moreSeconds);
}

export async function ask(path, { signal, ...options } = {}, moreSeconds = 0) {
  const seconds = Math.round(USUAL_SECONDS + moreSeconds);
  const stop = new AbortController();
  const late = new Problem(`The server did not answer within ${seconds} seconds. Try again in a moment.`);
  const timer = setTimeout(() => stop.abort(late), seconds * 1000);
  signal?.addEventListener("abort", () => stop.abort(signal.reason));
  try {
    const response = await fetch(path, { ...options, signal: stop.signal });
    const reply = await response.json().catch(() => null);
    if (!response.ok || !reply) throw refusal(response, reply ?? {});
    return reply;
  } catch (error) {
    stop.signal.throwIfAborted();
    throw error instanceof Problem
      ? error
      : new Problem("The server can't be reached. Check that it is running, and your connection.");
  } finally {
    clearTimeout(timer);
  }
}

export function checkSize(file, mostBytes, place) {
  if (file.size <= mostBytes) return;
  const limit = (mostBytes / 1e6).toLocaleString("en", { maximumSignificantDigits: 3 });
  throw new Problem(`“${file.name}” is over this server's limit of ${limit} MB. Choose a smaller file.`, place);
}
