// The text box: the example, documents, and bringing back what they replace.

import { $, changed } from "./elements.js";
import { Problem, guarded } from "./problems.js";
import { ask, checkSize, post } from "./request.js";
import { counted } from "./wording.js";

let inserted = null;
let kept = "";
let latest = null; // the document being read

function replaceText(text, status) {
  const { value } = $("text");
  // What was typed is worth more than an example or a document, which can be opened again.
  if (value.trim() && value !== text && (value !== inserted || !kept)) kept = value;
  $("text").value = text;
  inserted = $("text").value;
  latest = null;
  $("essay-status").textContent = status;
  $("essay-undo").hidden = !kept;
  changed();
}

function undo() {
  const text = kept;
  kept = "";
  replaceText(text, "");
  inserted = null;
  $("text").focus();
}

async function useExample() {
  const { paths } = await ask("openapi.json");
  replaceText(paths["/predict/essay"].post.requestBody.content["application/json"].example.text, "An example.");
}

export async function openDocument(file, info) {
  if (!info.documents.some((suffix) => file.name.toLowerCase().endsWith(suffix))) {
    throw new Problem(`“${file.name}” is not a kind that can be read. Save it as .docx, .pdf or .txt.`, "essay");
  }
  checkSize(file, info.limits.max_document_bytes, "essay");
  latest = file;
  $("essay-status").textContent = `Reading ${file.name}…`;
  try {
    const { text } = await post({ path: "read/document", file, fileField: "document" });
    if (latest === file) replaceText(text, `From ${file.name}.`);
  } finally {
    if (latest === file) $("essay-status").textContent = "";
  }
}

export function setUpEssay(info) {
  $("document").accept = info.documents.join();
  $("open").onclick = () => $("document").click();
  $("document").onchange = guarded(() => {
    const [file] = $("document").files;
    $("document").value = "";
    return file && openDocument(file, info);
  });
  $("example").onclick = guarded(useExample);
  $("essay-undo").onclick = undo;
  $("text").oninput = () => ($("essay-status").textContent = "");
  $("form").addEventListener("input", () => {
    const words = $("text").value.match(/\S+/g)?.length;
    $("words").textContent = words ? counted(words, "word") : "";
  });
}
