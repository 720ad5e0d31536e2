import * as z from "zod";

// Block Kit as Slack documents it, for the blocks and elements that the app may use. Unknown keys are refused.

const chars = (max: number) => z.string().min(1, "must not be empty").max(max);
const plain = (max: number) =>
  z.strictObject({ type: z.literal("plain_text"), text: chars(max), emoji: z.boolean().optional() });
const mrkdwn = (max: number) =>
  z.strictObject({ type: z.literal("mrkdwn"), text: chars(max), verbatim: z.boolean().optional() });
const text = (max: number) => z.discriminatedUnion("type", [plain(max), mrkdwn(max)]);
const flag = z.boolean().optional();
const buttonStyle = z.enum(["primary", "danger"]).optional();
const url = chars(3000).refine((value) => URL.canParse(value), "must be an absolute URL");

const confirm = z
  .strictObject({ title: plain(100), text: text(300), confirm: plain(30), deny: plain(30), style: buttonStyle })
  .optional();
const menuOption = z.strictObject({ text: plain(75), value: chars(75), description: plain(75).optional() });
const choiceOption = z.strictObject({ text: text(75), value: chars(75), description: text(75).optional() });
const options = <T extends z.ZodType<{ value: string }>>(option: T, max: number) =>
  z
    .array(option)
    .min(1)
    .max(max)
    .refine((all) => new Set(all.map((one) => one.value)).size === all.length, "option values must differ");

const action = { action_id: chars(255).optional() };
const field = { ...action, focus_on_load: flag };
const placeholder = plain(150).optional();
const typed = {
  ...field,
  placeholder,
  dispatch_action_config: z
    .strictObject({ trigger_actions_on: z.array(z.enum(["on_enter_pressed", "on_character_entered"])).min(1) })
    .optional(),
};

const button = z.strictObject({
  type: z.literal("button"),
  ...action,
  text: plain(75),
  value: chars(2000).optional(),
  url: url.optional(),
  style: buttonStyle,
  confirm,
  accessibility_label: chars(75).optional(),
});
const overflow = z.strictObject({
  type: z.literal("overflow"),
  ...action,
  options: options(menuOption.extend({ url: url.optional() }), 5),
  confirm,
});
const chooser = { ...field, placeholder, confirm };
const several = { ...chooser, max_selected_items: z.int().min(1).optional() };
const offered = {
  options: options(menuOption, 100).optional(),
  option_groups: z
    .array(z.strictObject({ label: plain(75), options: options(menuOption, 100) }))
    .min(1)
    .max(100)
    .optional(),
};
const hasOneList = (menu: { options?: unknown; option_groups?: unknown }) => !menu.options !== !menu.option_groups;
const select = z
  .strictObject({ type: z.literal("static_select"), ...chooser, ...offered, initial_option: menuOption.optional() })
  .refine(hasOneList, "needs either options or option_groups");
const multiSelect = z
  .strictObject({
    type: z.literal("multi_static_select"),
    ...several,
    ...offered,
    initial_options: options(menuOption, 100).optional(),
  })
  .refine(hasOneList, "needs either options or option_groups");

const userId = z.string().regex(/^[UW][A-Z0-9]+$/, "must be a user's id");
const conversationId = z.string().regex(/^[CDGUW][A-Z0-9]+$/, "must be a conversation's id");
const filter = z
  .strictObject({
    include: z
      .array(z.enum(["im", "mpim", "private", "public"]))
      .min(1)
      .optional(),
    exclude_external_shared_channels: flag,
    exclude_bot_users: flag,
  })
  .optional();
const pickers = [
  z.strictObject({ type: z.literal("users_select"), ...chooser, initial_user: userId.optional() }),
  z.strictObject({ type: z.literal("multi_users_select"), ...several, initial_users: z.array(userId).optional() }),
  z.strictObject({
    type: z.literal("conversations_select"),
    ...chooser,
    filter,
    initial_conversation: conversationId.optional(),
  }),
  z.strictObject({
    type: z.literal("multi_conversations_select"),
    ...several,
    filter,
    initial_conversations: z.array(conversationId).optional(),
  }),
  z.strictObject({ type: z.literal("timepicker"), ...chooser, initial_time: z.iso.time({ precision: -1 }).optional() }),
  z.strictObject({ type: z.literal("datepicker"), ...chooser, initial_date: z.iso.date().optional() }),
] as const;
const checkboxes = z.strictObject({
  type: z.literal("checkboxes"),
  ...field,
  options: options(choiceOption, 10),
  initial_options: options(choiceOption, 10).optional(),
  confirm,
});
const radios = z.strictObject({
  type: z.literal("radio_buttons"),
  ...field,
  options: options(choiceOption, 10),
  initial_option: choiceOption.optional(),
  confirm,
});
const textInput = z
  .strictObject({
    type: z.literal("plain_text_input"),
    ...typed,
    initial_value: z.string().optional(),
    multiline: flag,
    min_length: z.int().min(0).max(3000).optional(),
    max_length: z.int().min(1).max(3000).optional(),
  })
  .refine((input) => (input.initial_value?.length ?? 0) <= (input.max_length ?? 3000), "initial_value is too long")
  .refine((input) => (input.min_length ?? 0) <= (input.max_length ?? 3000), "min_length is over max_length");
const numeral = z
  .string()
  .regex(/^-?\d+(\.\d+)?$/, "must be a number, as a string")
  .optional();
