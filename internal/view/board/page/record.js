// What concerns the whole run: its events, decisions, contract and change.
import {badge, choices, h, list, paint, quiet} from "./dom.js";
import {diff, findings} from "./texts.js";

// Made once, since a formatter is slow to make and a run has many events.
const clock = new Intl.DateTimeFormat([], {timeStyle: "medium", hourCycle: "h23"});

const titled = (title, items) => items?.length > 0 && [h("h3", {}, title), list(items)];

const events = (view) => h("div.events", {}, view.events.toReversed().map((e) => [
  h("time.quiet", {}, clock.format(new Date(e.time))),
  h("span.quiet", {}, e.name),
  h("span.text", {}, ["warning", "fallback"].includes(e.type) && h("span.badge.warn", {}, e.type), " ", e.text),
]));

function decisions({report}) {
  const groups = [
    titled("Tickets", report.tickets.map((t) => [
      h("strong", {}, t.id), ` for ${t.squad || "the reconciler"}, attempt ${t.attempt}: `, h("code", {}, t.command),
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

const contract = (view) => list(view.plan.contract.map((clause) => [
  h("strong", {}, clause.name), " ", clause.provider && badge(`from ${clause.provider}`), " ",
  clause.consumers && badge(`for ${clause.consumers.join(", ")}`), h("div", {}, clause.spec),
]));

export function recordPanel(run) {
  const [tabs, body] = [h("div"), h("div")];
  const element = h("section.card.record", {hidden: true}, h("div.spread", {}, h("h2", {}, "The whole run"), tabs), body);
  let wanted = "Events";

  function update(view) {
    const {report} = view;
    const pages = {
      Events: events,
      Decisions: decisions,
      Caught: () => findings(report.caught),
      ...view.plan?.contract && {Contract: contract},
      ...report.branch && {Result: () => diff(run, "")},
      Task: () => h("p.text", {}, report.task),
    };
    const tab = pages[wanted] ? wanted : "Events";
    element.hidden = false;
    paint(tabs, [Object.keys(pages), tab], () => choices("Record", Object.keys(pages), tab, (name) => {
      wanted = name;
      update(view);
    }));
    paint(body, [tab, view.version], () => pages[tab](view));
  }

  return {element, update};
}
