// One subtask, or any other job of a run: what there is to read of it, and what can be said to it.
import {change} from "./change.js";
import {options} from "./controls.js";
import {h} from "./dom.js";
import {badge, choices, fold, quiet} from "./parts.js";
import {address, chosen, go} from "./state.js";
import {steering} from "./steer.js";
import {findings, text} from "./texts.js";

// chosenJob opens on what went wrong, if anything did. Once the user has touched the panel, it stays on its job.
export function chosenJob(view, subtasks, spans) {
  const troubled = ["failed", "unverified"].map((status) => subtasks.find((s) => s.status === status)).find(Boolean);
  const merge = view.integration === "failed" && subtasks.length > 0 && ":integration";
  return address().job || troubled?.id || merge || subtasks[0]?.id || (spans.find((span) => span.member) ?? spans[0])?.job;
}

export function chooseJob(job, tab = address().tab) {
  go({job, tab, jobfile: ""});
  queueMicrotask(() => document.querySelector(".job")?.scrollIntoView({block: "nearest"}));
}

export function jobPanel(view, id) {
  if (id === undefined) return null;
  const subtasks = view.report.subtasks ?? [];
  const subtask = subtasks.find((s) => s.id === id);
  const jobs = new Map([...subtasks.map((s) => [s.id, s.id]), ...view.timeline.map((s) => [s.job, s.name || "run"])]);
  if (!jobs.has(id)) jobs.set(id, id.replace(":", "")); // the integration, before it has begun
  const name = jobs.get(id);
  const pages = pagesOf(view, id, name, subtask);
  const called = view.timeline.some((span) => span.job === id && span.member);
  const tab = [address().tab, "Spec", called ? "Transcript" : "Gates"].find((tab) => Object.hasOwn(pages, tab));
  const steerable = view.report.kind === "protocol" && (subtask || id === ":integration");
  const stay = () => void chosen("job", id);
  const place = `${view.report.run} ${id}`;
  return h("section.card.job", {key: "job", onpointerdown: stay, onkeydown: stay, oninput: stay},
    h("div.spread", {},
      h("select", {ariaLabel: "Job", value: id, onchange: ({target}) => chooseJob(target.value)}, options([...jobs])),
      choices("Show", Object.keys(pages), tab, (tab) => go({job: id, tab}))),
    subtask?.reason && h("p.text", {}, subtask.reason),
    h("div", {key: `${id} ${tab}`}, pages[tab]()),
    steerable && steering(place, view, name, subtask));
}

function pagesOf(view, id, name, subtask) {
  const {run} = view.report;
  const spans = view.timeline.filter((s) => s.job === id);
  const flags = (subtask?.flags ?? []).map((f) =>
    ({id: f.id, by: "engine", weight: "flag", state: f.ruling || "noted", text: `${f.kind}: ${f.detail}`, reason: f.reason}));
  return {
    ...subtask && {Spec: () => spec(view.plan.subtasks.find((s) => s.id === id)), Diff: () => change(view, id)},
    Gates: () => commands(run, spans.filter((s) => !s.member)),
    Findings: () => findings([...view.report.caught.filter((c) => c.where === name), ...flags]),
    Transcript: () => calls(run, spans.filter((s) => s.member)),
  };
}

const commands = (run, spans) => spans.length === 0 ? quiet("No gate has run.") : spans.map((span) => fold(
  `${run} ${span.file}`,
  [badge(span.outcome), " ", h("code", {}, span.what), span.aside && h("span.quiet", {}, ` · ${span.aside}`)],
  () => text(run, {file: span.file}, !span.end),
  !span.end,
));

const calls = (run, spans) => spans.length === 0 ? quiet("No call was made.") : spans.map((span) => fold(
  `${run} ${span.job} ${span.start}`,
  [badge(span.outcome), ` ${span.what} by ${span.member}`],
  () => [
    span.reply > 0 && h("div", {key: "reply"}, h("h3", {}, "Reply"), text(run, {reply: span.reply})),
    span.file && h("div", {key: "brief"}, h("h3", {}, "Brief"), text(run, {file: span.file})),
  ],
));

// spec is drawn from the plan in the journal, so it is there for a draft too, and never behind it.
function spec(subtask) {
  const row = (term, values, tag = "div") => values?.some(Boolean) &&
    [h("dt", {}, term), h("dd", {}, values.map((value) => h(tag, {}, value)))];
  return h("dl", {},
    row("Goal", [subtask.goal]), row("Acceptance", subtask.acceptance), row("Constraints", subtask.constraints),
    row("Test", [subtask.test], "code"), row("Files", subtask.files, "code"), row("Depends on", subtask.depends_on), row("Tier", [subtask.tier]));
}
