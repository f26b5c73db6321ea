import { asRecord } from "../../coerce/records.js";
import { normalizeLowercaseStringOrEmpty, normalizeOptionalString, readNonBlankString } from "../../coerce/strings.js";
import type { MessagePresentationAction, MessagePresentationButton, MessagePresentationOption } from "./types.js";

type Fields = Record<string, unknown>;

export const oneOf = <const T extends string>(value: unknown, choices: ReadonlyArray<T>): T | undefined =>
  choices.find((choice) => choice === normalizeLowercaseStringOrEmpty(value));

/** The tokens that each of the model picker's intents needs. */
const PICKER_TOKENS = new Map<unknown, string[]>([
  ["show-providers", []],
  ["show-models", ["providerToken"]],
  ["show-recents", []],
  ["choose-model", ["providerToken", "modelToken"]],
  ["choose-runtime", ["providerToken", "modelToken", "runtimeToken"]],
  ["reset", []],
  ["cancel", []],
]);

const pickerFields = (raw: Fields): Fields | undefined => {
  const needed = PICKER_TOKENS.get(raw.intent);
  if (!needed || raw.version !== 1) return undefined;
  const hasCursor = String(raw.intent).startsWith("show-") && raw.cursor !== undefined;
  const keys = ["snapshotToken", ...needed, ...(hasCursor ? ["cursor"] : [])];
  return {
    version: 1,
    intent: raw.intent,
    ...Object.fromEntries(keys.map((key) => [key, readNonBlankString(raw[key])])),
  };
};

/** An action's fields by its type. One that is `undefined` makes the action invalid. Ids are kept to the letter. */
const FIELDS = new Map<string, (raw: Fields) => Fields | undefined>([
  ["command", (raw) => ({ command: normalizeOptionalString(raw.command) })],
  ["callback", (raw) => ({ value: normalizeOptionalString(raw.value) })],
  ["url", (raw) => ({ url: normalizeOptionalString(raw.url) })],
  ["model-picker", pickerFields],
  [
    "approval",
    (raw) => ({
      approvalId: readNonBlankString(raw.approvalId),
      approvalKind: ["exec", "plugin", "system-agent"].find((kind) => kind === raw.approvalKind),
      decision: ["allow-once", "allow-always", "deny"].find((decision) => decision === raw.decision),
    }),
  ],
  [
    "question",
    (raw) => ({
      questionId: readNonBlankString(raw.questionId),
      ...(raw.intent === "custom-input"
        ? { intent: raw.intent }
        : { optionValue: readNonBlankString(raw.optionValue) }),
    }),
  ],
  [
    "web-app",
    (raw) => {
      const [url, widgetId] = [raw.url, raw.widgetId].map(normalizeOptionalString);
      return url || widgetId ? { ...(url && { url }), ...(widgetId && { widgetId }) } : undefined;
    },
  ],
]);

export const normalizeAction = (raw: unknown): MessagePresentationAction | undefined => {
  const type = normalizeLowercaseStringOrEmpty(asRecord(raw).type);
  const fields = FIELDS.get(type)?.(asRecord(raw));
  return fields && !Object.values(fields).includes(undefined)
    ? ({ type, ...fields } as MessagePresentationAction)
    : undefined;
};

export const resolveMessagePresentationActionValue = (action?: MessagePresentationAction): string | undefined =>
  action?.type === "command" ? action.command : action?.type === "callback" ? action.value : undefined;

export const resolveMessagePresentationControlValue = (
  control: Omit<MessagePresentationOption, "label">,
): string | undefined =>
  control.action === undefined ? control.value : resolveMessagePresentationActionValue(normalizeAction(control.action));

/** An `action` decides, even an invalid one. A model picker's is given only to a channel that asks for it. */
export const resolveMessagePresentationButtonAction = (
  button: Omit<MessagePresentationButton, "label">,
  options?: { modelPicker: true },
): MessagePresentationAction | undefined => {
  if (button.action !== undefined) {
    const action = normalizeAction(button.action);
    return action?.type === "model-picker" && !options?.modelPicker ? undefined : action;
  }
  const app = button.webApp ?? button.web_app;
  if (button.url) return { type: "url", url: button.url };
  if (app?.url) return { type: "web-app", url: app.url };
  return button.value ? { type: "callback", value: button.value } : undefined;
};

export const resolveMessagePresentationOptionAction = (
  { action, value }: Omit<MessagePresentationOption, "label">,
  options?: { modelPicker: true },
): MessagePresentationAction | undefined => {
  const found = resolveMessagePresentationButtonAction({ action, value }, options);
  return oneOf(found?.type, ["command", "callback", "model-picker"]) && found;
};
