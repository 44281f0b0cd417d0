// What can come after a run: a follow-up, a commit on a branch, a pull request.
import {act} from "./api.js";
import {allComments, dropComments, forSending, placeOf} from "./comments.js";
import {attachments, button, checkbox, field, input, options} from "./controls.js";
import {h} from "./dom.js";
import {draft, setDraft} from "./drafts.js";
import {outcome} from "./hints.js";
import {count, fold, isLive, list, quiet} from "./parts.js";
import {state} from "./state.js";
import {manners, startRun} from "./task.js";

// hasChange reports whether a follow-up would begin with the change that the user has read.
const hasChange = (report) => Boolean(report.branch || report.reviewers || isLive(report));

function startingPoint(report, hints) {
  if (isLive(report)) return "It waits for this run, and goes on from its result.";
  if (hasChange(report)) return "It goes on from this run's work.";
  const part = report.stages ? "stage" : "subtask";
  const canRetry = report.subtasks?.length > 0 || hints.some((hint) => hint.action === "retry");
  const keeping = canRetry ? ` To keep those, retry a ${part}.` : "";
  return `This run has no result, so it starts from your files, without the run's work or your comments on it.${keeping}`;
}

const followKey = (run) => `${run} follow`;

export function nextSteps(view) {
  const {report} = view;
  const {run} = report;
  const comments = hasChange(report) ? allComments(run).filter((c) => c.text.trim()) : [];
  const asked = comments.length > 0 ? `Ask for another change, with your ${count(comments.length, "comment")}` : "Ask for another change";
  const [branch, message, asDraft] = commitKeys(run);
  return h("section.card.next", {key: "next"},
    fold(followKey(run), asked, () => followUp(view, comments), Boolean(draft(followKey(run)))),
    report.branch && !isLive(report) && [
      fold(`${run} publish`, "Commit to a branch, or open a pull request", () => publishing(run), Boolean(draft(branch))),
      outcome(branch, draft(branch), draft(message), draft(asDraft)),
    ]);
}

// proposeFollowUp opens the form with a task, unless the user has begun one. Nothing starts until they say so.
// A run that has no result has its own task still to do.
export function proposeFollowUp(report, task) {
  const {run} = report;
  setDraft(followKey(run), draft(followKey(run)) || task || (hasChange(report) ? "" : report.task));
  state.unfolded.add(followKey(run));
  queueMicrotask(() => document.querySelector("[name=follow]").focus());
}

function followUp({report, hints, no_apply: wasLeft}, comments) {
  const {run} = report;
  const text = followKey(run);
  const [files, manner, leave] = ["files", "manner", "no apply"].map((name) => `${text} ${name}`);
  const how = draft(manner, "quick");
  const unapplied = Boolean(report.branch) && !report.applied;
  const noApply = draft(leave, wasLeft || unapplied);
  const bringsBoth = !noApply && (unapplied || wasLeft && isLive(report));
  async function start() {
    await startRun({name: "follow", run, text: draft(text), comments: forSending(comments), attachments: draft(files, []), no_apply: noApply}, how);
    [text, files].forEach((key) => setDraft(key));
    dropComments(run, comments);
  }
  return [
    list(comments.map((c) => [h("code", {}, placeOf(c)), " ", c.text, " ", h("button", {onclick: () => dropComments(run, [c])}, "Remove")])),
    field(comments.length > 0 ? "Anything else" : "What should change", input("textarea", text, {name: "follow", rows: 3})),
    attachments(files),
    h("p", {}, checkbox("Leave the result on its branch", "no_apply", noApply, (checked) => setDraft(leave, checked))),
    h("div.row", {},
      field("How", input("select", manner, {name: "manner", value: how}, options(manners))),
      button(text, "Start the follow-up", start, {primary: true})),
    quiet(startingPoint(report, hints), bringsBoth && " Its result brings this run's work into your files too."),
    outcome(text, draft(text), comments.length, draft(files), how),
  ];
}

const commitKeys = (run) => ["branch", "message", "as draft"].map((name) => `${run} ${name}`);

// commitAction is the action "branch", "pr" or "draft", with what the form holds.
export function commitAction(name, run) {
  const [branch, message, asDraft] = commitKeys(run).map((key) => draft(key));
  return {name: name === "pr" && asDraft ? "draft" : name, run, branch: branch.trim(), text: message.trim()};
}

function publishing(run) {
  const [branch, message, asDraft] = commitKeys(run);
  const send = (name) => async () => {
    const {warnings} = await act(commitAction(name, run));
    setDraft(message);
    return {warnings, said: name === "branch" ? "Committed, without touching your files." : "Pushed. The pull request is linked above."};
  };
  return [
    h("div.row.wide", {},
      field("Branch", input("input", branch, {name: "branch"})),
      field("Commit message, if not the one that the review wrote", input("input", message, {name: "message"}))),
    h("p.row", {},
      button(branch, "Commit to the branch", send("branch")),
      button(branch, "Push and open a pull request", send("pr")),
      checkbox("as a draft", "draft", Boolean(draft(asDraft)), (checked) => setDraft(asDraft, checked))),
  ];
}
