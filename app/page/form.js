// The form offers what the server can do with the inputs so far, and asks nothing that it doesn't show.

import { $, element } from "./elements.js";
import { namedLanguages, offerLanguages } from "./languages.js";
import { PLACES, Problem } from "./problems.js";
import { currentAudio, isRecording } from "./speech.js";
import { INPUTS, capitalised, counted, listed } from "./wording.js";

const isRemote = () => $("remote").checked;
const filled = (id, holder) => (!$(holder).hidden && $(id).value.trim() ? $(id).value : "");

// Without a model of voices, or for a language model with nothing else to read, a recording is only its words.
const needsWords = (info) => !info.audio || (isRemote() && !filled("text", "essay"));

function inputs(info) {
  const [text, transcript] = [filled("text", "essay"), filled("transcript", "typed")];
  const audio = $("sound").hidden ? null : currentAudio();
  const ticked = !$("transcribe-field").hidden && $("transcribe").checked;
  return { text, transcript, audio, transcribe: Boolean(audio) && !transcript && (ticked || needsWords(info)) };
}

// Those that can answer for the inputs so far, the one for the most inputs first.
function tracksInUse(info) {
  const { text, transcript, audio, transcribe } = inputs(info);
  const given = { text, transcript: transcript || transcribe, ivector: audio && info.audio };
  const all = Object.values(info.tracks);
  const fitting = all.filter((track) => track.inputs.every((name) => given[name]));
  return fitting.length ? fitting.sort((a, b) => b.inputs.length - a.inputs.length) : all;
}

function offerInputs(info) {
  const readsTranscripts = "transcript" in info.tracks || isRemote();
  const transcribes = info.transcription && readsTranscripts;
  $("essay").hidden = $("as-well").hidden = !("essay" in info.tracks || isRemote());
  $("sound").hidden = !(info.audio || transcribes || isRecording());
  $("typed").hidden = !readsTranscripts;
  $("speech").hidden = $("sound").hidden && $("typed").hidden;
  $("transcribe-field").hidden =
    !transcribes || !currentAudio() || needsWords(info) || Boolean(filled("transcript", "typed"));
  if ($("essay").hidden && $("sound").hidden) $("typed").open = true;
}

function offerModels(info, tracks) {
  const remote = info.language_model?.models ?? [];
  const own = [...new Set(tracks.flatMap((track) => Object.keys(track.models)))];
  const names = isRemote()
    ? remote.filter((name) => name === "llm" || own.includes(name))
    : ["", ...own.filter((name) => !remote.includes(name))];
  if (names.join() === [...$("model").options].map((option) => option.value).join()) return;
  const chosen = [$("model").value, isRemote() && info.default_model, names[0]].find((name) => names.includes(name));
  $("model").replaceChildren(...names.map((name) => new Option(name || "The default", name, false, name === chosen)));
  $("model-field").hidden = names.filter(Boolean).length < 2;
}

function sayWhereItGoes({ language_model: model }) {
  if ($("privacy").className === (isRemote() ? "notice" : "quiet")) return; // or it would be announced at each keystroke
  $("privacy").className = isRemote() ? "notice" : "quiet";
  const words = isRemote()
    ? [
        "The words will be sent to ",
        element("b", {}, model.host),
        ` for ${model.name} to read, and may be kept there. Sound is never sent.`,
      ]
    : ["It goes to this server only, which stores and logs none of it."];
  $("privacy").replaceChildren(...words);
}

export function refreshForm(info) {
  offerInputs(info);
  const tracks = tracksInUse(info);
  offerModels(info, tracks);
  offerLanguages(
    tracks.flatMap((track) => track.labels),
    $("model").value === "llm",
  );
  sayWhereItGoes(info);
}

export function question(info) {
  const languages = namedLanguages();
  // Where the server's default is a language model, only a name keeps the text from it.
  const local = info.language_model?.models.includes(info.default_model) && localDefault(info);
  return {
    ...inputs(info),
    model: $("model").value || local,
    languages: languages.length > 0 && languages,
    priors: $("uniform").checked && "uniform",
    explain: $("explain").checked,
  };
}

function localDefault(info) {
  const [widest, ...others] = tracksInUse(info);
  return others.every((track) => track.inputs.every((name) => widest.inputs.includes(name)))
    ? widest.default
    : "product";
}

export function checkQuestion(asked, { limits }) {
  if (!asked.text && !asked.transcript && !asked.audio) {
    const ways = { essay: "paste some writing", sound: "add a recording", typed: "type a transcript" };
    const offered = Object.keys(ways).filter((id) => !$(id).hidden);
    throw new Problem(
      `There is nothing to judge yet. ${capitalised(
        listed(
          offered.map((id) => ways[id]),
          "disjunction",
        ),
      )}.`,
    );
  }
  for (const name of ["text", "transcript"]) {
    if (Array.from(asked[name]).length <= limits.max_characters) continue;
    throw new Problem(
      `${capitalised(INPUTS[name])} is over the limit of ${counted(limits.max_characters, "character")}. Keep a part of it.`,
      PLACES[name],
    );
  }
  if (asked.languages.length === 1)
    throw new Problem("One language leaves nothing to choose. Name two or more, or allow any.", "languages");
}

export function setUpForm(info) {
  const model = info.language_model;
  $("readers").hidden = !model;
  $("remote-name").textContent = model?.name ?? "";
  $(model?.models.includes(info.default_model) ? "remote" : "local").checked = true;
  $("key-field").hidden = !info.api_key_required;
  $("uniform-field").hidden = Object.values(info.tracks).every(
    (track) => new Set(Object.values(track.priors)).size === 1,
  );
  refreshForm(info);
  if ($("essay").hidden && $("speech").hidden && !model) {
    throw new Problem(
      "This bundle answers from i-vectors only, which this page doesn't take. Use the API, linked above.",
      "outcome",
    );
  }
  $("form").hidden = false;
}
