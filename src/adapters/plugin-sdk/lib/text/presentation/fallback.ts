/** A presentation as text. Commands and links are shown, so that they can be used; callback data never is. */

import { normalizeOptionalString } from "../../coerce/strings.js";
import { resolveMessagePresentationButtonAction } from "./actions.js";
import type {
  MessagePresentation,
  MessagePresentationBlock,
  MessagePresentationButton,
  MessagePresentationChartBlock,
  MessagePresentationTableBlock,
} from "./types.js";

const oneLine = (value: unknown): string => String(value).replace(/\s+/g, " ").trim();

export const renderMessagePresentationChartFallbackText = (block: MessagePresentationChartBlock): string => {
  const lines =
    block.chartType === "pie"
      ? block.segments.map(({ label, value }) => `- ${label}: ${value}`)
      : [
          block.xLabel && `X axis: ${block.xLabel}`,
          block.yLabel && `Y axis: ${block.yLabel}`,
          ...block.series.map(
            ({ name, values }) =>
              `- ${name}: ${block.categories.map((label, at) => `${label}: ${values[at]}`).join("; ")}`,
          ),
        ];
  return [`${block.title} (${block.chartType} chart)`, ...lines].filter(Boolean).join("\n");
};

export const renderMessagePresentationTableFallbackText = (block: MessagePresentationTableBlock): string =>
  [
    `${oneLine(block.caption)} (table)`,
    ...block.rows.map(
      (row) => `- ${row.map((cell, at) => `${oneLine(block.headers[at])}: ${oneLine(cell)}`).join("; ")}`,
    ),
  ].join("\n");

export const controlLines = (controls: ReadonlyArray<MessagePresentationButton>): string =>
  controls
    .map((control) => {
      const action = control.disabled ? undefined : resolveMessagePresentationButtonAction(control);
      const use = action?.type === "command" ? `\`${action.command}\`` : action && "url" in action && action.url;
      return use ? `- ${control.label}: ${use}` : `- ${control.label}`;
    })
    .join("\n");

export const blockText = (block: MessagePresentationBlock): string => {
  switch (block.type) {
    case "buttons":
      return controlLines(block.buttons);
    case "select":
      return block.options.length > 0 ? `${block.placeholder || "Options"}:\n${controlLines(block.options)}` : "";
    case "chart":
      return renderMessagePresentationChartFallbackText(block);
    case "table":
      return renderMessagePresentationTableFallbackText(block);
    case "divider":
      return "";
    default:
      return block.text;
  }
};

export const renderMessagePresentationFallbackText = (params: {
  presentation?: MessagePresentation;
  emptyFallback?: string | null;
  text?: string | null;
}): string => {
  const { title, blocks = [] } = params.presentation ?? {};
  const whole = [normalizeOptionalString(params.text), title, ...blocks.map(blockText)].filter(Boolean).join("\n\n");
  return whole || (params.presentation && normalizeOptionalString(params.emptyFallback)) || "";
};
