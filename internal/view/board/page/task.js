// Typing a task, seeing who would take it, and starting it.
import {act, desk, post, problem} from "./api.js";
import {field, fill, h, list, quiet, section, select} from "./dom.js";

const staffing = ({seats, reason, chosen_squads: squads}) => [
  reason && problem(new Error(`A run cannot start: ${reason}`)),
  section("Who would take it", h("dl.card", {}, seats.map((seat) => [
    h("dt", {}, seat.seat, seat.judges && ` of ${seat.judges}`),
    h("dd", {}, seat.member || "nobody", seat.reason && h("span.quiet", {}, ` (${seat.reason})`)),
  ]))),
  squads?.length > 0 && section("Squads", h("div.card", {}, list(squads))),
];

export function taskPage(project) {
  if (!project) return [h("h1", {}, "New task"), quiet("To start a task, open the board from inside a git repository.")];
  const {outcome, button} = desk();
  const task = h("textarea", {name: "task", rows: 6});
  const noApply = h("input", {type: "checkbox", name: "no_apply"});
  const [preview, pipelines] = [h("div"), h("div")];
  const manner = h("select", {name: "manner"},
    h("option", {value: "approve"}, "Plan it, and wait for my approval"),
    h("option", {value: "through"}, "Plan it, and go on"),
    h("option", {value: "quick"}, "Quick: no plan, one executor"));
  let pipeline = "";

  // A roster that cannot be read has no pipelines to offer, and either button then says why.
  post("preview", {text: ""}).then((team) => Object.keys(team.pipelines ?? {}), () => []).then((names) => {
    fill(pipelines, names.length > 0 && field("Pipeline", select("none", names, {
      onchange({target}) {
        pipeline = target.value;
        manner.disabled = pipeline !== "";
      },
    })));
  });

  async function start() {
    const how = pipeline ? {pipeline} : {approve: manner.value === "approve", quick: manner.value === "quick"};
    const {stdout} = await act({name: "start", text: task.value, no_apply: noApply.checked, ...how});
    location.hash = `#/run/${JSON.parse(stdout).run}`;
  }

  return [
    h("h1", {}, "New task"),
    quiet(`It starts from your files in ${project}, as they are.`),
    field("Task", task),
    h("div.row", {}, field("How", manner), pipelines),
    h("p", {}, h("label", {}, noApply, " Leave the result on its branch")),
    h("div.row", {},
      button("Start", start, "primary"),
      button("Preview staffing", async () => fill(preview, staffing(await post("preview", {text: task.value}))))),
    outcome, preview,
  ];
}
