// A file dropped anywhere on the page is a recording or a document.

import { $ } from "./elements.js";
import { openDocument } from "./essay.js";
import { Problem, guarded } from "./problems.js";
import { openRecording } from "./speech.js";

const isSound = (file) => /^(audio|video)\//.test(file.type) || /\.(wav|flac|mp3|m4a|ogg|opus|webm)$/i.test(file.name);

async function take(files, info) {
  const [sounds, documents] = [files.filter(isSound), files.filter((file) => !isSound(file))];
  if (sounds.length > 1 || documents.length > 1)
    throw new Problem("Drop one document and one recording at most, both by the same person.");
  if (sounds.length && $("sound").hidden) throw new Problem("This server doesn't take recordings.");
  if (documents.length && $("essay").hidden) throw new Problem("This server doesn't take writing.");
  for (const file of sounds) await openRecording(file, info);
  for (const file of documents) await openDocument(file, info);
}

export function setUpDropping(info) {
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault(); // or the browser would leave the page for the file
      $("form").classList.toggle("dropping", type === "dragover");
      if (type === "drop") guarded(() => take([...event.dataTransfer.files], info))();
    });
  }
}
