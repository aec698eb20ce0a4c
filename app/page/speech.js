// The one recording, from the microphone or a file, and bringing back the one that it replaced.

import { $, changed } from "./elements.js";
import { guarded } from "./problems.js";
import { startRecording } from "./recorder.js";
import { checkSize } from "./request.js";

const HINT = $("clock").textContent;
let audio = null;
let recording = null;
let opening = false; // the browser is asking for the microphone

export const currentAudio = () => audio;
export const isRecording = () => Boolean(recording);

function setAudio(file) {
  const replaced = audio;
  audio = file;
  URL.revokeObjectURL($("player").src);
  if (file) $("player").src = URL.createObjectURL(file);
  else $("player").pause();
  $("playback").hidden = !file;
  $("clock").hidden = Boolean(file);
  $("speech-status").textContent = file ? `Using ${file.name}${replaced ? ` in place of ${replaced.name}` : ""}.` : "";
  $("speech-undo").hidden = !replaced;
  $("speech-undo").textContent = `Bring back ${replaced?.name}`;
  $("speech-undo").onclick = guarded(() => useRecording(replaced));
  changed();
}

async function useRecording(file) {
  await endRecording();
  setAudio(file);
}

export function openRecording(file, info) {
  checkSize(file, info.limits.max_audio_bytes, "speech");
  return useRecording(file);
}

async function beginRecording(mostSeconds) {
  if (opening) return;
  opening = true;
  const stop = await startRecording().finally(() => (opening = false));
  const started = Date.now();
  const tick = () => {
    const seconds = Math.round((Date.now() - started) / 1000);
    $("clock").textContent = `Recording: ${seconds} s`;
    if (seconds >= mostSeconds - 1) endRecording();
  };
  recording = { stop, timer: setInterval(tick, 1000) };
  showRecording();
  tick();
  changed();
}

export async function endRecording() {
  if (!recording) return;
  const { stop, timer } = recording;
  recording = null;
  clearInterval(timer);
  showRecording();
  setAudio(await stop());
}

function showRecording() {
  $("record").textContent = recording ? "Stop" : "Record";
  $("record").classList.toggle("on", isRecording());
  $("clock").textContent = HINT;
  $("clock").hidden = false;
}

export function setUpSpeech(info) {
  $("record").onclick = guarded(() => (recording ? endRecording() : beginRecording(info.limits.max_audio_seconds)));
  $("upload").onclick = () => $("file").click();
  $("file").onchange = guarded(() => {
    const [file] = $("file").files;
    $("file").value = "";
    return file && openRecording(file, info);
  });
  $("remove").onclick = guarded(async () => {
    await useRecording(null);
    $("speech-undo").focus();
  });
}
