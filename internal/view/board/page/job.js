// One subtask, or any other job of a run: what there is to read of it, and what can be said to it.
import {act, desk} from "./api.js";
import {choices, field, h, paint, quiet, select} from "./dom.js";
import {diff, findings, folds, text} from "./texts.js";

export function jobPanel(run, choose) {
  const [heading, tabs, body, steering] = Array.from({length: 4}, () => h("div"));
  const element = h("section.card.job", {hidden: true}, h("div.spread", {}, heading, tabs), body, steering);
  const opened = new Set();
  let wanted = "Spec";

  function update(view, id) {
    element.hidden = id === undefined;
    if (element.hidden) return;
    const subtasks = view.report.subtasks ?? [];
    const subtask = subtasks.find((s) => s.id === id);
    const jobs = new Map([...subtasks.map((s) => [s.id, s.id]), ...view.timeline.map((s) => [s.job, s.name || "run"])]);
    if (!jobs.has(id)) jobs.set(id, id.replace(":", "")); // the integration, before it has begun
    const pages = pagesOf(run, view, {id, name: jobs.get(id), subtask}, opened);
    const tab = pages[wanted] ? wanted : "Transcript";
    const steerable = view.report.kind === "protocol" && (subtask || id === ":integration");

    paint(heading, [[...jobs], id], () => h("select", {key: "job", ariaLabel: "Job", value: id, onchange: (e) => choose(e.target.value)},
      [...jobs].map(([value, name]) => h("option", {value}, name))));
    paint(tabs, [Object.keys(pages), tab], () => choices("Show", Object.keys(pages), tab, (name) => {
      wanted = name;
      update(view, id);
    }));
    paint(body, [id, tab, pages[tab].data, subtask?.reason], () => [subtask?.reason && h("p.text", {}, subtask.reason), pages[tab].build()]);
    paint(steering, [id, Boolean(steerable)], () => steerable && steer(run, jobs.get(id), view.members));
  }

  return {element, update, open(tab) { wanted = tab; }};
}

// pagesOf gives each tab the data whose change makes it out of date, and the way to build it.
function pagesOf(run, view, {id, name, subtask}, opened) {
  const spans = view.timeline.filter((s) => s.job === id);
  const calls = spans.filter((s) => s.member);
  const gates = spans.filter((s) => !s.member);
  const flags = (subtask?.flags ?? []).map((f) =>
    ({id: f.id, by: "engine", weight: "flag", state: f.ruling || "noted", text: `${f.kind}: ${f.detail}`, reason: f.reason}));
  const caught = [...view.report.caught.filter((c) => c.where === name), ...flags];
  const exchange = (call) => [
    call.reply > 0 && [h("h3", {}, "Reply"), text(run, {reply: call.reply})],
    call.file && [h("h3", {}, "Brief"), text(run, {file: call.file})],
  ];
  return {
    ...subtask && {
      Spec: {data: view.plan.subtasks.find((s) => s.id === id), build: () => spec(view.plan.subtasks.find((s) => s.id === id))},
      Diff: {data: [spans, subtask.status], build: () => diff(run, id)},
    },
    Gates: {data: gates, build: () => gates.length ? folds(gates, opened, (gate) => text(run, {file: gate.file})) : quiet("No gate has run.")},
    Findings: {data: caught, build: () => findings(caught)},
    Transcript: {data: calls, build: () => calls.length ? folds(calls, opened, exchange) : quiet("No call was made.")},
  };
}

// spec is drawn from the plan in the journal, so it is there for a draft too, and never behind it.
function spec(subtask) {
  const row = (term, values, tag = "div") => values?.some(Boolean) &&
    [h("dt", {}, term), h("dd", {}, values.map((value) => h(tag, {}, value)))];
  return h("dl", {},
    row("Goal", [subtask.goal]), row("Acceptance", subtask.acceptance), row("Constraints", subtask.constraints),
    row("Test", [subtask.test], "code"), row("Files", subtask.files, "code"), row("Depends on", subtask.depends_on), row("Tier", [subtask.tier]));
}

function steer(run, subtask, members) {
  const {outcome, button} = desk();
  const note = h("input", {name: "note"});
  const member = select("as planned", members, {name: "member"});
  const send = (name, said) => async () => {
    await act({name, run, subtask, text: note.value, member: member.value});
    note.value = "";
    return said;
  };
  return [
    h("div.row.steer", {},
      field("Note for its executor and verifier", note), button("Send note", send("note", "The note goes into its later briefs.")),
      field("Retry with", member), button("Retry", send("retry", "Reopened, with all that depends on it."))),
    outcome,
  ];
}
