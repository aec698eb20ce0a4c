// The texts with their marked passages, and what each passage means.

import { $, element } from "./elements.js";
import { INPUTS, capitalised, named } from "./wording.js";

const side = ({ effect }) => (effect === null || effect > 0 ? "for" : "against");

export function showEvidence(answer, texts) {
  const passages = answer.explanation ?? [];
  const label = named(answer.label);
  const inputs = Object.keys(texts).filter(
    (input) => passages.some((p) => p.input === input) || (input === "transcript" && answer.transcript),
  );
  $("why").hidden = !inputs.length;
  $("why-heading").textContent = passages.length ? `Why ${label}` : "What it heard";
  $("legend").replaceChildren(...legend(passages));
  $("meaning").textContent = "";
  const blocks = inputs.flatMap((input) => [
    ...(inputs.length > 1 || answer.transcript
      ? [element("h3", { className: "quiet" }, capitalised(INPUTS[input]))]
      : []),
    marked(
      texts[input],
      passages.filter((passage) => passage.input === input),
      label,
    ),
  ]);
  $("passages").replaceChildren(...blocks);
  const strongestFirst = [...passages].sort(
    (a, b) => (a.effect < 0) - (b.effect < 0) || Math.abs(b.effect) - Math.abs(a.effect),
  );
  $("reasons").replaceChildren(...strongestFirst.map((passage) => reason(passage, label)));
}

function reason(passage, label) {
  const parts = [element("q", {}, passage.text), element("span", { className: "quiet" }, meaning(passage, label))];
  return element("li", { className: side(passage) }, ...parts);
}

function legend(passages) {
  if (!passages.length) return [];
  if (passages[0].effect === null)
    return ["The language model's own reasons. Each quote is in the text, but a reason can be wrong."];
  const [pro, contra] = ["for", "against"].map((className) => element("mark", { className }, `${className} it`));
  return ["Deleting these passages moves the answer most. They speak ", pro, " or ", contra, "."];
}

function meaning({ effect, reason }, label) {
  if (effect === null) return reason || `Speaks for ${label}`;
  const points = Math.abs(effect * 100) < 0.05 ? "under 0.1" : Math.abs(effect * 100).toFixed(1);
  return effect > 0 ? `Adds ${points} points to ${label}` : `Takes ${points} points from ${label}`;
}

function tell(words) {
  if ($("meaning").textContent !== words) $("meaning").textContent = words; // each change is read aloud
}

function marked(text, passages, label) {
  const characters = Array.from(text); // offsets count code points, and JavaScript's strings don't
  const paragraph = element("p", {});
  let at = 0;
  for (const passage of passages.sort((a, b) => a.start - b.start)) {
    const mark = element(
      "mark",
      { className: side(passage), tabIndex: 0 },
      characters.slice(passage.start, passage.end).join(""),
    );
    // Not on mouseenter, which also fires when the page scrolls under a resting pointer.
    mark.onfocus = mark.onclick = mark.onmousemove = () => tell(meaning(passage, label));
    paragraph.append(characters.slice(at, passage.start).join(""), mark);
    at = passage.end;
  }
  paragraph.append(characters.slice(at).join(""));
  return paragraph;
}
