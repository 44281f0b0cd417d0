// What can come after a run: a follow-up, a commit on a branch, a pull request.
import {act} from "./api.js";
import {allComments, dropComments, forSending, placeOf} from "./comments.js";
import {attachments, button, checkbox, field, input, options} from "./controls.js";
import {h} from "./dom.js";
import {outcome} from "./hints.js";
import {count, fold, isLive, list, quiet} from "./parts.js";
import {draft, setDraft} from "./state.js";
import {manners, startRun} from "./task.js";

// hasChange reports whether a follow-up would begin with the change that the user has read.
const hasChange = (report) => Boolean(report.branch || report.reviewers || isLive(report));

function startingPoint(report) {
  if (isLive(report)) return "It waits for this run, and goes on from its result.";
  if (hasChange(report)) return "It goes on from this run's work.";
  return "This run has no result, so it starts from your files, without the run's work or your comments on it. To keep those, retry a subtask.";
}

export function nextSteps({report}) {
  const {run} = report;
  const comments = hasChange(report) ? allComments(run).filter((c) => c.text.trim()) : [];
  const asked = comments.length > 0 ? `Ask for another change, with your ${count(comments.length, "comment")}` : "Ask for another change";
  return h("section.card.next", {key: "next"},
    fold(`${run} follow`, asked, () => followUp(report, comments), Boolean(draft(`${run} follow`))),
    report.branch && !isLive(report) &&
      fold(`${run} publish`, "Commit to a branch, or open a pull request", () => publishing(run), Boolean(draft(`${run} branch`))));
}

function followUp(report, comments) {
  const {run} = report;
  const [text, files, manner] = ["follow", "follow files", "follow manner"].map((name) => `${run} ${name}`);
  const how = draft(manner, "quick");
  const noApply = Boolean(report.branch) && !report.applied;
  async function start() {
    await startRun({name: "follow", run, text: draft(text), comments: forSending(comments), attachments: draft(files, []), no_apply: noApply}, how);
    [text, files].forEach((key) => setDraft(key));
    dropComments(run, comments);
  }
  return [
    list(comments.map((c) => [h("code", {}, placeOf(c)), " ", c.text, " ", h("button", {onclick: () => dropComments(run, [c])}, "Remove")])),
    field(comments.length > 0 ? "Anything else" : "What should change", input("textarea", text, {name: "follow", rows: 3})),
    attachments(files),
    h("div.row", {},
      field("How", input("select", manner, {name: "manner", value: how}, options(manners))),
      button(text, "Start the follow-up", start, {primary: true})),
    quiet(startingPoint(report), noApply && " Like this one, it is not applied to your files."),
    outcome(text),
  ];
}

function publishing(run) {
  const [branch, message, asDraft] = ["branch", "message", "as draft"].map((name) => `${run} ${name}`);
  const send = (name) => async () => {
    const {warnings} = await act({name, run, branch: draft(branch).trim(), text: draft(message).trim()});
    setDraft(message);
    return {warnings, said: name === "branch" ? "Committed, without touching your files." : "Pushed. The pull request is linked above."};
  };
  return [
    h("div.row.wide", {},
      field("Branch", input("input", branch, {name: "branch"})),
      field("Commit message, if not the one that the review wrote", input("input", message, {name: "message"}))),
    h("p.row", {},
      button(branch, "Commit to the branch", send("branch")),
      button(branch, "Push and open a pull request", send(draft(asDraft) ? "draft" : "pr")),
      checkbox("as a draft", "draft", Boolean(draft(asDraft)), (checked) => setDraft(asDraft, checked))),
    outcome(branch),
  ];
}
