// One run, kept up to date.
import {act, desk, get, pause, problem, runPath} from "./api.js";
import {approval} from "./approval.js";
import {badge, choices, count, duration, fill, h, list, paint, quiet, section} from "./dom.js";
import {graph} from "./graph.js";
import {jobPanel} from "./job.js";
import {recordPanel} from "./record.js";
import {timeline} from "./timeline.js";

const everySquad = "all squads";

const reviews = {passed: "the review passed", not_passed: "the review did not pass", not_reviewed: "not reviewed"};

const isLive = (report) => ["running", "waiting"].includes(report.status);

export function runPage(run, signal) {
  const [trouble, heading, buttons, facts, waiting, filter, plan, time] = Array.from({length: 8}, () => h("div"));
  const controls = desk();
  const job = jobPanel(run, choose);
  const record = recordPanel(run);
  let view, chosen, received;
  let squad = everySquad;

  function choose(id, tab) {
    chosen = id;
    if (tab) job.open(tab);
    draw();
    job.element.scrollIntoView({block: "nearest"});
  }

  function draw() {
    const {report} = view;
    const all = squad === everySquad;
    const subtasks = (report.subtasks ?? []).filter((s) => all || s.squad === squad);
    const spans = view.timeline.filter((s) => all || s.name === `squad ${squad}` || subtasks.some(({id}) => id === s.job.split(":")[0]));
    const squads = [...new Set((report.subtasks ?? []).map((s) => s.squad).filter(Boolean))];
    const selected = chosen ?? subtasks[0]?.id ?? spans[0]?.job;
    const now = isLive(report) ? Date.now() : 0;
    const seconds = report.seconds + (now && (now - received) / 1000);
    const offers = offered(report);
    const requests = now ? view.requests : [];

    document.title = `${report.status} · ${view.title}`;
    paint(heading, view.title, () => h("h1", {}, view.title));
    paint(facts, [view.version, duration(seconds)], () => factsOf(view, seconds));
    paint(buttons, offers, () => h("div.row", {}, offers.map((label) =>
      controls.button(label, () => act({name: label.toLowerCase(), run}).then(() => ""), label === "Apply" ? "primary" : "secondary"))));
    paint(waiting, requests.filter((r) => r.yours), () => requests.filter((r) => r.yours).map((r) => approval(run, r, view.plan)));
    paint(filter, [squads, squad], () => squads.length > 1 && choices("Squad", [everySquad, ...squads], squad, (name) => {
      [squad, chosen] = [name, undefined];
      draw();
    }));
    paint(plan, [subtasks, report.squads, view.integration, selected], () =>
      subtasks.length > 0 && section("Subtasks", graph(subtasks, view, selected, choose)));
    paint(time, [spans, now], () => spans.length > 0 && section("Timeline", timeline(spans, now, choose)));
    job.update(view, selected);
    record.update(view);
  }

  async function follow() {
    while (!signal.aborted) {
      try {
        view = await get(`${runPath(run)}?seen=${view?.version ?? ""}`, signal);
        received = Date.now();
        fill(trouble);
        draw();
      } catch (error) {
        fill(trouble, problem(error));
        await pause(2000);
      }
    }
  }

  const clock = setInterval(() => view && isLive(view.report) && draw(), 1000);
  signal.addEventListener("abort", () => clearInterval(clock));
  follow();
  return [trouble, h("header", {}, heading, buttons), facts, controls.outcome, waiting, filter, plan, time, job.element, record.element];
}

function offered(report) {
  if (isLive(report)) return ["Stop"];
  return [
    ["stopped", "unverified"].includes(report.status) && "Resume",
    report.branch && !report.applied && "Apply",
    (report.applied || report.applied_part) && "Undo",
  ].filter(Boolean);
}

function factsOf({report, cost, requests}, seconds) {
  const hosted = requests.filter((r) => !r.yours).map((r) => `${r.step} by ${r.member}`);
  const facts = [
    report.kind !== "protocol" && report.kind,
    report.applied ? "applied" : report.applied_part ? `only ${report.applied_part} applied` : report.branch && "not applied",
    count(report.calls, "call"),
    duration(seconds),
    `cost ${cost}${report.budget_usd ? ` of $${report.budget_usd.toFixed(2)}` : ""}`,
    report.run,
  ];
  return [
    quiet(badge(report.status), " ", facts.filter(Boolean).join(" · ")),
    report.reason && h("p.text", {}, report.reason),
    report.retry_at && quiet(`A limit resets at ${new Date(report.retry_at).toLocaleString()}.`),
    hosted.length > 0 && quiet(`Waiting for the host session: ${hosted.join(", ")}.`),
    report.stages && section(`Stages of ${report.pipeline}: ${reviews[report.review]}`, list(report.stages.map((s) =>
      [badge(s.status), ` ${[`${s.number} ${s.role}`, s.member, s.verdict, s.reason].filter(Boolean).join(" · ")}`]))),
    report.last_review && section("The review that did not pass", h("p.card.text", {}, report.last_review)),
    report.answer && section("Answer", h("p.card.text", {}, report.answer)),
  ];
}
