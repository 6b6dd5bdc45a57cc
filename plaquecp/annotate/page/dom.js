// Finding and making elements. Text is only ever set as text.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const palette = getComputedStyle(document.documentElement);

export const colorOf = (role) => palette.getPropertyValue(`--${role}`);

export function tinted(node, color) {
  node.style.setProperty("--color", color);
  return node;
}
