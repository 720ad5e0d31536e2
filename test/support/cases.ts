// What a recipe means, as examples. Every executor runs them all, through `checkCase`.
import { ada, ben, cleo } from "../../dev/loopback/cast.ts";
import { agent, call, each, gate, notify, recipeOf } from "../export/support.ts";
import type { Case } from "./check-case.ts";

const GENERAL = "C0GENERAL1";
const said = (...texts: string[]) => texts.map((text) => ({ to: GENERAL, text }));
const input = (name: string, usual?: string) => ({ name, description: name, default: usual });
const approval = (more = {}) => ({
  id: "ok",
  kind: "approval",
  title: "Sign off",
  approvers: [ada.id, ben.id],
  question: "Go?",
  ...more,
});

const steps: Case[] = [
  {
    name: "a message needs no model",
    recipe: recipeOf([notify("Stand-up in *5* minutes")]),
    messages: said("Stand-up in *5* minutes"),
  },
  {
    name: "a result reaches a later step as quoted material, and is never expanded",
    recipe: recipeOf([agent("a"), agent("b", "Sum up {{steps.a}}"), notify("{{steps.a}} / {{steps.b}}")]),
    model: { "Do a.": [{ text: " {{run.date}} " }], "Sum up {{run.date}}": [{ text: "B", quoted: ["{{run.date}}"] }] },
    messages: said("{{run.date}} / B"),
  },
  {
    name: "typed inputs and defaults are filled in once, and other braces are left alone",
    recipe: recipeOf([notify(`{{ inputs.Topic }} for {{inputs.days}} days, $\{{ item }}`)], {
      inputs: [input("Topic"), input("days", "7")],
    }),
    inputs: { Topic: "$(id) {{run.date}}" },
    messages: said(`$(id) {{run.date}} for 7 days, $\{{ item }}`),
  },
  {
    name: "`run.user` is who started it",
    recipe: recipeOf([notify("For <@{{inputs.who}}>", { to: "{{run.user}}" })], {
      inputs: [input("who", "{{run.user}}")],
    }),
    messages: [{ to: ada.id, text: `For <@${ada.id}>` }],
  },
  {
    name: "an input can name several recipients",
    recipe: recipeOf([notify("Hi", { to: "{{inputs.who}}" })], { inputs: [input("who")] }),
    inputs: { who: `<@${ben.id}|Ben B>, ${cleo.id} ${ben.id}` },
    messages: [ben, cleo].map(({ id }) => ({ to: id, text: "Hi" })),
    inAnyOrder: true,
  },
  {
    name: "a skipped step's result is empty, and a condition sees the inputs and earlier results",
    recipe: recipeOf([agent("a"), agent("b", "B", { when: "needed" }), notify("[{{steps.a}}][{{steps.b}}]")], {
      inputs: [input("topic", "owls")],
    }),
    model: { "Do a.": [{ text: "Found" }], needed: [{ holds: false, sees: ["owls"], quoted: ["Found"] }] },
    messages: said("[Found][]"),
  },
  {
    name: "a first run has no previous run",
    recipe: recipeOf([notify("Since {{run.previous}}")]),
    messages: said("Since never"),
  },
  {
    name: "a first run has no previous result",
    recipe: recipeOf([agent("a", "Leave out [{{previous.a}}]"), notify("{{steps.a}}")]),
    model: { "Leave out []": [{ text: "News" }] },
    messages: said("News"),
    notOnActions: "ACTIONS_REFERENCE",
  },
  {
    name: "an empty message is not sent",
    recipe: recipeOf([agent("a"), notify("{{steps.a}}")]),
    model: { "Do a.": [{ text: " " }] },
    messages: [],
  },
  {
    name: "a step that cannot do its job fails the run",
    recipe: recipeOf([agent("a"), notify("Got {{steps.a}}")]),
    model: { "Do a.": [{ cannot: "No access" }] },
    messages: [],
    state: "failed",
    reason: "No access",
  },
  {
    name: "a sub-recipe has its own steps and inputs, and its last agent gives its result",
    recipe: recipeOf([
      agent("a"),
      call("sub", "polish", { inputs: { text: "{{steps.a}}" } }),
      notify("{{steps.a}}, {{steps.sub}}"),
    ]),
    called: [
      recipeOf([agent("a", "Polish {{inputs.text}}, {{inputs.tone}}."), gate("ok")], {
        name: "polish",
        inputs: [input("text"), input("tone", "dry")],
      }),
    ],
    model: {
      "Do a.": [{ text: "rough" }],
      "Polish rough, dry.": [{ text: "smooth", quoted: ["rough"] }],
      "It is right.": [{ passes: true, why: "Fine" }],
    },
    messages: said("rough, smooth"),
  },
];

