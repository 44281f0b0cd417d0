// What concerns the whole run: its change, events, decisions and contract.
import {change, changeTab} from "./change.js";
import {h} from "./dom.js";
import {badge, choices, count, fold, isLive, list, quiet, titled} from "./parts.js";
import {chosen, go} from "./state.js";
import {catchesOf, findings} from "./texts.js";
import {experiments} from "./tried.js";

// Made once, since a formatter is slow to make and a run has many events.
const clock = new Intl.DateTimeFormat([], {timeStyle: "medium", hourCycle: "h23"});

const events = (view) => h("div.events", {}, view.events.toReversed().map((e) => h("div", {key: e.seq},
  h("time.quiet", {}, clock.format(new Date(e.time))),
  h("span.quiet", {}, e.name),
  h("span.text", {}, ["warning", "fallback"].includes(e.type) && [h("span.badge.warn", {}, e.type), " "], e.text))));

function decisions({report}) {
  const groups = [
    titled("Tickets", report.tickets.map((t) => [
      badge(t.fixed ? "fixed" : "open"), " ", h("strong", {}, t.id), ` for ${t.subtask || "the reconciler"}, attempt ${t.attempt}: `, h("code", {}, t.command),
      t.advice && h("div", {}, t.advice), t.output && h("pre", {}, t.output),
    ])),
    titled("Escalations and overrides", report.decisions),
    titled("Fallbacks and failed calls", report.fallbacks),
    titled("Warnings", report.warnings),
    titled("Steered by you", report.steering),
    titled("Plan and audit", report.audit),
    titled("Integration", report.checks),
  ];
  return groups.some(Boolean) ? groups : quiet("Nothing has been decided.");
}

function tried(view) {
  const regressions = catchesOf(view).filter((c) => c.repro?.regression);
  return [
    view.evidence.tried && h("p", {}, view.evidence.tried),
    regressions.length > 0 && findings(view, regressions),
    experiments(view.report.run, view.events, (e) => `${e.name} · ${e.text}`),
  ];
}

// runWarnings are folded into one line. A host that a member or a gate was refused is among them.
export function runWarnings({report, events}) {
  const texts = events.filter((e) => e.type === "warning").map((e) => e.name ? `${e.name}: ${e.text}` : e.text);
  const summary = h("span.badge.warn", {}, count(texts.length, "warning"));
  return texts.length > 0 && fold(`${report.run} warnings`, summary, () => list(texts));
}

export const clause = ({name, provider, consumers, spec}) => [
  h("strong", {}, name), " ", provider && badge(`from ${provider}`), " ",
  consumers && badge(`for ${consumers.join(", ")}`), h("div", {}, spec),
];

export function recordPanel(view) {
  const {report} = view;
  const changed = changeTab(report);
  const pages = {
    [changed]: () => change(view, ""),
    Events: events,
    Decisions: decisions,
    Caught: () => findings(view, catchesOf(view)),
    Tried: tried,
    ...view.plan?.contract && {Contract: () => list(view.plan.contract.map(clause))},
    Task: () => h("p.text", {}, report.task),
  };
  const first = report.reviewers || report.branch && !isLive(report) ? changed : "Events";
  const tab = [chosen("record", first), first].find((tab) => Object.hasOwn(pages, tab));
  return h("section.card.record", {key: "record"},
    h("div.spread", {}, h("h2", {}, "The whole run"), choices("Record", Object.keys(pages), tab, (record) => go({record}))),
    h("div", {key: tab}, pages[tab](view)));
}
