// Sets the page up for the bundle in service, and asks it one question at a time.

import { showAbout } from "./about.js";
import { endWaiting, markIfStale, showAnswer, showWaiting } from "./answer.js";
import { showCurl } from "./curl.js";
import { setUpDropping } from "./dropping.js";
import { $, changed } from "./elements.js";
import { setUpEssay } from "./essay.js";
import { checkQuestion, question, refreshForm, setUpForm } from "./form.js";
import { setUpLanguages } from "./languages.js";
import { Problem, clearProblem, guarded, showProblem } from "./problems.js";
import { ask, describe, post } from "./request.js";
import { endRecording, isRecording, setUpSpeech } from "./speech.js";

const AUDIO_SECONDS = 240; // the first recording may wait for the encoder's download
let asking = null;

async function submit(info) {
  await endRecording();
  const asked = question(info);
  checkQuestion(asked, info);
  const request = describe(asked);
  const reader = info.language_model?.models.includes(asked.model) ? info.language_model : null;
  asking?.abort();
  const { signal } = (asking = new AbortController());
  showCurl(request, info.api_key_required);
  showWaiting(
    asked.audio ? "Listening… The first recording takes longest." : reader ? `Waiting for ${reader.name}…` : "Reading…",
  );
  try {
    // A language model may be called twice: for the writing and for the transcript.
    const moreSeconds = (asked.audio ? AUDIO_SECONDS : 0) + 2 * (reader?.seconds ?? 0);
    showAnswer(await post(request, { signal, moreSeconds }), asked);
    markIfStale(question(info), isRecording());
  } catch (error) {
    if (signal.aborted) return;
    endWaiting();
    $("submit").focus({ preventScroll: true });
    throw error;
  }
}

function cancel() {
  asking.abort();
  endWaiting("Cancelled.");
  $("submit").focus();
}

function setUp(info) {
  showAbout(info);
  setUpEssay(info);
  setUpSpeech(info);
  setUpLanguages(info.labels);
  setUpForm(info);
  setUpDropping(info);
  $("form").addEventListener("input", (event) => {
    if (event.isTrusted) clearProblem();
    refreshForm(info);
    markIfStale(question(info), isRecording());
  });
  $("form").onsubmit = guarded((event) => {
    event.preventDefault();
    return submit(info);
  });
  $("form").onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
  };
  $("cancel").onclick = cancel;
  changed();
}

try {
  setUp(await ask("models"));
} catch (error) {
  $("welcome").hidden = true;
  showProblem(
    error.place === "outcome"
      ? error
      : new Problem(
          "The server did not say what it can do. Check that it is running, then reload the page.",
          "outcome",
        ),
  );
}