const numberInput = z
  .strictObject({
    type: z.literal("number_input"),
    ...typed,
    is_decimal_allowed: z.boolean(),
    initial_value: numeral,
    min_value: numeral,
    max_value: numeral,
  })
  .refine((input) => !(Number(input.min_value) > Number(input.max_value)), "min_value is over max_value")
  .refine((input) => input.is_decimal_allowed || !input.initial_value?.includes("."), "initial_value is a decimal");

const control = z.discriminatedUnion("type", [button, overflow, select, checkboxes, radios]);
const inputElement = z.discriminatedUnion("type", [
  select,
  multiSelect,
  ...pickers,
  checkboxes,
  radios,
  textInput,
  numberInput,
]);

const emphasis = { bold: flag, italic: flag, strike: flag, underline: flag };
const style = z.strictObject({ ...emphasis, code: flag }).optional();
const mentionStyle = z.strictObject(emphasis).optional();
const word = z.string().min(1, "must not be empty");
const richText = z.strictObject({ type: z.literal("text"), text: word, style });
const richLink = z.strictObject({ type: z.literal("link"), url, text: word.optional(), unsafe: flag, style });
const inline = z.discriminatedUnion("type", [
  richText,
  richLink,
  z.strictObject({ type: z.literal("emoji"), name: word, unicode: word.optional(), style }),
  z.strictObject({ type: z.literal("user"), user_id: userId, style: mentionStyle }),
  z.strictObject({ type: z.literal("channel"), channel_id: z.string().regex(/^[CDG][A-Z0-9]+$/), style: mentionStyle }),
  z.strictObject({ type: z.literal("usergroup"), usergroup_id: word, style: mentionStyle }),
  z.strictObject({ type: z.literal("broadcast"), range: z.enum(["here", "channel", "everyone"]), style: mentionStyle }),
  z.strictObject({
    type: z.literal("date"),
    timestamp: z.int(),
    format: word,
    url: url.optional(),
    fallback: word.optional(),
    style,
  }),
]);
const border = z.literal([0, 1]).optional();
const richSection = z.strictObject({ type: z.literal("rich_text_section"), elements: z.array(inline) });
const richPart = z.discriminatedUnion("type", [
  richSection,
  z.strictObject({ type: z.literal("rich_text_quote"), elements: z.array(inline), border }),
  z.strictObject({
    type: z.literal("rich_text_preformatted"),
    elements: z.array(z.discriminatedUnion("type", [richText, richLink])),
    language: word.optional(),
    border,
  }),
  z.strictObject({
    type: z.literal("rich_text_list"),
    style: z.enum(["bullet", "ordered"]),
    elements: z.array(richSection).min(1),
    indent: z.literal([0, 1, 2, 3, 4, 5, 6, 7, 8]).optional(),
    offset: z.int().min(0).optional(),
    border,
  }),
]);

const id = { block_id: chars(255).optional() };
const rich = z.strictObject({ type: z.literal("rich_text"), ...id, elements: z.array(richPart).min(1) });
const cell = z.discriminatedUnion("type", [z.strictObject({ type: z.literal("raw_text"), text: word }), rich]);
const column = z.strictObject({ align: z.enum(["left", "center", "right"]).optional(), is_wrapped: flag });

export const blockSchema = z.discriminatedUnion("type", [
  z
    .strictObject({
      type: z.literal("section"),
      ...id,
      text: text(3000).optional(),
      fields: z.array(text(2000)).min(1).max(10).optional(),
      accessory: control.optional(),
      expand: flag,
    })
    .refine((section) => section.text ?? section.fields, "needs text or fields"),
  z.strictObject({ type: z.literal("header"), ...id, text: plain(150), level: z.int().min(1).max(4).optional() }),
  z.strictObject({ type: z.literal("context"), ...id, elements: z.array(text(3000)).min(1).max(10) }),
  z.strictObject({ type: z.literal("divider"), ...id }),
  z.strictObject({ type: z.literal("actions"), ...id, elements: z.array(control).min(1).max(25) }),
  z.strictObject({
    type: z.literal("input"),
    ...id,
    label: plain(2000),
    element: inputElement,
    hint: plain(2000).optional(),
    optional: flag,
    dispatch_action: flag,
  }),
  rich,
  z.strictObject({
    type: z.literal("table"),
    ...id,
    rows: z.array(z.array(cell).min(1).max(20)).min(1).max(100),
    column_settings: z
      .array(column.nullable().transform((setting) => setting ?? {}))
      .max(20)
      .optional(),
  }),
]);

const view = {
  blocks: z.array(blockSchema),
  private_metadata: z.string().max(3000).optional(),
  callback_id: z.string().max(255).optional(),
  external_id: z.string().max(255).optional(),
};
export const viewSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("home"), ...view }),
  z.strictObject({
    type: z.literal("modal"),
    ...view,
    title: plain(24),
    submit: plain(24).optional(),
    close: plain(24).optional(),
    clear_on_close: flag,
    notify_on_close: flag,
  }),
]);

export type Block = z.infer<typeof blockSchema>;
export type ViewDefinition = z.infer<typeof viewSchema>;
type InputElement = z.infer<typeof inputElement>;
export type Element = z.infer<typeof control> | InputElement;
export type Option = z.infer<typeof choiceOption> & { url?: string };
export type Inline = z.infer<typeof inline>;
export type RichPart = z.infer<typeof richPart>;
export type TextObject = z.infer<ReturnType<typeof text>>;
