// The long texts of a run, each fetched when it is first shown, and its findings.
import {get, runPath} from "./api.js";
import {h} from "./dom.js";
import {badge, list, loaded, quiet} from "./parts.js";
import {resource} from "./state.js";

// text shows a file or a reply of the run. One that is still growing is fetched again each second.
export function text(run, query, growing = false) {
  const path = `${runPath(run)}/text?${new URLSearchParams(query)}`;
  const version = growing ? Math.floor(Date.now() / 1000) : "whole";
  return loaded(resource(path, version, () => get(path)), (value) => h("pre", {}, value || (growing ? "(nothing yet)" : "(empty)")));
}

const repro = (r) => r && h("details", {}, h("summary", {}, r.outcome), h("pre", {}, r.script), r.output && h("pre", {}, r.output));

export const findings = (caught) => caught.length === 0 ? quiet("No findings.") : h("ul.entries", {}, caught.map((c) =>
  h("li", {key: `${c.where} ${c.id}`},
    badge(c.state), " ", h("span.quiet", {}, [c.where, c.id, c.weight, `found by ${c.by}`].filter(Boolean).join(" · ")),
    h("div", {}, c.text), c.reason && h("div.quiet", {}, c.reason), repro(c.repro))));

// mergedFindings are a review's: all that its reviewers said about each place.
export const mergedFindings = (merged) => list(merged.map((f) => [
  badge(f.blocking ? "blocking" : "minor"), " ", h("code", {}, f.line ? `${f.file}:${f.line}` : f.file),
  f.agreed && h("span.quiet", {}, ` agreed by ${f.by.join(", ")}`),
  f.notes.map((note) => h("div", {}, h("span.quiet", {}, `${note.by}: `), note.text, repro(note.repro))),
]));
