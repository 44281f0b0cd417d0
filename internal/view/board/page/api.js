// Talking to the board. Paths are relative, so each request carries the token in the page's address.
import {fill, h, quiet} from "./dom.js";

async function request(path, options) {
  const response = await fetch(`api/${path}`, options);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const get = (path, signal) => request(path, {signal});

export const post = (path, body) =>
  request(path, {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(body)});

export const runPath = (run) => `runs/${encodeURIComponent(run)}`;

export const runText = (run, query) => get(`${runPath(run)}/text?${new URLSearchParams(query)}`);

// act runs one of the board's commands, and throws what it said unless it succeeded.
export async function act(action) {
  const output = await post("actions", action);
  if (output.exit !== 0) throw new Error(output.stderr || output.stdout);
  return output;
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const problem = (error) => h("p.outcome.bad", {role: "alert"}, error.message.trim());

// later is an element that takes what load resolves to.
export function later(load) {
  const element = h("div", {}, quiet("Loading…"));
  load().then((content) => fill(element, content), (error) => fill(element, problem(error)));
  return element;
}

// desk makes buttons that work one at a time, and share a place to say how it went.
export function desk() {
  const outcome = h("div", {role: "status"});
  let busy = false;
  const button = (label, work, kind = "secondary") => h(`button.${kind}`, {
    key: label,
    async onclick() {
      if (busy) return;
      busy = true;
      fill(outcome, quiet("Working…"));
      try {
        const said = await work();
        fill(outcome, said && h("p.outcome", {}, said.trim()));
      } catch (error) {
        fill(outcome, problem(error));
      }
      busy = false;
    },
  }, label);
  return {outcome, button};
}
