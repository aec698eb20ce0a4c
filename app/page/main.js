// Wires the form to the service.

import { startRecording } from "./recorder.js";
import { asCurl, describe, send } from "./request.js";
import { $, showAnswer, showBundle, showError, showWaiting } from "./view.js";

const HINT = $("speech-status").textContent;
let info = { limits: {} };
let audio = null;
let recording = null;

function setAudio(file) {
  audio = file;
  URL.revokeObjectURL($("player").src);
  if (file) $("player").src = URL.createObjectURL(file);
  else $("player").pause();
  $("playback").hidden = !file;
  $("speech-status").textContent = file?.name ?? HINT;
  $("file").value = "";
}

async function beginRecording() {
  const stop = await startRecording();
  const started = Date.now();
  const tick = () => {
    const seconds = Math.round((Date.now() - started) / 1000);
    $("speech-status").textContent = `Recording: ${seconds} s`;
    if (seconds >= info.limits.max_audio_seconds - 1) endRecording();
  };
  recording = { stop, timer: setInterval(tick, 1000) };
  tick();
  showRecordButton();
}

async function endRecording() {
  const { stop, timer } = recording;
  recording = null;
  clearInterval(timer);
  showRecordButton();
  setAudio(await stop());
}

function showRecordButton() {
  $("record").textContent = recording ? "Stop" : "Record";
  $("record").classList.toggle("on", Boolean(recording));
}

async function submit() {
  if (recording) await endRecording();
  const [text, transcript] = [$("text").value, $("transcript").value].map((value) => (value.trim() ? value : ""));
  if (!text && !transcript && !audio) throw new Error("Paste an essay, or record or upload some speech.");
  const options = { model: $("model").value, priors: $("uniform").checked && "uniform", explain: $("explain").checked };
  const request = describe({ text, transcript, audio, ...options });
  $("curl").textContent = asCurl(request, info.api_key_required);
  $("request").hidden = false;
  showWaiting(audio ? "Listening… The first recording takes longer, while the encoder loads." : "Reading…");
  showAnswer(await send(request, $("key").value.trim()), request.fields);
}

async function useExample() {
  const { paths } = await (await fetch("openapi.json")).json();
  $("text").value = paths["/predict/essay"].post.requestBody.content["application/json"].example.text;
}

// Runs an action for a button, once at a time, and shows what goes wrong.
async function press(button, action) {
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = "true";
  await action().catch((error) => showError(error.message));
  button.ariaDisabled = "false";
}

$("form").onsubmit = async (event) => {
  event.preventDefault();
  await press($("submit"), submit);
  $("outcome").focus();
};
$("text").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
};
$("example").onclick = () => press($("example"), useExample);
$("record").onclick = () => press($("record"), recording ? endRecording : beginRecording);
$("upload").onclick = () => $("file").click();
$("file").onchange = () => setAudio($("file").files[0] ?? null);
$("remove").onclick = () => {
  setAudio(null);
  $("upload").focus();
};

try {
  info = await (await fetch("models")).json();
  showBundle(info);
} catch {
  showError("The server did not describe its bundle. Reload the page.");
}
