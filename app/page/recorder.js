// Starts recording, and gives a function that stops it and resolves to a File.

import { Problem } from "./problems.js";

export async function startRecording() {
  if (!navigator.mediaDevices)
    throw new Problem("A browser records only on https or localhost. Upload a recording instead.", "speech");
  // The model was trained on speech that no such filter had touched.
  const audio = { echoCancellation: false, noiseSuppression: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch(() => {
    throw new Problem("The microphone could not be opened. Allow it in the browser, or upload a recording.", "speech");
  });
  const recorder = new MediaRecorder(stream);
  const recorded = new Promise((resolve) => {
    recorder.ondataavailable = ({ data }) => {
      const extension = data.type.match(/webm|ogg|mp4/)?.[0] ?? "webm";
      resolve(new File([data], `recording.${extension}`, { type: data.type }));
    };
  });
  recorder.start();
  return () => {
    if (recorder.state !== "inactive") recorder.stop();
    for (const track of stream.getTracks()) track.stop();
    return recorded;
  };
}
