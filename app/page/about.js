// What the bundle knows, and how often it is right.

import { $, element } from "./elements.js";
import { counted, percent } from "./wording.js";

const TRACKS = {
  essay: "Writing",
  transcript: "Transcripts",
  ivector: "Voices",
  speech: "Transcripts with voices",
  fusion: "All three together",
};

function summary([name, track]) {
  // The figure on strangers is the one that a visitor's own text will meet.
  const strangers = track.strangers?.mean_recall ?? null;
  const measured =
    strangers === null
      ? `Measured on ${track.measured_by}, on people like those that it learnt from. Expect less on others.`
      : `For the average of ${counted(Object.keys(track.strangers.recalls).length, "language")}, on corpora that it never saw. Chance is ${percent(1 / track.labels.length)}.`;
  const figure = element(
    "p",
    { className: "figure" },
    element("b", {}, percent(strangers ?? track.models[track.default].accuracy)),
    " of the time, its first choice is right",
  );
  const notes = track.notes.map((note) => element("p", { className: "quiet" }, note));
  const more = element(
    "details",
    {},
    element("summary", {}, `Its ${counted(track.labels.length, "label")}`),
    element("p", {}, track.labels.join(", ")),
    ...notes,
  );
  return element(
    "div",
    {},
    element("h3", {}, TRACKS[name]),
    figure,
    element("p", { className: "quiet" }, measured),
    more,
  );
}

export function showAbout(info) {
  $("tracks").replaceChildren(...Object.entries(info.tracks).map(summary));
  const licence = info.starter ? " This is the starter, for non-commercial use only (CC BY-NC-SA 4.0)." : "";
  const reader = info.language_model ? " These figures are not the language model's." : "";
  $("bundle").textContent = `Bundle ${info.bundle}.${licence}${reader}`;
  $("about").hidden = false;
}
