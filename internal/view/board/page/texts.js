// The long texts of a run, each fetched when it is first shown.
import {act, later, runText} from "./api.js";
import {badge, h, list, quiet} from "./dom.js";

// More lines than this would freeze the page, and nobody reads them here.
const mostLines = 20000;

export const text = (run, query) => later(async () => h("pre", {}, await runText(run, query) || "(empty)"));

export const diff = (run, subtask) => later(async () => {
  const patch = JSON.parse((await act({name: "diff", run, subtask})).stdout).diff;
  if (!patch) return quiet("Nothing has changed.");
  const lines = patch.trimEnd().split("\n");
  let inHunk = false;
  const kind = (line) => {
    if (line.startsWith("diff ")) {
      inHunk = false;
      return "file";
    }
    inHunk ||= line.startsWith("@@");
    return inHunk ? {"+": "added", "-": "removed", "@": "quiet"}[line[0]] ?? "same" : "quiet";
  };
  return [
    h("pre.diff", {}, lines.slice(0, mostLines).map((line) => h(`span.${kind(line)}`, {}, `${line}\n`))),
    lines.length > mostLines && quiet(`For the rest: team diff ${run} ${subtask}`),
  ];
});

// folds lists spans, each of which unfolds. The set remembers which are open across repaints.
export const folds = (spans, opened, body) => spans.map((span) => {
  const key = `${span.job} ${span.start}`;
  return h("details", {
    open: opened.has(key),
    ontoggle({target}) {
      target.open ? opened.add(key) : opened.delete(key);
      if (target.open && target.children.length === 1) target.append(h("div", {}, body(span)));
    },
  }, h("summary", {key}, badge(span.outcome), " ", span.member ? `${span.what} by ${span.member}` : h("code", {}, span.what)));
});

export const findings = (caught) => caught.length === 0 ? quiet("No findings.") : list(caught.map((c) => [
  badge(c.state), " ", h("span.quiet", {}, [c.where, c.id, c.weight, `found by ${c.by}`].filter(Boolean).join(" · ")),
  h("div", {}, c.text), c.reason && h("div.quiet", {}, c.reason),
  c.repro && h("details", {}, h("summary", {}, c.repro.outcome), h("pre", {}, c.repro.script), c.repro.output && h("pre", {}, c.repro.output)),
]));
