// The last request as a command, with what must be done before it runs.

import { $, element } from "./elements.js";
import { formValue } from "./request.js";

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
let saved = "";

export function showCurl({ path, fields, file }, needsKey) {
  const key = needsKey ? ['-H "Authorization: Bearer ${KEY:?set KEY to your API key}"'] : [];
  const body = file
    ? [
        `-F ${quoted(`audio=@${JSON.stringify(file.name)}`)}`,
        ...Object.entries(fields).map(([name, value]) => `--form-string ${quoted(`${name}=${formValue(value)}`)}`),
      ]
    : ["-H 'Content-Type: application/json'", `-d ${quoted(JSON.stringify(fields))}`];
  $("curl").textContent = [`curl ${quoted(new URL(path, document.baseURI).href)}`, ...key, ...body].join(" \\\n  ");

  URL.revokeObjectURL(saved);
  const steps = needsKey ? [["First put your API key in the shell: ", element("code", {}, "export KEY=your-key")]] : [];
  if (file) {
    saved = URL.createObjectURL(file);
    steps.push([
      element("a", { href: saved, download: file.name }, `Save ${file.name}`),
      ", and run this in the folder that holds it.",
    ]);
  }
  $("to-do").replaceChildren(...steps.map((step) => element("li", {}, ...step)));
  $("copied").textContent = "";
  $("request").hidden = false;
}

$("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText($("curl").textContent);
    $("copied").textContent = "Copied.";
  } catch {
    // There is no clipboard without https.
    getSelection().selectAllChildren($("curl"));
    $("copied").textContent = "It is selected; copy it with your keyboard or menu.";
  }
};
