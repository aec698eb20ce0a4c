// Draws answers. Text from a user or a bundle only ever becomes a text node.

export const $ = (id) => document.getElementById(id);

const INPUTS = { text: "the essay", transcript: "the transcript", audio: "the recording" };
const TRACKS = { essay: "Essays", transcript: "Transcripts", ivector: "Voices", speech: "Speech", fusion: "All inputs" };

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

const percent = (share) => (share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
const listed = (items, type = "conjunction") => new Intl.ListFormat("en-GB", { type }).format(items);

function reveal(...ids) {
  for (const id of ["waiting", "error", "result", "why"]) $(id).hidden = !ids.includes(id);
}

export function showWaiting(message) {
  $("waiting").textContent = message;
  reveal("waiting");
}

export function showError(message) {
  $("error").textContent = message;
  reveal("error");
}

export function showAnswer(answer, sent) {
  const { label, candidates } = answer;
  // Sorted again, since JavaScript puts keys that look like numbers first.
  const ranked = Object.entries(answer.probabilities).sort((a, b) => b[1] - a[1]);
  const name = label === "Other" ? "Another language" : label;
  const named = [...candidates.filter((c) => c !== "Other"), ...(candidates.includes("Other") ? ["another language"] : [])];
  $("label").replaceChildren(name, " ", element("span", "", percent(answer.probabilities[label])));
  $("candidates").textContent =
    candidates.length > 1
      ? `It could be ${listed(named, "disjunction")}. Such a list aims to hold the truth 9 times in 10.`
      : "No other language is a close candidate.";
  $("warnings").replaceChildren(...answer.warnings.map((warning) => element("li", "notice", warning.message)));
  $("bars").replaceChildren(...ranked.map(([language, share]) => bar(language, share, candidates.includes(language))));
  $("source").textContent = `From ${listed(answer.inputs_used.map((input) => INPUTS[input]))}, by the model “${answer.model}”.`;

  const passages = answer.explanation ?? [];
  const explained = Object.keys(INPUTS).filter((input) => passages.some((passage) => passage.input === input));
  $("passages").replaceChildren(...explained.map((input) => highlighted(sent[input], passages.filter((p) => p.input === input))));
  reveal("result", passages.length && "why");
}

function bar(language, share, isCandidate) {
  const fill = element("div", "fill");
  fill.style.width = `${share * 100}%`;
  const parts = [element("span", "", language), element("div", "track", fill), element("span", "", percent(share))];
  return element("li", isCandidate ? "candidate" : "", ...parts);
}

function highlighted(text, passages) {
  const characters = Array.from(text); // offsets count code points, and JavaScript's strings don't
  const paragraph = element("p", "");
  let at = 0;
  for (const { start, end, effect } of passages.sort((a, b) => a.start - b.start)) {
    const mark = element("mark", effect > 0 ? "for" : "against", characters.slice(start, end).join(""));
    mark.title = `${effect > 0 ? "Adds" : "Takes"} ${Math.abs(effect * 100).toFixed(1)} points`;
    paragraph.append(characters.slice(at, start).join(""), mark);
    at = end;
  }
  paragraph.append(characters.slice(at).join(""));
  return paragraph;
}

export function showBundle(info) {
  const cards = Object.entries(info.tracks).map(([name, track]) =>
    element(
      "div",
      "",
      element("h3", "", `${TRACKS[name]}: right ${percent(track.models[track.default].accuracy)} of the time`),
      element("p", "", track.labels.join(", ")),
      element("p", "quiet", `Measured on ${track.measured_by}. ${track.notes.join(" ")}`),
    ),
  );
  $("tracks").replaceChildren(...cards);
  const licence = info.starter ? " This is the starter: small corpora, and non-commercial use only (CC BY-NC-SA 4.0)." : "";
  $("bundle").textContent = `Bundle ${info.bundle}.${licence}`;
  const models = new Set(Object.values(info.tracks).flatMap((track) => Object.keys(track.models)));
  $("model").append(...[...models].map((model) => new Option(model, model)));
  $("speech").hidden = !info.audio;
  $("key-field").hidden = !info.api_key_required;
  $("more").open = !info.tracks.essay && !info.audio;
}
