// The answer's card: waiting, the answer, and whether it is still current.

import { $, element } from "./elements.js";
import { showEvidence } from "./evidence.js";
import { sureness } from "./sureness.js";
import { INPUTS, OTHER, capitalised, listed, named, percent } from "./wording.js";

const MANY = 4; // candidates, from which naming the languages is suggested
let shown = null; // the question that the answer is to

function reveal(id) {
  for (const state of ["welcome", "waiting", "result"]) $(state).hidden = state !== id;
}

function bringIntoView(announcement) {
  $("announcement").textContent = announcement;
  $("outcome").focus({ preventScroll: true });
  const { top, bottom } = $("outcome").getBoundingClientRect();
  if (top < 0 || (bottom > innerHeight && top > innerHeight / 4)) $("outcome").scrollIntoView();
}

export function showWaiting(message) {
  $("doing").textContent = message;
  reveal("waiting");
  bringIntoView(message);
}

// Back to what was there before the wait.
export function endWaiting(announcement = "") {
  $("announcement").textContent = announcement;
  reveal(shown ? "result" : "welcome");
}

export function showAnswer(answer, asked) {
  const { steps, words, headline, verdict } = sureness(answer);
  // Sorted again, since JavaScript puts keys that look like numbers first.
  const ranked = Object.entries(answer.probabilities).sort((a, b) => b[1] - a[1]);
  const rest = ranked.filter(([label]) => !answer.candidates.includes(label));
  $("steps").dataset.steps = steps;
  $("sureness").textContent = words;
  $("label").textContent = headline;
  $("verdict").textContent = verdict;
  $("warnings").replaceChildren(...answer.warnings.map(({ message }) => element("li", {}, message)));
  $("bars").replaceChildren(...ranked.filter((entry) => !rest.includes(entry)).map(bar));
  $("rest").replaceChildren(...rest.map(bar));
  $("unlikely").hidden = !rest.length;
  $("unlikely-count").textContent = `${rest.length} less likely`;
  const inputs = listed(answer.inputs_used.map((input) => INPUTS[input]));
  $("source").textContent =
    `These candidates aim to hold the truth 9 times in 10. From ${inputs}, by the model “${answer.model}”.`;
  $("narrow").hidden = Boolean(asked.languages) || answer.candidates.length < MANY;
  showEvidence(answer, { text: asked.text, transcript: answer.transcript ?? asked.transcript });
  shown = asked;
  reveal("result");
  bringIntoView(`${words}. ${headline}. ${verdict}`);
}

function bar([label, share]) {
  const fill = element("div", { className: "fill" });
  fill.style.width = `${share * 100}%`;
  const name = element("span", {}, label === OTHER ? capitalised(named(label)) : label);
  return element("li", {}, name, element("div", { className: "track" }, fill), element("span", {}, percent(share)));
}

export function markIfStale(question, recording) {
  if (!shown) return;
  const stale = recording || shown.audio !== question.audio || JSON.stringify(shown) !== JSON.stringify(question);
  if (stale && $("stale").hidden) $("announcement").textContent = "The answer is now out of date.";
  $("stale").hidden = !stale;
  document.body.classList.toggle("stale", stale);
}
