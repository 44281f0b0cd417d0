// Talking to the board. Paths are relative, so each request carries the token in the page's address.

export const closedText = "The board is closed. Start team board again, and open its new address.";

// Refusal is a request that came to nothing, with the ways on that the board names.
class Refusal extends Error {
  constructor(text, hints = []) {
    super(text.replaceAll("team: error: ", "").replaceAll("team: hint: ", "").trim());
    this.hints = hints;
  }
}

// A board that was started again refuses the old address.
const refusal = (status, text) => new Refusal(status === 0 || status === 403 ? closedText : text);

async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => Promise.reject(refusal(0)));
  if (!response.ok) throw refusal(response.status, await response.text());
  return response.json().catch(() => Promise.reject(refusal(0)));
}

export const get = (path, signal) => request(path, {signal});

export const post = (path, body) =>
  request(path, {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(body)});

export const runPath = (run) => `runs/${encodeURIComponent(run)}`;

// getElement fetches HTML that the board has drawn. XMLHttpRequest parses it itself, so that no string need become markup.
export const getElement = (path) => new Promise((resolve, reject) => {
  const xhr = Object.assign(new XMLHttpRequest(), {responseType: "document"});
  xhr.open("GET", `api/${path}`);
  // Only fetch can read the words of a refusal.
  xhr.onloadend = () => xhr.status === 200 ? resolve(xhr.response.body.firstElementChild) : get(path).then(reject, reject);
  xhr.send();
});

// act runs one of the board's commands, and throws what it said unless it succeeded.
export async function act(action) {
  const output = await post("actions", action);
  if (output.exit !== 0) throw new Refusal(output.message || output.stdout, output.hints);
  return output;
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
