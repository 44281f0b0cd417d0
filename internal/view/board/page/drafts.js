// Drafts are what the user has typed and not yet sent. The board keeps them in the home, so they outlast the tab and
// the board. The key of a draft about a run begins with that run's id and a space.
import {get, post} from "./api.js";
import {redraw, state} from "./state.js";

// unsaved are those that the board does not have yet. The tab keeps them too, for a reload that comes in between.
const unsaved = new Map(Object.entries(sessionStorage).map(([key, text]) => [key, {key, value: JSON.parse(text) ?? undefined}]));
let edits = 0;
let saving = false;

export const draft = (key, fallback = "") => state.drafts.get(key) ?? fallback;

export const draftsUnder = (prefix) =>
  [...state.drafts].filter(([key, value]) => value && key.startsWith(prefix)).map(([, value]) => value);

// setDraft forgets the draft when it is given no value.
export function setDraft(key, value) {
  edits++;
  state.drafts.set(key, value);
  unsaved.set(key, {key, value});
  try {
    sessionStorage.setItem(key, JSON.stringify(value ?? null));
  } catch {
    sessionStorage.removeItem(key); // it is too large for the tab's store
  }
  save();
  redraw();
}

// save sends one draft at a time, so that an older value never overtakes a newer one.
async function save() {
  if (saving) return;
  saving = true;
  let trouble = "";
  for (const [key, sent] of unsaved) {
    try {
      await post("drafts", sent);
      const latest = unsaved.get(key);
      unsaved.delete(key);
      if (latest === sent) sessionStorage.removeItem(key);
      else unsaved.set(key, latest); // it was edited meanwhile, and the loop comes to it again
    } catch (error) {
      trouble = error.message;
    }
  }
  saving = false;
  if (trouble !== state.draftTrouble) redraw();
  state.draftTrouble = trouble;
}

// loadDrafts takes in what another tab has typed. An answer that typing has overtaken is dropped.
export async function loadDrafts() {
  const [editsBefore, pending] = [edits, [...unsaved.values()]];
  const saved = await get("drafts").catch(() => null);
  if (edits !== editsBefore || !saved && state.drafts) return;
  state.drafts = new Map([...saved ?? [], ...pending].map(({key, value}) => [key, value]));
  save();
  redraw();
}

addEventListener("focus", loadDrafts);
addEventListener("pagehide", () => unsaved.forEach((sent) => navigator.sendBeacon("api/drafts", JSON.stringify(sent))));

// A browser sends at most 64 KB for a page that has gone.
const isAtRisk = () => Boolean(state.draftTrouble) || new Blob([JSON.stringify([...unsaved.values()])]).size > 60_000;
addEventListener("beforeunload", (event) => isAtRisk() && event.preventDefault());
