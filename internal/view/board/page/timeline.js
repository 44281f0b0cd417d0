// Calls and gates along the run's time, a lane for each member.
import {h} from "./dom.js";
import {duration, tone} from "./parts.js";

const rowHeight = 26;

// A longer time in which nothing ran, as between a stop and its resume, is drawn as this long.
const longestGap = 5000;

// place gives each span its start and end in milliseconds, with the gaps closed up.
function place(spans, now) {
  const timed = spans.map((span) => ({...span, from: Date.parse(span.start), to: span.end ? Date.parse(span.end) : now}))
    .sort((a, b) => a.from - b.from);
  let skipped = timed[0].from;
  let reached = skipped;
  return timed.map((span) => {
    skipped += Math.max(0, span.from - reached - longestGap);
    reached = Math.max(reached, span.to);
    return {...span, from: span.from - skipped, to: span.to - skipped};
  });
}

function bar(span, row, total, choose) {
  const facts = [span.what, span.outcome, span.tests?.counts, duration(Math.max(0, span.to - span.from) / 1000)];
  const label = `${span.name}: ${facts.filter(Boolean).join(", ")}`;
  return h(`button.bar.${span.outcome === "done" ? "plain" : tone(span.outcome)}`, {
    key: span.member ? `${span.job} ${span.start}` : span.file,
    title: label,
    ariaLabel: label,
    style: {left: `${100 * span.from / total}%`, width: `${100 * (span.to - span.from) / total}%`, top: `${row * rowHeight + 4}px`},
    onclick: () => choose(span.job, span),
  }, span.member && h("span", {}, span.job.startsWith(":") ? span.what : span.name));
}

// lane stacks a member's calls that overlap.
function lane(member, spans, total, choose) {
  const ends = [];
  const bars = spans.map((span) => {
    const free = ends.findIndex((end) => end <= span.from);
    const row = free < 0 ? ends.length : free;
    ends[row] = span.to;
    return bar(span, row, total, choose);
  });
  return [h("div.who", {key: member}, member || "gates"), h("div.track", {key: member, style: {height: `${ends.length * rowHeight + 5}px`}}, bars)];
}

export function timeline(spans, now, choose) {
  const placed = place(spans, now);
  const total = Math.max(1, ...placed.map((span) => span.to));
  const lanes = [...Map.groupBy(placed, (span) => span.member)].sort(([a], [b]) => !a - !b);
  return h("div.card.timeline", {},
    lanes.map(([member, own]) => lane(member, own, total, choose)),
    h("div", {}), h("div.spread.quiet", {}, [0, 1, 2, 3, 4].map((n) => h("span", {}, n ? duration(total * n / 4000) : "0"))));
}
