/** A rich message that any channel can show: natively as far as it is able, and the rest as text. */

export type InteractiveButtonStyle = "primary" | "secondary" | "success" | "danger";
export type MessagePresentationButtonStyle = InteractiveButtonStyle;
export type MessagePresentationTone = "info" | "success" | "warning" | "danger" | "neutral";

export interface ModelPickerAction {
  type: "model-picker";
  version: 1;
  snapshotToken: string;
  intent: "show-providers" | "show-models" | "show-recents" | "choose-model" | "choose-runtime" | "reset" | "cancel";
  cursor?: string;
  providerToken?: string;
  modelToken?: string;
  runtimeToken?: string;
}

export type MessagePresentationAction =
  | { type: "command"; command: string }
  | { type: "callback"; value: string }
  | ModelPickerAction
  | {
      type: "approval";
      approvalId: string;
      approvalKind: "exec" | "plugin" | "system-agent";
      decision: "allow-once" | "allow-always" | "deny";
    }
  | { type: "question"; questionId: string; optionValue: string }
  | { type: "question"; questionId: string; intent: "custom-input" }
  | { type: "url"; url: string }
  | { type: "web-app"; url?: string; widgetId?: string };

export interface MessagePresentationOption {
  label: string;
  action?: MessagePresentationAction;
  /** The older spelling of a `callback` action. */
  value?: string;
}

export interface MessagePresentationButton extends MessagePresentationOption {
  url?: string;
  webApp?: { url: string };
  web_app?: { url: string };
  /** The higher ones stay when not all fit. */
  priority?: number;
  disabled?: boolean;
  reusable?: boolean;
  style?: InteractiveButtonStyle;
}

export type MessagePresentationTextBlock = { type: "text"; text: string };
export type MessagePresentationContextBlock = { type: "context"; text: string };
export type MessagePresentationDividerBlock = { type: "divider" };
export type MessagePresentationButtonsBlock = { type: "buttons"; buttons: MessagePresentationButton[] };
export type MessagePresentationSelectBlock = {
  type: "select";
  placeholder?: string;
  options: MessagePresentationOption[];
};
export type MessagePresentationInteractiveBlock = MessagePresentationButtonsBlock | MessagePresentationSelectBlock;

export type MessagePresentationChartSegment = { label: string; value: number };
export type MessagePresentationChartSeries = { name: string; values: number[] };
export type MessagePresentationChartBlock = { type: "chart"; title: string } & (
  | { chartType: "pie"; segments: MessagePresentationChartSegment[] }
  | {
      chartType: "bar" | "area" | "line";
      categories: string[];
      series: MessagePresentationChartSeries[];
      xLabel?: string;
      yLabel?: string;
    }
);

export type MessagePresentationTableCell = string | number;
export interface MessagePresentationTableBlock {
  type: "table";
  caption: string;
  headers: string[];
  rows: MessagePresentationTableCell[][];
  rowHeaderColumnIndex?: number;
}

export type MessagePresentationBlock =
  | MessagePresentationTextBlock
  | MessagePresentationContextBlock
  | MessagePresentationDividerBlock
  | MessagePresentationInteractiveBlock
  | MessagePresentationChartBlock
  | MessagePresentationTableBlock;

export interface MessagePresentation {
  title?: string;
  tone?: MessagePresentationTone;
  blocks: MessagePresentationBlock[];
}

/** The older form, which has only text and controls. */
export type InteractiveReply = { blocks: InteractiveReplyBlock[] };
export type InteractiveReplyBlock = MessagePresentationTextBlock | MessagePresentationInteractiveBlock;
export type InteractiveReplyButton = MessagePresentationButton;
export type InteractiveReplyOption = MessagePresentationOption;
export type LegacyInteractiveReply = InteractiveReply;
export type LegacyInteractiveReplyBlock = InteractiveReplyBlock;

export interface ControlLimits {
  maxLabelLength?: number;
  maxValueBytes?: number;
}

export interface ChannelPresentationCapabilities
  extends Partial<Record<"supported" | "buttons" | "selects" | "context" | "divider" | "charts" | "tables", boolean>> {
  limits?: {
    actions?: ControlLimits & {
      maxActions?: number;
      maxActionsPerRow?: number;
      maxRows?: number;
      supportsStyles?: boolean;
      supportsDisabled?: boolean;
      supportsLayoutHints?: boolean;
    };
    selects?: ControlLimits & { maxOptions?: number };
    text?: {
      maxLength?: number;
      encoding?: "characters" | "utf8-bytes" | "utf16-units";
      markdownDialect?: "plain" | "markdown" | "html" | "slack-mrkdwn" | "discord-markdown";
      supportsEdit?: boolean;
    };
  };
}
