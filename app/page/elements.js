// Text from a user, a bundle or a language model only ever becomes a text node.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Tells the form of a change that no keystroke or click made.
export const changed = () => $("form").dispatchEvent(new Event("input"));