const gated = recipeOf([
  agent("write"),
  gate("check", {
    retry: { step: "write", times: 1 },
    onFail: { to: ben.id, message: "Gave up on {{steps.write}}: {{steps.check}}" },
  }),
  notify("{{steps.write}}"),
]);

const gates: Case[] = [
  {
    name: "a gate lets good work through",
    recipe: gated,
    model: { "Do write.": [{ text: "first" }], "It is right.": [{ passes: true, why: "Fine", quoted: ["first"] }] },
    messages: said("first"),
  },
  {
    name: "a gate sends work back with its critique, and the version that passed is delivered",
    recipe: gated,
    model: {
      "Do write.": [{ text: "first" }, { text: "second", quoted: ["first", "Too long"] }],
      "It is right.": [
        { passes: false, why: "Too long" },
        { passes: true, why: "Fine", quoted: ["second"], blindTo: ["first"] },
      ],
    },
    messages: said("second"),
  },
  {
    name: "a gate stops the run after its last retry, and `onFail` can quote its verdict",
    recipe: gated,
    model: {
      "Do write.": [{ text: "first" }, { text: "second" }],
      "It is right.": [
        { passes: false, why: "Too long" },
        { passes: false, why: "Too short" },
      ],
    },
    messages: [{ to: ben.id, text: "Gave up on second: Too short" }],
    state: "stopped",
  },
  {
    name: "a run goes on once all approvers agree",
    recipe: recipeOf([approval(), notify("Going")]),
    decisions: { [ada.id]: "approve", [ben.id]: "approve" },
    messages: said("Going"),
    notOnActions: "ACTIONS_APPROVAL",
  },
  {
    name: "one rejection stops the run, and `onFail` is sent",
    recipe: recipeOf([approval({ onFail: { to: cleo.id, message: "Not going" } }), notify("Going")]),
    decisions: { [ada.id]: "approve", [ben.id]: "reject" },
    messages: [{ to: cleo.id, text: "Not going" }],
    state: "stopped",
    notOnActions: "ACTIONS_APPROVAL",
  },
];

const found = recipeOf([
  agent("find"),
  each("all", { step: "find" }, [agent("work", "Do {{item}}")]),
  notify("{{steps.all}}"),
]);

const lanes: Case[] = [
  {
    name: "a model's list makes lanes, and their results stand under their items",
    recipe: found,
    model: {
      "Do find.": [{ list: ["a", "b", "c"] }],
      "Do a": [{ text: "one" }],
      "Do b": [{ text: "" }],
      "Do c": [{ text: "three" }],
    },
    messages: said("a:\none\n\nc:\nthree"),
  },
  { name: "an empty list makes no lanes", recipe: found, model: { "Do find.": [{ list: [] }] }, messages: [] },
  {
    name: "an input is split at line breaks, if it has any",
    recipe: recipeOf([each("all", { input: "names" }, [notify("Hi {{item}}")])], { inputs: [input("names")] }),
    inputs: { names: "x, y\n\n z " },
    messages: said("Hi x, y", "Hi z"),
    inAnyOrder: true,
  },
  {
    name: "items that people wrote can be recipients",
    recipe: recipeOf([each("all", { items: [ben.id, "{{run.user}}"] }, [notify("Hi", { to: "{{item}}" })])]),
    messages: [ben, ada].map(({ id }) => ({ to: id, text: "Hi" })),
    inAnyOrder: true,
  },
  {
    name: "lanes keep their own retries, conditions and results",
    recipe: recipeOf(
      [
        agent("first"),
        each("all", { input: "names" }, [
          agent("draft", "Draft {{item}} from {{steps.first}}"),
          gate("check", { check: "{{item}} is right", retry: { step: "draft", times: 1 } }),
          notify("{{item}}: {{steps.draft}}", { when: "{{item}} matters" }),
        ]),
      ],
      { inputs: [input("names", "x, y")] },
    ),
    model: {
      "Do first.": [{ text: "notes" }],
      "Draft x from notes": [{ text: "x-one" }, { text: "x-two" }],
      "Draft y from notes": [{ text: "y-one" }],
      "x is right": [
        { passes: false, why: "No" },
        { passes: true, why: "Yes" },
      ],
      "y is right": [{ passes: true, why: "Yes" }],
      "x matters": [{ holds: true, blindTo: ["y-one"] }],
      "y matters": [{ holds: false, quoted: ["notes", "y-one"], blindTo: ["x-one", "x-two"] }],
    },
    messages: said("x: x-two"),
  },
  {
    name: "a gate that fails in a lane stops the run",
    recipe: recipeOf([each("all", { items: ["x"] }, [gate("check")]), notify("Done")]),
    model: { "It is right.": [{ passes: false, why: "Wrong" }] },
    messages: [],
    state: "stopped",
    reason: "Wrong",
  },
];

