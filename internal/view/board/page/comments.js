// The user's comments on lines of a run's change. They are a draft until a follow-up or a retry takes them.
import {draft, setDraft} from "./state.js";

const key = (run) => `${run} comments`;

export const allComments = (run) => draft(key(run), []);

// commentsOn returns those that were made on a subtask's diff or, for "", on the result.
export const commentsOn = (run, subtask) => allComments(run).filter((c) => c.subtask === subtask);

export function addComment(run, comment) {
  const id = crypto.randomUUID();
  setDraft(key(run), [...allComments(run), {id, text: "", ...comment}]);
  return id;
}

export const editComment = (run, id, text) => setDraft(key(run), allComments(run).map((c) => c.id === id ? {...c, text} : c));

export const dropComments = (run, dropped) => setDraft(key(run), allComments(run).filter((c) => !dropped.some(({id}) => id === c.id)));

export const forSending = (comments) => comments.filter((c) => c.text.trim()).map(({id, subtask, ...comment}) => comment);

export const placeOf = ({file, line}) => line ? `${file}:${line}` : file;
