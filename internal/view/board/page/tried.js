// What the judges tried: their scripts, and what each did on the old code and on the new.
import {get, runPath} from "./api.js";
import {h} from "./dom.js";
import {fold, loaded, quiet} from "./parts.js";
import {resource} from "./state.js";

// experiments has a fold for each round among the events. Its outputs are fetched when it is opened.
export function experiments(run, events, label = (event) => event.text) {
  const rounds = events.filter((e) => e.type === "experiments");
  return rounds.length === 0 ? quiet("No experiment was run.") : rounds.map((round) => {
    const path = `${runPath(run)}/experiments?event=${round.seq}`;
    const body = () => loaded(resource(path, "whole", () => get(path)), (all) => all.map(experiment));
    return fold(`${label(round)} ${path}`, label(round), body);
  });
}

const side = (name, {ending, output}) => h("div", {}, h("h3", {}, `${name}: ${ending}`), output && h("pre", {}, output));

const experiment = (e) => h("div.experiment", {},
  h("pre", {}, e.script),
  e.differs ? [
    h("div.sides", {}, side("Old code", e.old), side("New code", e.new)),
    e.output && [h("h3", {}, "Both printed"), h("pre", {}, e.output)],
    e.diff && [h("h3", {}, "Their outputs differ in these lines"), h("pre", {}, e.diff)],
  ] : side("The same on the old code and the new", {ending: e.new.ending, output: e.output}));
