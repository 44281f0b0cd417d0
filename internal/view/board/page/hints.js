// The ways on that a run or a refused command names, as buttons where the page has one.
import {act} from "./api.js";
import {button, input} from "./controls.js";
import {h} from "./dom.js";
import {problem, quiet, warning} from "./parts.js";
import {retryButton} from "./steer.js";
import {draft, go, setDraft, state} from "./state.js";

const labels = {
  resume: "Resume", mine: "Check my fix of", accept: "Accept", replan: "Plan again", apply: "Apply", undo: "Undo",
  partial: "Apply what passed", reconcile: "Reconcile", branch: "Commit", pr: "Push and open it", draft: "Push as a draft",
};

const questions = {
  budget: "new budget, in dollars", max_calls: "new number of calls", max_time: "new time, such as 45m",
  branch: "the branch's name", accept: "your reason", replan: "what should change",
};

function readResult() {
  go({record: "Result"});
  document.querySelector(".record").scrollIntoView();
}

function hintButton(place, {action, subtask, asks}) {
  const run = state.view.report.run;
  if (action === "retry") return retryButton(place, state.view, subtask);
  if (action === "diff") return h("button", {onclick: readResult}, "Read it");
  const key = `${run} ${action} ${subtask} ${asks}`;
  const question = questions[asks] ?? questions[action];
  async function work() {
    if (asks && !draft(key).trim()) throw new Error(`First give ${question}.`);
    const output = await act({name: action, run, subtask, ...asks && {[asks]: draft(key).trim()}});
    setDraft(key);
    return output;
  }
  return [
    asks && input("input", key, {name: asks === "text" ? action : asks, placeholder: question, ariaLabel: question}),
    button(place, `${labels[action]} ${subtask}`.trim() + (asks && action === "resume" ? " with it" : ""), work),
  ];
}

export const hints = (place, all) => all.length > 0 && h("ul.entries.hints", {}, all.map((hint) => h("li.row", {key: hint.text},
  hint.action ? [h("span", {}, hint.text), hintButton(place, hint)]
    : h("span", {}, /(^|: )(team|git|gh) [a-z]| --[a-z]/.test(hint.text) && h("span.quiet", {}, "In a terminal: "), hint.text))));

// outcome says how the latest action of a place went.
export function outcome(place) {
  const {busy, error, said, warnings} = state.outcomes.get(place) ?? {};
  return h("div", {key: place, role: "status"},
    busy && quiet("Working…"),
    error && [problem(error.message), hints(place, error.hints ?? [])],
    said && h("p.outcome", {}, said),
    warnings?.map(warning));
}
