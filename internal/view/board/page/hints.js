// The ways on that a run or a refused command names. A hint's action decides what it is drawn as, and never its words.
import {act} from "./api.js";
import {button, input} from "./controls.js";
import {h} from "./dom.js";
import {draft, setDraft} from "./drafts.js";
import {commitAction, proposeFollowUp} from "./next.js";
import {problem, quiet, warning} from "./parts.js";
import {retryButton} from "./steer.js";
import {go, state} from "./state.js";
import {startRun} from "./task.js";
import {text} from "./texts.js";

const labels = {
  resume: "Resume", mine: "Check my fix of", accept: "Accept", replan: "Plan again", apply: "Apply", undo: "Undo",
  partial: "Apply what passed", reconcile: "Reconcile", branch: "Commit", pr: "Push and open it", draft: "Push as a draft",
};

const questions = {
  budget: "new budget, in dollars", max_calls: "new number of calls", max_time: "new time, such as 45m",
  branch: "the branch's name", accept: "your reason", replan: "what should change",
};

const answerKey = ({run, action, subtask, asks}) => `${run} ${action} ${subtask} ${asks}`;

// answersTo is what the user has typed beside these hints.
export const answersTo = (all) => all.map((hint) => draft(answerKey(hint))).join("");

function readResult() {
  go({record: "Result"});
  document.querySelector(".record").scrollIntoView();
}

function commandButton(place, hint) {
  const {action, run, subtask, asks, branch} = hint;
  const key = answerKey(hint);
  const question = questions[asks] ?? questions[action];
  const commits = ["branch", "pr", "draft"].includes(action); // it keeps to what the user chose in that form
  async function work() {
    const answer = draft(key).trim();
    if (asks && !answer) throw new Error(`First give ${question}.`);
    const command = commits ? commitAction(action, run) : {name: action, run, subtask};
    const output = await act({...command, ...branch && {branch}, ...asks && {[asks]: answer}});
    setDraft(key);
    return output;
  }
  return [
    asks && input("input", key, {name: asks === "text" ? action : asks, placeholder: question, ariaLabel: question}),
    button(place, `${labels[action]} ${subtask}`.trim() + (asks && action === "resume" ? " with it" : ""), work),
  ];
}

function control(place, hint) {
  const {action, run} = hint;
  switch (action) {
    case "output": return h("div.output.card", {tabIndex: 0}, text(run, {file: hint.file}));
    case "diff": return h("button", {onclick: readResult}, "Read it");
    case "status": return h("a.button", {href: `#/run/${encodeURIComponent(run)}`}, "Open that run");
    case "follow": return h("button", {onclick: () => proposeFollowUp(state.view.report, hint.task)}, "Write a follow-up");
    case "fix": return button(place, "Fix the findings", () => startRun({name: action, run}));
    case "retry": return retryButton(place, state.view, hint.subtask);
    default: return labels[action] && commandButton(place, hint);
  }
}

export const hints = (place, all) => all.length > 0 && h("ul.entries.hints", {},
  all.map((hint) => h("li.row", {key: hint.text}, h("span", {}, hint.text), control(place, hint))));

// outcome says how the latest action of a place went. causes are the values that the action depended on:
// once one of them has changed, its error no longer holds, and goes.
export function outcome(place, ...causes) {
  const latest = state.outcomes.get(place) ?? {};
  if (latest.error) {
    latest.causes ??= causes;
    if (causes.some((cause, i) => cause !== latest.causes[i])) delete latest.error;
  }
  const {busy, error, said, warnings} = latest;
  return h("div", {key: place, role: "status"},
    busy && quiet("Working…"),
    error && [problem(error.message), hints(place, error.hints ?? [])],
    said && h("p.outcome", {}, said),
    warnings?.map(warning));
}

// isRefusalShown reports whether an error on the page gives this very reason, and so has its hints too.
export const isRefusalShown = (run, reason) =>
  [run, `${run} branch`].some((place) => state.outcomes.get(place)?.error?.message === reason);
