// The long texts of a run, each fetched when it is first shown, and its findings.
import {get, runPath} from "./api.js";
import {openFinding} from "./change.js";
import {h} from "./dom.js";
import {badge, fold, list, loaded, quiet} from "./parts.js";
import {resource} from "./state.js";

// text shows a file or a reply of the run. One that is still growing is fetched again each second.
export function text(run, query, growing = false) {
  const path = `${runPath(run)}/text?${new URLSearchParams(query)}`;
  const version = growing ? Math.floor(Date.now() / 1000) : "whole";
  return loaded(resource(path, version, () => get(path)), (value) => h("pre", {}, value || (growing ? "(nothing yet)" : "(empty)")));
}

// catchesOf adds to each of the report's catches what the board knows of it besides.
export const catchesOf = ({report, evidence}) => report.caught.map((c, i) => ({...c, ...evidence.caught[i]}));

const printed = (when, output) => output && h("div", {key: when}, h("h3", {}, when), h("pre", {}, output));

const repro = ({repro: r, proof}) => r && h("details", {}, h("summary", {}, r.outcome), h("pre", {}, r.script),
  printed("When it showed the defect, it printed", proof), printed("Its latest run printed", r.output));

// remark is what a finding says. A click on it leads to its line, unless it only ends a selection of its words.
// That of a gate unfolds to the gate's output.
function remark({report}, {text: words, anchor, ending, log}, subtask = "") {
  if (log) return fold(`${subtask} ${report.run} caught ${log}`, ending, () => text(report.run, {file: log}));
  function onclick({target, detail}) {
    const selection = getSelection();
    const isSelecting = detail > 0 && !selection.isCollapsed && target.contains(selection.anchorNode);
    if (!isSelecting) openFinding(report, subtask, anchor);
  }
  return anchor ? h("button.remark", {title: "Show it in the diff", onclick}, words) : h("span", {}, words);
}

// findings lead to the subtask's diff, when one is given, and else to the run's.
export function findings(view, caught, subtask) {
  if (caught.length === 0) return quiet("No findings.");
  return h("ul.entries", {}, caught.map((c) => h("li", {key: `${c.where} ${c.id}`},
    badge(c.state), " ", c.repro?.regression && [badge("regression"), " "],
    h("span.quiet", {}, [c.where, c.id, c.weight, `found by ${c.by}`].filter(Boolean).join(" · ")),
    h("div", {}, remark(view, c, subtask)),
    c.state === "intended" && h("div.quiet", {}, `${c.by} says that the task asks for this change in behaviour.`),
    c.reason && h("div.quiet", {}, c.reason), repro(c))));
}

// mergedFindings are a review's: all that its reviewers said about each place.
export function mergedFindings(view) {
  const caught = catchesOf(view);
  const withAnchor = (note) => caught.find((c) => c.by === note.by && c.text === note.text) ?? note;
  return list(view.report.findings.map((f) => [
    badge(f.blocking ? "blocking" : "minor"), " ", f.repro?.regression && [badge("regression"), " "],
    h("code", {}, f.line ? `${f.file}:${f.line}` : f.file),
    f.agreed && h("span.quiet", {}, ` agreed by ${f.by.join(", ")}`),
    f.notes.map(withAnchor).map((note) =>
      h("div", {}, h("span.quiet", {}, `${note.by}: `), remark(view, note), repro(note))),
  ]));
}
