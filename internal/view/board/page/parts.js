// Small pieces that every screen uses.
import {h} from "./dom.js";
import {show} from "./reader.js";
import {redraw, state} from "./state.js";

const tones = {
  good: ["done", "verified", "green", "pass", "approve", "fixed", "justified"],
  bad: ["failed", "red", "fail", "abandon", "open", "unjustified", "blocking", "regression"],
  warn: ["waiting", "stopped", "unverified", "accepted", "revise", "red_before", "disputed", "overridden", "intended"],
  busy: ["running", "working"],
};

// tone is the class for a status. One that this page has never heard of is plain.
export const tone = (word) => Object.keys(tones).find((name) => tones[name].includes(word)) ?? "plain";

export const isLive = (report) => ["running", "waiting"].includes(report.status);

export const hasPassed = (subtask) => ["verified", "accepted"].includes(subtask.status);

export const badge = (word) => h(`span.badge.${tone(word)}`, {}, word);

export const quiet = (...text) => h("p.quiet", {}, text);

export const problem = (text) => h("p.outcome.bad", {role: "alert"}, text);

export const warning = (text) => h("p.outcome.warn", {}, text);

export const section = (key, title, ...children) => h("section", {key}, h("h2", {}, title), children);

export const list = (items) => h("ul.entries", {}, items.map((item) => h("li", {}, item)));

export const titled = (title, items) => items?.length > 0 && h("div", {key: title}, h("h3", {}, title), list(items));

// choices is a row of buttons of which one is pressed.
export const choices = (label, names, current, choose) => h("div.choices", {key: label, role: "group", ariaLabel: label},
  names.map((name) => h("button", {key: name, ariaPressed: name === current, onclick: () => choose(name)}, name)));

// fold builds its body only while it is open. One that holds a draft passes begunOpen, so that a reload hides nothing typed.
export function fold(key, summary, body, begunOpen = false) {
  if (begunOpen && !state.unfolded.has(`seen ${key}`)) state.unfolded.add(key);
  state.unfolded.add(`seen ${key}`);
  const open = state.unfolded.has(key);
  const ontoggle = ({target}) => {
    target.open ? state.unfolded.add(key) : state.unfolded.delete(key);
    redraw();
  };
  return h("details", {key, id: encodeURIComponent(key), open, ontoggle}, h("summary", {}, summary), open && body());
}

// unfold opens the fold with this key, and leads there once it is drawn.
export function unfold(key) {
  state.unfolded.add(key);
  redraw();
  queueMicrotask(() => {
    const summary = document.getElementById(encodeURIComponent(key))?.firstElementChild;
    summary?.focus({preventScroll: true});
    if (summary) show(summary, "center");
  });
}

// loaded shows a resource, or why it is not there.
export const loaded = ({value, error}, show) =>
  [error && problem(error.message), value === undefined ? !error && quiet("Loading…") : show(value)];

export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

export function duration(seconds) {
  if (seconds < 10) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  return `${Math.floor(whole / 3600)}h ${Math.floor(whole / 60) % 60}m`;
}
