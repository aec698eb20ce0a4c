// Naming the languages that are possible.

import { $, changed, element } from "./elements.js";
import { OTHER, capitalised, counted, listed, named } from "./wording.js";

const boxes = () => [...$("chips").querySelectorAll("input")];

export function namedLanguages() {
  const typed = $("further-field").hidden
    ? []
    : $("further")
        .value.split(/[,;]/)
        .map((name) => name.trim());
  const names = [
    ...boxes()
      .filter((box) => box.checked)
      .map((box) => box.value),
    ...typed.filter(Boolean),
  ];
  return [...new Map(names.map((name) => [name.toLowerCase(), name])).values()];
}

// One that is ticked stays in sight, so that nothing is asked that can't be seen.
export function offerLanguages(known, takesAny) {
  for (const box of boxes()) box.parentElement.hidden = !(takesAny || box.checked || known.includes(box.value));
  $("further-field").hidden = !takesAny;
  const names = namedLanguages();
  $("named").textContent =
    names.length > 3 ? counted(names.length, "language") : listed(names.map(named), "disjunction") || "any";
  $("any").hidden = !names.length;
}

export function setUpLanguages(labels) {
  const chip = (value) =>
    element(
      "label",
      {},
      element("input", { type: "checkbox", value }),
      value === OTHER ? capitalised(named(value)) : value,
    );
  $("chips").append(...[...labels].sort((a, b) => (a === OTHER) - (b === OTHER)).map(chip));
  $("any").onclick = () => {
    for (const box of boxes()) box.checked = false;
    $("further").value = "";
    changed();
    $("languages").firstElementChild.focus();
  };
  $("narrow").onclick = () => {
    $("languages").open = true;
    $("languages").firstElementChild.focus();
    $("languages").scrollIntoView({ block: "nearest" });
  };
}
