import { describe, expect, it } from "vitest";
import { reachOf } from "../../src/recipe/reach.ts";
import { recipientsOf } from "../../src/recipe/recipients.ts";
import { agent, call, contextWith, each, gate, notify, on, recipeOf } from "../export/support.ts";

const [ADA, BEN, ENG] = ["U0ADA00001", "U0BEN00001", "C01ENG0001"];
const input = (name, usual?) => ({ name, description: "Such as #example", default: usual });
const to = (text, id = "send") => notify("Hi", { id, to: text });

function reach(recipe, typed = {}, saved = {}) {
  const named = reachOf(recipe, { team: contextWith().team, called: (name) => saved[name], typed, owner: ADA });
  return named.map(({ role, kind, name, blocks }) => `${role} ${kind} ${name}${blocks ? " blocks" : ""}`);
}

describe("a recipe's reach", () => {
  it("lists each name with its role, and whether it blocks", () => {
    const steps = [
      agent("a", `Read #Support. Rank #1, ask <@${BEN}>, see <#${ENG}|eng>, 看#运营群`),
      gate("b", { onFail: { to: "#ops", message: "<!subteam^S01PLAT001> https://a.test/#top acme/api#12" } }),
      { id: "c", kind: "approval", title: "Ask", approvers: [BEN, "{{run.user}}"], question: "Go?" },
      to("#support"),
    ];
    expect(reach(recipeOf(steps, { ...on("slack.message", "in #alerts"), project: "site" }))).toEqual([
      "project repository acme/site blocks",
      "start channel #alerts",
      `prose person ${BEN}`,
      `prose channel ${ENG}`,
      "prose channel #support",
      "prose channel #1",
      "prose channel #运营群",
      "prose repository acme/api",
      "recipient channel #ops blocks",
      `approver person ${BEN} blocks`,
      `approver person ${ADA} blocks`,
      "recipient channel #support blocks",
    ]);
  });

  it("follows typed inputs and defaults through lanes and sub-recipes, to where they are used", () => {
    const tell = recipeOf([agent("a", "Read {{inputs.source}}"), to("{{inputs.who}}")], {
      name: "tell",
      inputs: [input("who"), input("source", "#news")],
    });
    const steps = [each("all", { input: "list" }, [call("sub", "tell", { inputs: { who: "{{item}}" } })])];
    expect(reach(recipeOf(steps, { inputs: [input("list", "#unused")] }), { list: "#a, bob" }, { tell })).toEqual([
      "prose channel #news",
      "recipient channel #a blocks",
      "recipient unknown bob blocks",
    ]);
  });

  it("takes nothing from an event or a result, also as an item, an input or part of a name", () => {
    const tell = recipeOf([to("{{inputs.who}}"), agent("a", "Read {{inputs.who}}")], {
      name: "tell",
      inputs: [input("who")],
    });
    const steps = [
      agent("a", "Read #team-{{event.text}}, #{{previous.a}} and #inc-{{run.date}}"),
      each("all", { step: "a" }, [to("{{item}}"), to("#fixed", "other")]),
      call("sub", "tell", { inputs: { who: "#eng{{steps.a}}" } }),
      to("{{event.thread}}", "last"),
    ];
    expect(reach(recipeOf(steps, on("slack.message")), {}, { tell })).toEqual(["recipient channel #fixed blocks"]);
  });

  it("reads a folder's playbook and what it is given, and items that only the model is told", () => {
    const steps = [call("sub", "handbook", { inputs: { where: "#b" } }), each("all", { items: ["#c"] }, [agent("a")])];
    expect(reach(recipeOf(steps), {}, { handbook: "# Title\n\nRead #a" })).toEqual(
      ["#a", "#b", "#c"].map((name) => `prose channel ${name}`),
    );
  });

  it("ends on recipes that run each other, and refuses lanes that multiply", () => {
    const loop = recipeOf([to("#a"), call("sub", "loop")], { name: "loop" });
    expect(reach(loop, {}, { loop })).toEqual(["recipient channel #a blocks"]);
    const fan = (name, step) => recipeOf([each("all", { items: Array(200).fill("x") }, [step])], { name });
    expect(() => reach(fan("a", call("sub", "b")), {}, { b: fan("b", to("#a")) })).toThrow("too many steps");
  });
});

it("splits recipients, and says who chose each", () => {
  const pieces = [
    { text: `<@${ADA}|Ada L> and #Ops, #team-`, origin: "input" },
    { text: `x\n- ${BEN}\n- ${ADA}\n- nobody`, origin: "result" },
    { text: "; ", origin: "recipe" },
    { text: `https://a.slack.com/archives/${ENG}/p1700000000000200?thread_ts=1700000000.000100`, origin: "event" },
    { text: " ", origin: "recipe" },
    { text: `<https://a.slack.com/archives/${ENG}/p1700000000000300|this one>`, origin: "result" },
  ];
  expect(recipientsOf(pieces)).toEqual([
    { kind: "person", name: ADA, by: "people" },
    { kind: "channel", name: "#ops", by: "people" },
    { kind: "channel", name: "#team-x", by: "model" },
    { kind: "person", name: BEN, by: "model" },
    { kind: "unknown", name: "nobody", by: "model" },
    { kind: "channel", name: ENG, thread: "1700000000.000100", by: "event" },
    { kind: "channel", name: ENG, thread: "1700000000.000300", by: "model" },
  ]);
});
