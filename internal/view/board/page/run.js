// One run.
import {act} from "./api.js";
import {approval} from "./approval.js";
import {button} from "./controls.js";
import {h} from "./dom.js";
import {graph} from "./graph.js";
import {answersTo, hints, isRefusalShown, outcome} from "./hints.js";
import {chooseJob, chosenJob, jobPanel} from "./job.js";
import {nextSteps} from "./next.js";
import {badge, choices, count, duration, isLive, list, quiet, section, warning} from "./parts.js";
import {recordPanel, runWarnings} from "./record.js";
import {moment} from "./runs.js";
import {address, go, state} from "./state.js";
import {mergedFindings} from "./texts.js";
import {timeline} from "./timeline.js";

const everySquad = "all squads";

export function runPage(view) {
  const {report} = view;
  const squads = [...new Set((report.subtasks ?? []).map((s) => s.squad).filter(Boolean))];
  const squad = squads.find((id) => id === address().squad);
  const subtasks = (report.subtasks ?? []).filter((s) => !squad || s.squad === squad);
  const spans = view.timeline.filter((s) => !squad || s.name === `squad ${squad}` || subtasks.some(({id}) => id === s.job.split(":")[0]));
  const job = chosenJob(view, subtasks, spans);
  const now = isLive(report) ? Date.now() : 0;
  const requests = now ? view.requests : [];
  // An error is drawn first, since it may go. While it stays, the run does not repeat its reason and hints.
  const answered = outcome(report.run, report.status, delivery(report), answersTo(view.hints));
  const next = nextSteps(view);
  const repeated = isRefusalShown(report.run, report.reason);
  return h("div", {key: report.run},
    h("header", {}, h("h1", {}, view.title), controls(report)),
    h("div.standing", {}, standing(view, report.seconds + (now && (now - state.received) / 1000), requests, !repeated && report.reason)),
    !repeated && hints(report.run, view.hints.filter((hint) => hint.action !== "resume" || hint.asks)), // the header has Resume
    answered,
    runWarnings(view),
    requests.filter((r) => r.yours).map((request) => approval(view, request)),
    report.stages && stages(view),
    report.reviewers && review(view),
    report.answer && section("answer", "Answer", h("p.card.text", {}, report.answer)),
    squads.length > 1 && choices("Squad", [everySquad, ...squads], squad ?? everySquad,
      (name) => go({squad: name === everySquad ? "" : name, job: ""})),
    subtasks.length > 0 && section("subtasks", "Subtasks", graph(subtasks, view, job, chooseJob)),
    spans.length > 0 && section("timeline", "Timeline", timeline(spans, now, chooseJob)),
    jobPanel(view, job), next, recordPanel(view));
}

// controls keep their places whatever the run does, so that none becomes another under the pointer.
function controls(report) {
  const live = isLive(report);
  const offered = {
    Stop: live,
    Resume: ["stopped", "unverified"].includes(report.status),
    ...!report.reviewers && {
      Apply: !live && Boolean(report.branch) && !report.applied,
      Undo: !live && Boolean(report.applied || report.applied_part),
    },
  };
  return h("div.row", {}, Object.entries(offered).map(([label, possible]) => button(
    report.run, label, () => act({name: label.toLowerCase(), run: report.run}), {primary: possible && label === "Apply", disabled: !possible})));
}

function delivery(report) {
  if (report.commit) return "applied and committed";
  if (report.applied) return "applied";
  return report.applied_part ? `only ${report.applied_part} applied` : report.branch && "not applied";
}

const linkToRun = (run) => h("a.link", {href: `#/run/${encodeURIComponent(run)}`}, run);

function standing({report, kind, cost}, seconds, requests, reason) {
  const hosted = requests.filter((r) => !r.yours).map((r) => `${r.step} by ${r.member}`);
  const facts = [
    kind,
    delivery(report),
    count(report.calls, "call"),
    duration(seconds),
    `cost ${cost}${report.budget_usd ? ` of $${report.budget_usd.toFixed(2)}` : ""}`,
  ];
  const pull = /^https?:\/\//.test(report.pull_request) && h("a.link", {href: report.pull_request, target: "_blank"}, report.pull_request);
  return [
    quiet(badge(report.status), " ", facts.filter(Boolean).map((fact, i) => h("span", {}, i > 0 && " · ", fact))),
    quiet(report.project, " · ", moment.format(new Date(report.started_at)), " · ", report.run),
    reason && h("p.text", {}, reason),
    report.after && quiet(report.queued ? "It waits for run " : "It follows run ", linkToRun(report.after), "."),
    report.fix_run && quiet("Its findings are fixed in run ", linkToRun(report.fix_run), "."),
    report.commit_branch && quiet("Committed on branch ", h("code", {}, report.commit_branch), pull && ["; its pull request is ", pull]),
    report.retry_at && quiet(`A limit resets at ${new Date(report.retry_at).toLocaleString()}.`),
    hosted.length > 0 && quiet(`Waiting for the host session: ${hosted.join(", ")}.`),
    report.cautions.map((caution) => warning(caution.replace("with --test CMD, or in", "in the roster's"))),
  ];
}

const stages = ({report, remarks}) => section("stages", `Stages of ${report.pipeline}: ${remarks[0]}`,
  list(report.stages.map((s) => [
    badge(s.status), " ",
    [`${s.number} ${s.role}`, s.member, s.verdict, s.rounds > 1 && count(s.rounds, "round"), s.reason].filter(Boolean).join(" · "),
  ])),
  remarks.slice(1).map((remark) => quiet(remark)),
  report.last_review && [h("h3", {}, "The review that did not pass"), h("p.card.text", {}, report.last_review)]);

const review = (view) => section("review", "Review", h("div.card.review", {},
  view.remarks.length > 0 ? view.remarks.map((remark) => quiet(remark)) : quiet("No reviewer has given a verdict."),
  mergedFindings(view)));
