// Build elements. A string always becomes a text node, so users' text is never markup.

export const byId = (id) => document.getElementById(id);

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** The service's messages put names between backticks. */
export const message = (text) =>
  text.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));

export const badge = (trust) => html("span", { class: "badge", "data-trust": trust }, trust);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
