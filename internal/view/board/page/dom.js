// Every node of the page is made here, and a string only ever becomes a text node.

// What could reorder or hide its neighbours: control characters and direction overrides.
const unprintable = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

const nodes = (children) => children.flat(Infinity)
  .filter((child) => child || child === 0)
  .map((child) => child instanceof Node ? child : String(child).replace(unprintable, ""));

// h("p.quiet", {properties}, children...) makes an element. A key names it across repaints.
export function h(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  const {style, key, ...rest} = properties ?? {};
  element.classList.add(...classes);
  element.append(...nodes(children));
  Object.assign(element.style, style);
  if (key) element.dataset.key = key;
  return Object.assign(element, rest);
}

export const fill = (element, ...children) => element.replaceChildren(...nodes(children));

const painted = new WeakMap();

// paint rebuilds an element only when its data has changed, so that news costs
// the reader no draft. The focus and any sideways scroll are put back.
export function paint(element, data, build) {
  const text = JSON.stringify(data);
  if (painted.get(element) === text) return;
  painted.set(element, text);
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
  const scrolled = element.querySelector(".scroll")?.scrollLeft;
  fill(element, build());
  if (scrolled) element.querySelector(".scroll")?.scrollTo(scrolled, 0);
  if (focused) element.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({preventScroll: true});
}

const tones = {
  good: ["done", "verified", "green", "pass", "approve", "fixed", "justified"],
  bad: ["failed", "red", "fail", "abandon", "open", "unjustified"],
  warn: ["waiting", "stopped", "unverified", "accepted", "revise", "red_before", "disputed", "overridden"],
  busy: ["running", "working"],
};

// tone is the class for a status. One that this page has never heard of is plain.
export const tone = (word) => Object.keys(tones).find((name) => tones[name].includes(word)) ?? "plain";

export const badge = (word) => h(`span.badge.${tone(word)}`, {}, word);

export const quiet = (...text) => h("p.quiet", {}, text);

export const section = (title, ...children) => h("section", {}, h("h2", {}, title), children);

export const list = (items) => h("ul.entries", {}, items.map((item) => h("li", {}, item)));

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

export const select = (nothing, values, properties) =>
  h("select", properties, h("option", {value: ""}, nothing), values.map((value) => h("option", {value}, value)));

// choices is a row of buttons of which one is pressed.
export const choices = (label, names, current, choose) => h("div.choices", {role: "group", ariaLabel: label},
  names.map((name) => h("button", {key: `${label}:${name}`, ariaPressed: name === current, onclick: () => choose(name)}, name)));

export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

export function duration(seconds) {
  if (seconds < 10) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  return `${Math.floor(whole / 3600)}h ${Math.floor(whole / 60) % 60}m`;
}
