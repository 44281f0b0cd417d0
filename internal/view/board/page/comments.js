// The user's comments on lines of a run's change. Each is a draft until a follow-up or a retry takes it.
import {draft, draftsUnder, setDraft} from "./drafts.js";

const key = (run, id) => `${run} comment ${id}`;

// placesNow has, by id, where the latest diff has the code of a comment. A draft keeps the place where it was made.
const placesNow = new Map();

export const allComments = (run) =>
  draftsUnder(key(run, "")).map((c) => ({...c, ...placesNow.get(c.id)})).sort((a, b) => a.made - b.made);

// marksOn are the places of the comments on a diff, for the board to follow through the edits that were made since.
// A removed line is numbered on the old side, which no rework changes, so only its file is followed.
export const marksOn = (run, subtask) => draftsUnder(key(run, "")).filter((c) => c.subtask === subtask && c.on)
  .map(({id, on, file, line, removed}) => ({id, on, file, line: removed ? 0 : line}));

export const moveComment = (id, place) => placesNow.set(id, place);

// commentsOn returns those that were made on a subtask's diff or, for "", on the result.
export const commentsOn = (run, subtask) => allComments(run).filter((c) => c.subtask === subtask);

// addComment returns the id of an empty comment at that place. There is only ever one, so a double click opens one box.
export function addComment(run, place) {
  const isThere = (c) => ["subtask", "file", "line", "removed", "code"].every((name) => c[name] === place[name]);
  const id = allComments(run).find((c) => !c.text && isThere(c))?.id ?? crypto.randomUUID();
  placesNow.delete(id);
  setDraft(key(run, id), {id, made: Date.now(), text: "", ...place});
  return id;
}

export const editComment = (run, id, text) => setDraft(key(run, id), {...draft(key(run, id)), text});

export const dropComments = (run, dropped) => dropped.forEach(({id}) => setDraft(key(run, id)));

export const forSending = (comments) =>
  comments.filter((c) => c.text.trim()).map(({file, line, removed, code, text}) => ({file, line, removed, code, text}));

export const placeOf = ({file, line}) => line ? `${file}:${line}` : file;

const steps = {ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20};

// walkLines lets the keyboard comment: the arrows go from a file's name through its line numbers, and Enter clicks one.
// Tab does not stop at the numbers, since a change has thousands.
export function walkLines(event) {
  const {target, key: pressed} = event;
  if (!target.matches(".file[open] > summary, .line i")) return;
  const stops = [...target.closest(".file").querySelectorAll(":scope > summary, .line i")];
  const at = stops.indexOf(target);
  if (pressed === "Enter" && at > 0) {
    event.preventDefault(); // or the new box would get the key
    target.click();
  } else if (steps[pressed] && (at > 0 || pressed === "ArrowDown")) {
    event.preventDefault();
    const next = stops[Math.max(0, Math.min(at + steps[pressed], stops.length - 1))];
    if (next !== stops[0]) {
      Object.assign(next, {tabIndex: -1, role: "button", ariaLabel: `Comment on line ${next.dataset.new || next.dataset.old}`});
    }
    next.focus();
  }
}
