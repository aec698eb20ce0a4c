// Starts recording, and gives a function that stops it and resolves to a File.

export async function startRecording() {
  if (!navigator.mediaDevices) throw new Error("A browser records only on https or localhost. Upload a file instead.");
  // The model was trained on speech that no such filter had touched.
  const audio = { echoCancellation: false, noiseSuppression: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch(() => {
    throw new Error("The microphone could not be opened. Allow it in the browser, or upload a file.");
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
    recorder.stop();
    for (const track of stream.getTracks()) track.stop();
    return recorded;
  };
}
