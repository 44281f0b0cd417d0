// One subtask, or any other job of a run: what there is to read of it, and what can be said to it.
import {change} from "./change.js";
import {options} from "./controls.js";
import {h} from "./dom.js";
import {badge, choices, count, fold, quiet, titled, unfold, warning} from "./parts.js";
import {show} from "./reader.js";
import {address, chosen, go, state} from "./state.js";
import {steering} from "./steer.js";
import {catchesOf, findings, text} from "./texts.js";
import {experiments} from "./tried.js";

// chosenJob opens on what went wrong, if anything did, and then stays, whatever goes wrong later.
// Only a job that stood in until there were subtasks makes way, and not once the reader has scrolled.
export function chosenJob(view, subtasks, spans) {
  const {run} = view.report;
  const {job: shown} = state.opened.run === run ? state.opened : {};
  const isWork = shown === ":integration" || subtasks.some((s) => s.id === shown);
  const stays = isWork || scrollY > 0 && spans.some((span) => span.job === shown);
  const job = address().job || (stays ? shown : firstJob(view, subtasks, spans));
  if (job !== shown) state.opened = {run, job};
  return job;
}

function firstJob(view, subtasks, spans) {
  const troubled = ["failed", "unverified"].map((status) => subtasks.find((s) => s.status === status)).find(Boolean);
  const merge = view.integration === "failed" && subtasks.length > 0 && ":integration";
  return troubled?.id || merge || subtasks[0]?.id || (spans.find((span) => span.member) ?? spans[0])?.job;
}

const keyOf = (run, span) => span.member ? `${run} ${span.job} ${span.start}` : `${run} ${span.file}`;

// chooseJob leads to the job's panel and, given a span of the timeline, opens that call or gate there.
export function chooseJob(job, span) {
  go({job, jobfile: "", ...span && {tab: span.member ? "Transcript" : "Gates"}});
  if (span) unfold(keyOf(state.view.report.run, span));
  else queueMicrotask(() => show(document.querySelector(".job"), "nearest"));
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
  const tabs = [address().tab, state.opened.tab, "Spec", called ? "Transcript" : "Gates"];
  const tab = tabs.find((tab) => Object.hasOwn(pages, tab));
  state.opened.tab = tab;
  const warnings = view.events.filter((e) => e.type === "warning" && e.name === name);
  const steerable = view.report.kind === "protocol" && (subtask || id === ":integration");
  const stay = () => void chosen("job", id);
  const place = `${view.report.run} ${id}`;
  return h("section.card.job", {key: "job", onpointerdown: stay, onkeydown: stay, oninput: stay},
    h("div.spread", {},
      h("select", {ariaLabel: "Job", value: id, onchange: ({target}) => chooseJob(target.value)}, options([...jobs])),
      choices("Show", Object.keys(pages), tab, (tab) => go({job: id, tab}))),
    subtask?.reason && h("p.text", {}, subtask.reason),
    warnings.map((e) => warning(e.text)),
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
    Findings: () => findings(view, [...catchesOf(view).filter((c) => c.where === name), ...flags], subtask?.id),
    Experiments: () => experiments(run, view.events.filter((e) => e.name === name)),
    Transcript: () => calls(run, spans.filter((s) => s.member)),
  };
}

const commands = (run, spans) => spans.length === 0 ? quiet("No gate has run.") : spans.map((span) => fold(
  keyOf(run, span),
  [badge(span.outcome), " ", h("code", {}, span.what), span.aside && h("span.quiet", {}, ` · ${span.aside}`), tally(span.tests)],
  () => [failures(span.tests), text(run, {file: span.file}, !span.end)],
  !span.end,
));

const tally = (tests) => tests && [
  h("span.quiet", {}, ` · ${tests.counts} `),
  tests.new.length > 0 && [h("span.badge.bad", {}, count(tests.new.length, "new failure")), " "],
  tests.old.length > 0 && [h("span.badge.warn", {}, count(tests.old.length, "old failure")), " "],
  tests.flaky.length > 0 && h("span.badge.warn", {}, count(tests.flaky.length, "flaky test")),
];

const failures = (tests) => tests && [
  titled("Failing because of this work", tests.new),
  titled("Failing before the run too", tests.old),
  titled("Failed once, and passed on the same files", tests.flaky),
  tests.unfinished && warning(`More may be wrong: ${tests.unfinished}`),
];

const calls = (run, spans) => spans.length === 0 ? quiet("No call was made.") : spans.map((span) => fold(
  keyOf(run, span),
  [badge(span.outcome), ` ${span.what} by ${span.member}`],
  () => [
    span.reply > 0 && h("div", {key: "reply"}, h("h3", {}, "Reply"), text(run, {reply: span.reply})),
    span.file && h("div", {key: "brief"}, h("h3", {}, "Brief"), text(run, {file: span.file})),
  ],
));

// spec is drawn from the plan in the journal, or from the user's edit of it, so it is there for a draft too.
function spec(subtask) {
  const row = (term, values, tag = "div") => [values].flat().some(Boolean) &&
    [h("dt", {}, term), h("dd", {}, [values].flat().map((value) => h(tag, {}, value)))];
  return h("dl", {},
    row("Goal", subtask.goal), row("Acceptance", subtask.acceptance), row("Constraints", subtask.constraints),
    row("Test", subtask.test, "code"), row("Files", subtask.files, "code"), row("Depends on", subtask.depends_on), row("Tier", subtask.tier));
}