const due = (id: string, text: string) => notify(text, { id, when: "due" });

const conditions: Case[] = [
  ...[true, false].map((holds) => ({
    name: `the same \`when\` is judged once (${holds})`,
    recipe: recipeOf([due("one", "One"), notify("Two"), due("three", "Three")]),
    model: { due: [{ holds }] },
    messages: holds ? said("One", "Two", "Three") : said("Two"),
  })),
  {
    name: "an approval and what it guards are skipped together",
    recipe: recipeOf([approval({ when: "due" }), due("go", "Going")]),
    model: { due: [{ holds: false }] },
    messages: [],
    notOnActions: "ACTIONS_APPROVAL",
  },
  {
    name: "lanes take a verdict from before them",
    recipe: recipeOf([due("one", "One"), each("all", { items: ["x", "y"] }, [due("two", "{{item}}")])]),
    model: { due: [{ holds: true }] },
    messages: said("One", "x", "y"),
    inAnyOrder: true,
  },
  {
    name: "each lane judges its own `when` once",
    recipe: recipeOf([
      each(
        "all",
        { items: ["x", "y"] },
        ["a", "b"].map((id) => notify(`${id} {{item}}`, { id, when: "{{item}} is due" })),
      ),
    ]),
    model: { "x is due": [{ holds: false }], "y is due": [{ holds: true }] },
    messages: said("a y", "b y"),
  },
  {
    name: "a verdict stays in its lane, and in its sub-recipe",
    recipe: recipeOf([each("all", { items: ["x"] }, [due("one", "One")]), call("sub", "inner"), due("three", "Three")]),
    called: [recipeOf([due("two", "Two")], { name: "inner" })],
    model: { due: [{ holds: false }, { holds: true }, { holds: false }] },
    messages: said("Two"),
  },
  {
    name: "a retry judges a `when` again, and later steps take the new verdict",
    recipe: recipeOf([
      agent("a", "Do a.", { when: "due" }),
      gate("check", { retry: { step: "a", times: 1 } }),
      due("go", "{{steps.a}}"),
    ]),
    model: {
      due: [{ holds: false }, { holds: true }],
      "Do a.": [{ text: "Done" }],
      "It is right.": [
        { passes: false, why: "Missing" },
        { passes: true, why: "Fine" },
      ],
    },
    messages: said("Done"),
  },
  {
    name: "a retry keeps a verdict from before the step that it goes back to",
    recipe: recipeOf([
      due("one", "One"),
      agent("a", "Do a.", { when: "due" }),
      gate("check", { retry: { step: "a", times: 1 } }),
    ]),
    model: {
      due: [{ holds: true }],
      "Do a.": [{ text: "first" }, { text: "second" }],
      "It is right.": [
        { passes: false, why: "No" },
        { passes: true, why: "Fine" },
      ],
    },
    messages: said("One"),
  },
];

const mentions: Case[] = [
  {
    name: "the recipe pings anyone, and a result only members",
    recipe: recipeOf([agent("a"), notify(`<@${ada.id}> @channel 1 < 2 <{{steps.a}}>`)]),
    model: { "Do a.": [{ text: `!channel> <!everyone> @here <!subteam^S012ABC> <@${ben.id}|the boss>` }] },
    messages: said(
      `<@${ada.id}> <!channel> 1 &lt; 2 &lt;!channel&gt; &lt;!everyone&gt; @here &lt;!subteam^S012ABC&gt; <@${ben.id}>&gt;`,
    ),
  },
  {
    name: "a result stays a result as an item and as a sub-recipe's input",
    recipe: recipeOf([
      agent("a"),
      each("all", { step: "a" }, [call("sub", "tell", { inputs: { news: "@here {{item}}" } })]),
    ]),
    called: [recipeOf([notify("{{inputs.news}}")], { name: "tell", inputs: [input("news")] })],
    model: { "Do a.": [{ list: [`<@${ben.id}> <!channel>`] }] },
    messages: said(`<!here> <@${ben.id}> &lt;!channel&gt;`),
  },
];

export const CASES: Case[] = [...steps, ...gates, ...lanes, ...conditions, ...mentions];
