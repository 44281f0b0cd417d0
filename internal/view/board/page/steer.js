// Saying something to one subtask, or to the merge: a note, or a retry.
import {act} from "./api.js";
import {commentsOn, dropComments, forSending} from "./comments.js";
import {button, carefulButton, field, input, options} from "./controls.js";
import {h} from "./dom.js";
import {draft, setDraft} from "./drafts.js";
import {outcome} from "./hints.js";
import {count, hasPassed, quiet} from "./parts.js";
import {chosen} from "./state.js";

const noteKey = (run, name) => `${run} note ${name}`;
const memberKey = (run, name) => `${run} member ${name}`;

// reopenedBy lists the work that has passed, and that a retry of this subtask would have done again.
function reopenedBy({report}, name) {
  if (report.stages) return []; // a pipeline is retried only when its work has failed
  const reached = new Set([name]);
  for (const id of reached) report.subtasks.filter((s) => s.depends_on.includes(id)).forEach((s) => reached.add(s.id));
  const passed = report.subtasks.filter((s) => reached.has(s.id) && hasPassed(s)).map((s) => s.id);
  return report.branch ? [...passed, "the merged result"] : passed;
}

// commentsForRetry are those on a subtask that has not passed, or on a pipeline's work. The others are for a follow-up.
function commentsForRetry({report}, name) {
  if (report.stages) return commentsOn(report.run, "");
  return report.subtasks.some((s) => s.id === name && !hasPassed(s)) ? commentsOn(report.run, name) : [];
}

async function retry(view, name) {
  const {run} = view.report;
  const comments = commentsForRetry(view, name);
  const member = view.members.find((member) => member === draft(memberKey(run, name)));
  if (!view.report.stages) chosen("job", view.report.subtasks.some((s) => s.id === name) ? name : ":integration");
  const {warnings} = await act({name: "retry", run, subtask: name, member, text: draft(noteKey(run, name)), comments: forSending(comments)});
  setDraft(noteKey(run, name));
  dropComments(run, comments);
  return {warnings, said: `${name} is reopened, with all that depends on it.`};
}

// retryButton asks before it reopens work that has passed.
export function retryButton(place, view, name) {
  const passed = reopenedBy(view, name);
  return carefulButton(place, `Retry ${name}`, () => retry(view, name), {
    loss: passed.length > 0 && `This reopens work that has passed, and pays for it again: ${passed.join(", ")}.`,
    yes: `Reopen ${name}`,
    disabled: view.report.subtasks?.some((s) => s.id === name && s.attempts === 0 && s.status !== "failed"),
  });
}

function readers(view, name, subtask) {
  if (!subtask) return "Note for the reconciler and the final review";
  if (hasPassed(subtask) || view.report.status === "done") return `Note for whoever does ${name} again; it goes with a retry`;
  return `Note for the executor${subtask.executor ? ` (${subtask.executor})` : ""} and the verifier of ${name}`;
}

export function steering(place, view, name, subtask) {
  const {run, status} = view.report;
  const comments = commentsForRetry(view, name);
  async function tell() {
    await act({name: "note", run, subtask: name, text: draft(noteKey(run, name))});
    setDraft(noteKey(run, name));
    return {said: `The note goes into the later briefs of ${name}. A call that is under way does not get it.`};
  }
  return h("div.steer", {key: name},
    h("div.row", {},
      field(readers(view, name, subtask), input("input", noteKey(run, name), {name: "note"})),
      button(place, "Send note", tell, {disabled: status === "done" || Boolean(subtask && hasPassed(subtask))}),
      field("Retry with", input("select", memberKey(run, name), {name: "member"}, options([["", "as planned"], ...view.members]))),
      retryButton(place, view, name)),
    comments.length > 0 && quiet(`A retry takes your ${count(comments.length, "comment")} on its diff along.`),
    outcome(place, status, subtask?.status, draft(noteKey(run, name)), draft(memberKey(run, name))));
}
