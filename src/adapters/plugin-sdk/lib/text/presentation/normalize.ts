/** Reads a presentation that a model or a plugin wrote. Whatever in it cannot be shown is left out. */

import { asFiniteNumber, asPositiveFiniteNumber, asSafeIntegerInRange } from "../../coerce/numbers.js";
import { asNonArrayRecord } from "../../coerce/records.js";
import { normalizeOptionalString as text } from "../../coerce/strings.js";
import { normalizeAction, oneOf, resolveMessagePresentationOptionAction } from "./actions.js";
import type {
  InteractiveReply,
  InteractiveReplyBlock,
  MessagePresentation,
  MessagePresentationBlock,
  MessagePresentationButton,
  MessagePresentationOption,
} from "./types.js";

type Fields = Record<string, unknown>;

/** The entries that `read` accepts. */
const some = <T>(list: unknown, read: (entry: Fields) => T | undefined): T[] =>
  Array.isArray(list) ? list.flatMap((entry) => read(asNonArrayRecord(entry)) ?? []) : [];

/** Data with a hole would mislead, so every entry must be accepted, and there must be one. */
const all = <T>(list: unknown, read: (entry: unknown) => T | undefined, length?: number): T[] | undefined => {
  const entries = Array.isArray(list) ? list.map(read) : [];
  const fits = entries.length > 0 && entries.length === (length ?? entries.length);
  return fits && !entries.includes(undefined) ? (entries as T[]) : undefined;
};

const areDistinct = (names: string[]): boolean => new Set(names).size === names.length;

const controlOf = (raw: Fields): MessagePresentationOption | undefined => {
  const label = text(raw.label) ?? text(raw.text);
  const action = normalizeAction(raw.action);
  const value = text(raw.value) ?? text(raw.callbackData) ?? text(raw.callback_data);
  if (!label || (raw.action !== undefined && !action)) return undefined;
  return { label, ...(action && { action }), ...(value && { value }) };
};

const optionOf = (raw: Fields): MessagePresentationOption | undefined => {
  const option = controlOf(raw);
  return option && resolveMessagePresentationOptionAction(option, { modelPicker: true }) && option;
};

const buttonOf = (raw: Fields): MessagePresentationButton | undefined => {
  const [control, url, priority] = [controlOf(raw), text(raw.url), asFiniteNumber(raw.priority)];
  const app = text(asNonArrayRecord(raw.webApp ?? raw.web_app).url);
  if (!control || !(control.action || control.value || url || app)) return undefined;
  return {
    ...control,
    ...(url && { url }),
    ...(app && { webApp: { url: app } }),
    ...(priority !== undefined && { priority }),
    ...(raw.disabled === true && { disabled: true }),
    ...(raw.reusable === true && { reusable: true }),
    style: oneOf(raw.style, ["primary", "secondary", "success", "danger"]),
  };
};

const chartOf = (raw: Fields): MessagePresentationBlock | undefined => {
  const [title, chartType] = [text(raw.title), oneOf(raw.chartType, ["pie", "bar", "area", "line"])];
  if (!title || !chartType) return undefined;
  if (chartType === "pie") {
    const segments = all(raw.segments, (entry) => {
      const [label, value] = [
        text(asNonArrayRecord(entry).label),
        asPositiveFiniteNumber(asNonArrayRecord(entry).value),
      ];
      return label && value ? { label, value } : undefined;
    });
    return segments && { type: "chart", chartType, title, segments };
  }
  const categories = all(raw.categories, text);
  const series = all(raw.series, (entry) => {
    const name = text(asNonArrayRecord(entry).name);
    const values = all(asNonArrayRecord(entry).values, asFiniteNumber, categories?.length);
    return name && values ? { name, values } : undefined;
  });
  if (!categories || !series || !areDistinct(categories) || !areDistinct(series.map(({ name }) => name)))
    return undefined;
  const [xLabel, yLabel] = [text(raw.xLabel), text(raw.yLabel)];
  return { type: "chart", chartType, title, categories, series, ...(xLabel && { xLabel }), ...(yLabel && { yLabel }) };
};

const tableOf = (raw: Fields): MessagePresentationBlock | undefined => {
  const [caption, headers] = [text(raw.caption), all(raw.headers, text)];
  if (!caption || !headers || !areDistinct(headers)) return undefined;
  const rows = all(raw.rows, (row) => all(row, (cell) => asFiniteNumber(cell) ?? text(cell), headers.length));
  if (!rows || raw.rowHeaderColumnIndex === undefined) return rows && { type: "table", caption, headers, rows };
  const rowHeaderColumnIndex = asSafeIntegerInRange(raw.rowHeaderColumnIndex, { min: 0, max: headers.length - 1 });
  return rowHeaderColumnIndex === undefined
    ? undefined
    : { type: "table", caption, headers, rows, rowHeaderColumnIndex };
};

const blockOf = (raw: Fields): MessagePresentationBlock | undefined => {
  const type = oneOf(raw.type, ["text", "context", "divider", "buttons", "select", "chart", "table"]);
  if (type === "chart") return chartOf(raw);
  if (type === "table") return tableOf(raw);
  if (type === "buttons") {
    const buttons = some(raw.buttons, buttonOf);
    return buttons.length > 0 ? { type, buttons } : undefined;
  }
  if (type === "select") {
    const options = some(raw.options, optionOf);
    return options.length > 0 ? { type, placeholder: text(raw.placeholder), options } : undefined;
  }
  if (type === "divider") return { type };
  const words = text(raw.text);
  return type && words ? { type, text: words } : undefined;
};

export const normalizeMessagePresentation = (raw: unknown): MessagePresentation | undefined => {
  const fields = asNonArrayRecord(raw);
  const [title, blocks] = [text(fields.title), some(fields.blocks, blockOf)];
  const tone = oneOf(fields.tone, ["info", "success", "warning", "danger", "neutral"]);
  return title || blocks.length > 0 ? { ...(title && { title }), tone, blocks } : undefined;
};

export const normalizeLegacyInteractiveReply = (raw: unknown): InteractiveReply | undefined => {
  const blocks = some(asNonArrayRecord(raw).blocks, blockOf).filter((block): block is InteractiveReplyBlock =>
    ["text", "buttons", "select"].includes(block.type),
  );
  return blocks.length > 0 ? { blocks } : undefined;
};

export const hasMessagePresentationBlocks = (value: unknown): value is MessagePresentation =>
  normalizeMessagePresentation(value) !== undefined;

export const hasLegacyInteractiveReplyBlocks = (value: unknown): value is InteractiveReply =>
  normalizeLegacyInteractiveReply(value) !== undefined;
